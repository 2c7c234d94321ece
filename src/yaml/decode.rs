//! Bytes to text, in the encodings that editors and shells save.

pub const BOM: &str = "\u{feff}";

/// Decodes UTF-8, or UTF-16 that starts with a byte order mark. The error is the line of the
/// first byte that is neither.
pub fn decode(bytes: Vec<u8>) -> Result<String, usize> {
    match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes)
            .map_err(|error| line_after(&error.as_bytes()[..error.utf8_error().valid_up_to()])),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, usize> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| line_after(text.as_bytes()))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(line_after(text.as_bytes())) }
}

fn line_after(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count() + 1
}
