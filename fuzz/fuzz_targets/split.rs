//! The pieces, joined, are the stream, and sniffing one agrees with reading it.
#![no_main]

#[path = "../../src/yaml/mod.rs"]
mod yaml;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = yaml::decode(bytes.into()) else { return };
    let pieces = match yaml::split(&text) {
        Ok(pieces) => pieces,
        Err(error) => return assert!(yaml::TextPosition::of(error.offset, &text).line > 0),
    };
    let joined: String = pieces.iter().flat_map(|piece| [piece.separator, piece.body]).collect();
    assert_eq!(joined, text.strip_prefix(yaml::BOM).unwrap_or(&text));
    yaml::may_use_anchors(&Vec::from_iter(pieces.iter().map(|piece| piece.body)));
    for piece in pieces {
        assert!(
            text[piece.offset..].starts_with(piece.body) && piece.body.ends_with(piece.content())
        );
        if let Some(header) = yaml::sniff(piece.body)
            && let Ok(yaml::Reading { value, .. }) = yaml::read(piece.body, piece.syntax)
            && !value["kind"].is_null()
            && !value["apiVersion"].is_null()
        {
            assert!(value["kind"] == header.kind && value["apiVersion"] == header.api_version);
        }
    }
});
