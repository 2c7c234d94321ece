//! Finds the parts in which two renders of one text differ.

use super::copies::Dictionary;
use super::difference::Difference;
use super::hole::MIN_SECRET_BYTES;
use super::tokens::{Token, TokenClass, tokens};

/// Two random texts do not share this many characters in a row by chance.
const MIN_ANCHOR: usize = 4;
/// Random text with other punctuation is rarely this long without any.
const MIN_RANDOM_BASE64: usize = 12;
/// How many tokens ahead the two renders are searched for such an anchor.
const MAX_LOOKAHEAD: usize = 96;
/// So few characters at an end of a random text can be equal by chance, or are its padding.
const MAX_LOOSE_EDGE: usize = 2;

/// `None` if the texts differ in more than their generated values.
pub fn differences(first: &str, second: &str, known: &Dictionary) -> Option<Vec<Difference>> {
    let mut found = Vec::new();
    let mut done = Difference { first: 0..0, second: 0..0 };
    let end = Difference { first: first.len()..first.len(), second: second.len()..second.len() };
    for copy in known.copies_in(first, second).into_iter().chain([end]) {
        let between = Difference {
            first: done.first.end..copy.first.start,
            second: done.second.end..copy.second.start,
        };
        found.extend(line_by_line(first, second, between)?);
        if !copy.first.is_empty() {
            found.push(copy.clone());
        }
        done = copy;
    }
    found.iter_mut().for_each(|difference| take_padding(difference, first));
    Some(with_loose_edges(found, first, second))
}

fn line_by_line(first: &str, second: &str, part: Difference) -> Option<Vec<Difference>> {
    let [ours, theirs] = [(first, part.first), (second, part.second)].map(|(text, span)| {
        let shifted = |token: Token<'_>| (token.start + span.start, token.text.len(), token.class);
        let places = tokens(&text[span.clone()]).into_iter().map(shifted);
        let token = |(start, length, class)| Token { text: &text[start..][..length], start, class };
        Vec::from_iter(places.map(token))
    });
    let ends_line = |token: &Token| token.is_mark() && token.text.ends_with('\n');
    let [ours, theirs] = [&ours, &theirs].map(|all| Vec::from_iter(all.split(ends_line)));
    if ours.len() != theirs.len() {
        return None;
    }
    let mut found = Vec::new();
    for (ours, theirs) in ours.into_iter().zip(theirs) {
        found.extend(word_by_word(first, ours, theirs).or_else(|| by_anchors(ours, theirs))?);
    }
    Some(found)
}

/// For the usual line, in which only letters and digits are random.
fn word_by_word(first: &str, ours: &[Token], theirs: &[Token]) -> Option<Vec<Difference>> {
    if ours.len() != theirs.len() {
        return None;
    }
    let mut found: Vec<Difference> = Vec::new();
    let mut last_class = TokenClass::Mark;
    for (our, their) in ours.iter().zip(theirs).filter(|(our, their)| our.text != their.text) {
        if our.is_mark() || their.is_mark() {
            return None;
        }
        let is_plain = |class| !matches!(class, TokenClass::Pem | TokenClass::Bcrypt);
        match found.last_mut() {
            Some(last)
                if is_plain(last_class)
                    && is_plain(our.class)
                    && continues(first, last, our, their) =>
            {
                last.first.end = our.end();
                last.second.end = their.end();
            }
            _ => found.push(Difference { first: our.span(), second: their.span() }),
        }
        last_class = our.class;
    }
    Some(found)
}

/// Whether two random words are parts of one value, as in `x7Kq-9fTe` or `Abcd!123`.
fn continues(first: &str, earlier: &Difference, our: &Token, their: &Token) -> bool {
    let between = &first[earlier.first.end..our.start];
    let is_glue = |token: &Token| token.is_mark() && !token.text.trim().is_empty();
    let marks = tokens(between);
    let has_short_part = earlier.first.len().min(our.text.len()) < MIN_SECRET_BYTES;
    // Then the marks between them are random too, and are in both renders by chance.
    let has_uneven_part =
        earlier.first.len() != earlier.second.len() || our.text.len() != their.text.len();
    matches!(between, "-" | "_" | "." | "+" | "/")
        || ((has_short_part || has_uneven_part)
            && marks.len() < MIN_ANCHOR
            && marks.iter().all(is_glue))
}

