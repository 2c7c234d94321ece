//! Finds what the user may have meant.

use itertools::Itertools;

/// `candidates` without repeats, the most like `wanted` first.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let scored = candidates.into_iter().unique().map(|name| (likeness(wanted, name), name));
    scored.sorted_by(|(left, _), (right, _)| right.total_cmp(left)).map(|(_, name)| name).collect()
}

/// Asks about the candidate that `typed` is a slip for, if one is close enough.
pub fn did_you_mean<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    let contains = |name: &str| typed.to_lowercase().contains(&name.to_lowercase());
    let is_close = |name: &&str| likeness(typed, name) > 0.8 || contains(name);
    Some(format!("did you mean `{}`?", nearest(typed, candidates).into_iter().find(is_close)?))
}

/// Such as "a, b and 3 more".
pub fn first_few(all: &[impl std::fmt::Display], count: usize) -> String {
    let more = Some(all.len().saturating_sub(count)).filter(|more| *more > 0);
    all.iter().take(count).join(", ") + &more.map(|n| format!(" and {n} more")).unwrap_or_default()
}

fn likeness(left: &str, right: &str) -> f64 {
    strsim::jaro_winkler(&left.to_lowercase(), &right.to_lowercase())
}
