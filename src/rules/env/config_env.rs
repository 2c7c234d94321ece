//! The `config.env` format: `export NAME="value"` lines, with no escapes and no expansion.
//!
//! Three parsers read it, and they differ. We write only what all three read alike.

/// Readers give up on a line of 64 KiB.
const MAX_LINE_BYTES: usize = 60 << 10;

/// Whether any reader may find a value for `name` in `file`.
pub fn defines(file: &str, name: &str) -> bool {
    let assignments = file.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    assignments.filter_map(|line| line.split_once('=')).any(|(left, _)| {
        left.trim() == name || left.strip_prefix("export").is_some_and(|rest| rest.trim() == name)
    })
}

/// The line that sets `name`, or why there can be none.
pub fn line(name: &str, value: &str) -> Result<String, &'static str> {
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)) {
        Err("the file cannot hold that name")
    } else if value.contains(['\n', '\r', '\0']) {
        Err("the file cannot hold a line break")
    } else if value.starts_with('"') || value.ends_with('"') {
        Err("a reader would strip the quote at the value's edge")
    } else if name.len() + value.len() > MAX_LINE_BYTES {
        Err("the file cannot hold so long a line")
    } else {
        Ok(format!("export {name}=\"{value}\""))
    }
}

/// Adds `line` to `file`, whose own lines and final newline stay as they are.
pub fn append(file: &str, line: &str) -> String {
    if file.is_empty() || file.ends_with('\n') {
        format!("{file}{line}\n")
    } else {
        format!("{file}\n{line}")
    }
}
