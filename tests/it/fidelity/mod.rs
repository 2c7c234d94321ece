//! Any YAML that kubectl takes, and nothing changed unasked.

mod cases;
mod encodings;
mod limits;
mod long_input;
mod odd_yaml;
mod skipping;

use crate::support::*;

/// The filter, with an edit that lands in every object.
fn labelling() -> Call {
    configured("patches: [{merge: {metadata: {labels: {added: here}}}}]")
}

/// The name and bytes of each YAML file in a folder of `testdata`.
fn files(folder: &str) -> Vec<(String, Vec<u8>)> {
    let paths = glob::glob(repository("testdata").join(folder).join("*.yaml").to_str().unwrap())
        .unwrap()
        .map(Result::unwrap);
    paths
        .map(|path| (path.file_stem().unwrap().display().to_string(), std::fs::read(path).unwrap()))
        .collect()
}

/// The lines of `input` that are not in `output`, in order.
fn lost_lines(input: &[u8], output: &str) -> Vec<String> {
    let input = String::from_utf8_lossy(input);
    let diff = similar::TextDiff::from_lines(&*input, output);
    let lost = diff.iter_all_changes().filter(|change| change.tag() == similar::ChangeTag::Delete);
    // A last line may gain its newline.
    lost.map(|change| change.value().to_owned())
        .filter(|line| line.ends_with('\n') || !output.contains(line))
        .collect()
}