/// For a line with random punctuation. A value ends where the renders clearly agree again.
fn by_anchors(mut ours: &[Token], mut theirs: &[Token]) -> Option<Vec<Difference>> {
    let mut found = Vec::new();
    loop {
        let shared = ours.iter().zip(theirs).take_while(|(our, their)| our.text == their.text);
        let shared = shared.count();
        (ours, theirs) = (&ours[shared..], &theirs[shared..]);
        if ours.is_empty() && theirs.is_empty() {
            return Some(found);
        }
        let (our_count, their_count) = next_anchor(ours, theirs);
        found.push(Difference {
            first: ours.first()?.start..ours[..our_count].last()?.end(),
            second: theirs.first()?.start..theirs[..their_count].last()?.end(),
        });
        (ours, theirs) = (&ours[our_count..], &theirs[their_count..]);
    }
}

/// How many tokens of each render come before the next text that they share.
fn next_anchor(ours: &[Token], theirs: &[Token]) -> (usize, usize) {
    if let Some(counts) = after_random_bytes(ours, theirs) {
        return counts;
    }
    let is_anchor = |&(our_count, their_count): &(usize, usize)| {
        let pairs = ours[our_count..].iter().zip(&theirs[their_count..]).take(MIN_ANCHOR);
        let shared = pairs.take_while(|(our, their)| our.text == their.text);
        let characters =
            shared.map(|(token, _)| if token.is_mark() { 1 } else { token.text.len() });
        characters.sum::<usize>() >= MIN_ANCHOR
    };
    let nearest_first = (2..MAX_LOOKAHEAD)
        .flat_map(|sum| (1..sum).map(move |our_count| (our_count, sum - our_count)));
    let mut places = nearest_first.filter(|place| place.0 < ours.len() && place.1 < theirs.len());
    places.find(is_anchor).unwrap_or_else(|| {
        let backwards = ours.iter().skip(1).rev().zip(theirs.iter().skip(1).rev());
        let tail = backwards.take_while(|(our, their)| our.text == their.text).count();
        (ours.len() - tail, theirs.len() - tail)
    })
}

/// Random bytes in base64 have the same length in each render, and any other mark ends them.
fn after_random_bytes(ours: &[Token], theirs: &[Token]) -> Option<(usize, usize)> {
    let is_base64 = |token: &&Token| !token.is_mark() || matches!(token.text, "+" | "/");
    let [our_count, their_count] =
        [ours, theirs].map(|all| all.iter().take_while(is_base64).count());
    let (our_end, their_end) = (ours.get(our_count)?, theirs.get(their_count)?);
    let length = our_end.start - ours[0].start;
    let is_alike = our_end.text == their_end.text && length == their_end.start - theirs[0].start;
    let has_fixed_text = ours[..our_count]
        .iter()
        .rev()
        .zip(theirs[..their_count].iter().rev())
        .next()
        .is_some_and(|(our, their)| our.text == their.text && our.text.len() > 1);
    (is_alike && length >= MIN_RANDOM_BASE64 && !has_fixed_text).then_some((our_count, their_count))
}

/// The `=` at the end of random bytes in base64 is a part of the value.
fn take_padding(difference: &mut Difference, first: &str) {
    let (length, after) = (difference.first.len(), &first[difference.first.end..]);
    let padding = &"==="[..(4 - length % 4) % 4];
    let is_padded = after
        .strip_prefix(padding)
        .is_some_and(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '='));
    if is_padded && length >= MIN_RANDOM_BASE64 && length == difference.second.len() {
        difference.first.end += padding.len();
        difference.second.end += padding.len();
    }
}

/// A text that is random but for its very ends is one value.
fn with_loose_edges(found: Vec<Difference>, first: &str, second: &str) -> Vec<Difference> {
    let (Some(start), Some(end)) = (found.first(), found.last()) else { return found };
    let (before, after) = (&first[..start.first.start], &first[end.first.end..]);
    let has_marks = |text: &str| tokens(text).iter().any(Token::is_mark);
    let is_punctuated =
        has_marks(&first[start.first.clone()]) || has_marks(&second[start.second.clone()]);
    let is_loose = |edge: &str| edge.len() <= MAX_LOOSE_EDGE && !edge.contains('\n');
    let is_quoted = before == after && matches!(before, "\"" | "'");
    if found.len() == 1 && !is_quoted && is_punctuated && is_loose(before) && is_loose(after) {
        return vec![Difference { first: 0..first.len(), second: 0..second.len() }];
    }
    found
}
