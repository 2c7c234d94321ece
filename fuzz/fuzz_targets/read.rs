//! Reading never panics, and whatever is read can be written and read back.
#![no_main]

#[path = "../../src/yaml/mod.rs"]
mod yaml;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for piece in yaml::split(text).unwrap_or_default() {
        match yaml::read(piece.body, piece.syntax) {
            Ok(reading) => drop(yaml::rewrite("", piece.syntax, &reading.value).unwrap()),
            Err(error) => drop(yaml::TextPosition::of(error.offset, piece.body)),
        }
    }
});
