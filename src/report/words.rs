//! Counts and lists in words.

use itertools::Itertools;

use super::detail::Detail;

const MAX_NAMES: usize = 6;

/// The first few of `names`, and how many more there are.
pub fn some_of(names: impl IntoIterator<Item: ToString>, detail: Detail) -> String {
    let names = names.into_iter().map(|name| name.to_string()).collect_vec();
    match names.split_at_checked(MAX_NAMES) {
        Some((first, more)) if detail == Detail::Grouped && more.len() > 1 => {
            format!("{} and {} more", first.join(", "), more.len())
        }
        _ => names.join(", "),
    }
}

/// Such as "1 line" or "3 lines".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
