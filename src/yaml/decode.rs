//! Bytes to text.

use std::borrow::Cow;

pub const BOM: &str = "\u{feff}";

/// Decodes UTF-8, or UTF-16 that starts with a byte order mark. The error is the line of the
/// first byte that is neither.
pub fn decode(bytes: Vec<u8>) -> Result<String, usize> {
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, true) => Err(text.split('\u{fffd}').take(1).flat_map(|t| t.split('\n')).count()),
        (Cow::Owned(text), ..) => Ok(text),
        // UTF-8 is taken as it is, so that the output can start with the same mark.
        (Cow::Borrowed(_), ..) => Ok(String::from_utf8(bytes).expect("it has just been decoded")),
    }
}
