//! Cuts a text into words and marks. A certificate, a hash or a UUID is one word.

use std::collections::HashSet;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

pub const PEM_START: &str = "-----BEGIN ";
const PEM_END: &str = "-----END ";
const PEM_DASHES: &str = "-----";
const MAX_PEM_BYTES: usize = 32 << 10;
const BCRYPT_BYTES: usize = 60;
const UUID_FORM: &[u8] = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
/// A shorter word decodes to text by chance too often.
const MIN_BASE64_BYTES: usize = 8;
/// In place of a word that the new render does not have.
const BLANK: &str = "\0";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TokenClass {
    Word,
    Pem,
    Bcrypt,
    Uuid,
    /// Text that is encoded in base64.
    Base64,
    /// Any other character, or an escape such as `%2F` or `\n`.
    Mark,
}

#[derive(Debug, Clone)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    pub class: TokenClass,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_mark(&self) -> bool {
        self.class == TokenClass::Mark
    }
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut found = Vec::new();
    let mut start = 0;
    // Base64 is tried once for each run of its characters, which keeps this linear.
    let mut not_base64_until = 0;
    while start < text.len() {
        let rest = &text[start..];
        let (class, length) = special(rest).unwrap_or_else(|| {
            if start >= not_base64_until {
                let run = base64_run(rest);
                if run.len() >= MIN_BASE64_BYTES && decoded_text(run).is_some() {
                    return (TokenClass::Base64, run.len());
                }
                not_base64_until = start + run.len();
            }
            word_or_mark(rest)
        });
        found.push(Token { text: &rest[..length], start, class });
        start += length;
    }
    found
}

/// The class of `text`, if all of it is one token.
pub fn class_of(text: &str) -> Option<TokenClass> {
    match &tokens(text)[..] {
        [only] => Some(only.class),
        _ => None,
    }
}

/// The PEM block, bcrypt hash or UUID that `text` starts with, and its length.
pub fn special(text: &str) -> Option<(TokenClass, usize)> {
    let bytes = text.as_bytes();
    if text.starts_with(PEM_START) {
        let near = &bytes[..bytes.len().min(MAX_PEM_BYTES)];
        let label = memchr::memmem::find(near, PEM_END.as_bytes())? + PEM_END.len();
        let dashes = memchr::memmem::find(&near[label..], PEM_DASHES.as_bytes())?;
        return Some((TokenClass::Pem, label + dashes + PEM_DASHES.len()));
    }
    if let Some([b'$', b'2', _, b'$', _, _, b'$', rest @ ..]) = bytes.get(..BCRYPT_BYTES)
        && rest.iter().all(|byte| byte.is_ascii_alphanumeric() || b"./".contains(byte))
    {
        return Some((TokenClass::Bcrypt, BCRYPT_BYTES));
    }
    let fits = |(byte, form): (&u8, &u8)| match form {
        b'-' => *byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    let is_uuid = bytes.get(..UUID_FORM.len())?.iter().zip(UUID_FORM).all(fits);
    is_uuid.then_some((TokenClass::Uuid, UUID_FORM.len()))
}

fn base64_run(text: &str) -> &str {
    let is_digit = |character: char| character.is_ascii_alphanumeric() || "+/".contains(character);
    let after_digits = text.trim_start_matches(is_digit);
    let digits = text.len() - after_digits.len();
    let padding = (4 - digits % 4) % 4;
    let is_padded = after_digits
        .strip_prefix(&"==="[..padding])
        .is_some_and(|after| !after.starts_with(char::is_alphanumeric));
    &text[..digits + if is_padded { padding } else { 0 }]
}

/// What `encoded` holds, if it is base64 and holds printable text.
pub fn decoded_text(encoded: &str) -> Option<String> {
    let text = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    let is_printable = |character: char| !character.is_control() || "\n\r\t".contains(character);
    text.chars().all(is_printable).then_some(text)
}

fn word_or_mark(text: &str) -> (TokenClass, usize) {
    let word = text.len() - text.trim_start_matches(char::is_alphanumeric).len();
    let is_hex = |range| text.as_bytes().get(range).is_some_and(is_hexadecimal);
    match text.as_bytes() {
        _ if word > 0 => (TokenClass::Word, word),
        [b'%', ..] if is_hex(1..3) => (TokenClass::Mark, 3),
        [b'\\', b'u', ..] if is_hex(2..6) => (TokenClass::Mark, 6),
        [b'\\', b'n' | b't' | b'r' | b'\\', ..] | [b'\r', b'\n', ..] => (TokenClass::Mark, 2),
        _ => (TokenClass::Mark, text.chars().next().map_or(0, char::len_utf8)),
    }
}

pub fn is_hexadecimal(bytes: &[u8]) -> bool {
    bytes.iter().all(u8::is_ascii_hexdigit)
}

/// The words that both renders have. No generated value is among them.
pub struct Vocabulary<'a>(HashSet<&'a str>);

impl<'a> Vocabulary<'a> {
    pub fn shared_by(
        first: impl IntoIterator<Item = &'a str>,
        second: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let words = |text| tokens(text).into_iter().map(|token| token.text);
        let of_second: HashSet<_> = second.into_iter().flat_map(words).collect();
        Self(first.into_iter().flat_map(words).filter(|word| of_second.contains(word)).collect())
    }

    pub fn lacks(&self, token: &Token) -> bool {
        !token.is_mark() && !self.0.contains(token.text)
    }

    /// The text with every other word left blank, so that it is equal in the render and in the
    /// cluster if only generated values differ.
    pub fn blanked(&self, tokens: &[Token]) -> String {
        tokens.iter().map(|token| if self.lacks(token) { BLANK } else { token.text }).collect()
    }
}
