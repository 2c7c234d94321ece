//! Tells the random parts of a text from the rest, and finds them again in its live version.

use std::sync::LazyLock;

use regex_lite::Regex;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

/// Two renders share no run this long by chance.
const MIN_FIXED: usize = 3;
/// Past this a comparison could take long, and a text is taken line by line.
const MAX_WORDS: usize = 20_000;
/// No text has this word, so it matches nothing.
const GAP: &str = "";

/// A PEM block, a bcrypt hash, a long run of base64, letters, digits and URL escapes, or any one
/// character.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let pem = "-----BEGIN [A-Z ]+-----[^-]+-----END [A-Z ]+-----";
    let others = r"\$2[abxy]\$\d\d\$[./A-Za-z0-9]{53}|[A-Za-z0-9+/]{200,}=*|(?:[A-Za-z0-9]|%[0-9A-F]{2})+|(?s:.)";
    Regex::new(&format!("{pem}|{others}")).expect("it is valid")
});

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Fixed(String),
    Random { first: String, second: String },
}

/// What a live text holds where the render has a random part.
#[derive(Debug, Clone, PartialEq)]
pub enum Counterpart {
    Found(String),
    /// The part is new.
    Missing,
    /// Too much around it has changed.
    Unclear,
}

impl Part {
    pub fn first(&self) -> &str {
        let (Self::Fixed(text) | Self::Random { first: text, .. }) = self;
        text
    }

    pub fn second(&self) -> &str {
        let (Self::Fixed(text) | Self::Random { second: text, .. }) = self;
        text
    }
}

fn words(text: &str, is_long: bool) -> Vec<&str> {
    if is_long {
        return text.split_inclusive('\n').collect();
    }
    WORD.find_iter(text).map(|word| word.as_str()).collect()
}

fn is_long(text: &str) -> bool {
    text.split(|it: char| !it.is_ascii_alphanumeric()).count() > MAX_WORDS
}

fn is_substantial(words: &[&str]) -> bool {
    let characters = words.iter().flat_map(|word| word.chars());
    characters.clone().any(|it| it == '\n')
        || characters.filter(|it| it.is_alphanumeric()).count() >= MIN_FIXED
}

pub fn split(first: &str, second: &str) -> Vec<Part> {
    let [ours, theirs] = [first, second].map(|text| words(text, is_long(first)));
    let mut parts = Vec::new();
    for (tag, old, new) in
        capture_diff_slices(Algorithm::Myers, &ours, &theirs).iter().map(DiffOp::as_tag_tuple)
    {
        let is_fixed = tag == DiffTag::Equal && is_substantial(&ours[old.clone()]);
        match (parts.last_mut(), ours[old].concat(), theirs[new].concat()) {
            (_, text, _) if is_fixed => parts.push(Part::Fixed(text)),
            (Some(Part::Random { first, second }), old, new) => {
                first.push_str(&old);
                second.push_str(&new);
            }
            (_, first, second) => parts.push(Part::Random { first, second }),
        }
    }
    parts
}

/// One for each random part.
pub fn counterparts(parts: &[Part], live: &str) -> Vec<Counterpart> {
    let is_long = parts.iter().any(|part| is_long(part.first()));
    let ours = parts.iter().flat_map(|part| match part {
        Part::Fixed(text) => words(text, is_long),
        Part::Random { .. } => vec![GAP],
    });
    let (ours, theirs) = (Vec::from_iter(ours), words(live, is_long));
    let operations = capture_diff_slices(Algorithm::Myers, &ours, &theirs);
    // A mark that both renders have by chance may have been matched inside the live value.
    let is_cut = |between: Option<&DiffOp>, beyond: Option<&DiffOp>| {
        let is_marks = |it: &DiffOp| {
            ours[it.old_range()]
                .iter()
                .flat_map(|it| it.chars())
                .all(|it| !it.is_alphanumeric() && it != '\n')
        };
        between.is_some_and(is_marks) && beyond.is_some_and(|it| it.tag() == DiffTag::Insert)
    };
    let mut found = Vec::new();
    for (at, operation) in operations.iter().enumerate() {
        let (old, new) = (&ours[operation.old_range()], theirs[operation.new_range()].concat());
        let before = |steps| at.checked_sub(steps).map(|at| &operations[at]);
        // The live text ends with the line of the first gap, and the lines after it are new.
        let ends_here = theirs[operation.new_range().end..] == ["\n"] && !new.contains('\n');
        if let ([GAP, "\n", later @ ..], true) = (old, ends_here && !new.is_empty()) {
            found.push(Counterpart::Found(new));
            found.extend(later.iter().filter(|word| **word == GAP).map(|_| Counterpart::Missing));
            continue;
        }
        let counterpart = match old {
            _ if new.is_empty() => Counterpart::Missing,
            _ if is_cut(before(1), before(2))
                || is_cut(operations.get(at + 1), operations.get(at + 2)) =>
            {
                Counterpart::Unclear
            }
            [GAP] => Counterpart::Found(new),
            _ => Counterpart::Unclear,
        };
        found.extend(old.iter().filter(|word| **word == GAP).map(|_| counterpart.clone()));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::Counterpart::{Found, Missing};
    use super::*;

    #[test]
    fn a_random_part_is_found_again_though_its_surroundings_have_changed() {
        let found = |text: &str| vec![Found(text.into())];
        let cases = [
            ("aB3x", "aB7y", "a!b c", found("a!b c")),
            ("!a(x", "!b)y", "old", found("old")),
            (
                "db://app:AAA@new:5432",
                "db://app:BBB@new:5432",
                "db://me:o-l_d@host:1",
                found("o-l_d"),
            ),
            (
                "key: a+b/c=\nhost: new\n",
                "key: xyz+w=\nhost: new\n",
                "key: q/r/s=\nhost: old\n",
                found("q/r/s"),
            ),
            (
                "one: AAA\ntwo: CCC\n",
                "one: BBB\ntwo: DDD\n",
                "one: old\n",
                vec![Found("old".into()), Missing],
            ),
        ];
        for (first, second, live, expected) in cases {
            assert_eq!(counterparts(&split(first, second), live), expected, "{first}");
        }
    }
}
