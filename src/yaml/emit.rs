//! Values to text that reads back as the same values, under YAML 1.1 and 1.2 alike.

use std::fmt::Write;

use itertools::Itertools;
use serde_json::Value;

use super::scalar;

/// YAML wants `? ` before a key of more than 1,024 characters.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// A whole document in block style.
pub fn block(value: &Value) -> String {
    let mut text = String::new();
    if has_members(value) {
        members(&mut text, value, 0, Start::OwnLine);
    } else {
        text = inline(value) + "\n";
    }
    text
}

/// `text` as a comment on one line, whatever it holds.
pub fn comment(text: &str) -> String {
    format!("# {}\n", text.replace(needs_escape, " "))
}

/// A value on one line.
pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).join(", ")),
        Value::Object(map) => {
            let entry = |(name, value): (&String, _)| {
                let key = string(name);
                let mark = if key.len() > LONGEST_SIMPLE_KEY { "? " } else { "" };
                format!("{mark}{key}: {}", inline(value))
            };
            format!("{{{}}}", map.iter().map(entry).join(", "))
        }
        other => other.to_string(),
    }
}

/// A value on one line, as JSON that YAML reads too.
pub fn inline_json(value: &Value) -> String {
    match value {
        Value::String(text) => double_quoted(text),
        Value::Array(items) => format!("[{}]", items.iter().map(inline_json).join(", ")),
        Value::Object(map) => {
            let entry = |(key, value): (&String, _)| {
                format!("{}: {}", double_quoted(key), inline_json(value))
            };
            format!("{{{}}}", map.iter().map(entry).join(", "))
        }
        other => other.to_string(),
    }
}

pub fn string(text: &str) -> String {
    if is_safe_unquoted(text) { text.into() } else { double_quoted(text) }
}

pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for character in text.chars() {
        match character {
            '"' => quoted.push_str("\\\""),
            '\\' => quoted.push_str("\\\\"),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            _ if needs_escape(character) => {
                write!(quoted, "\\u{:04x}", u32::from(character)).expect("writes to memory");
            }
            _ => quoted.push(character),
        }
    }
    quoted.push('"');
    quoted
}

pub fn single_quoted(text: &str) -> Option<String> {
    (!text.contains(needs_escape)).then(|| format!("'{}'", text.replace('\'', "''")))
}

/// The header of the literal block that holds `text`, if one can without indicators that
/// depend on what follows it.
pub fn literal_header(text: &str) -> Option<&'static str> {
    let fits = !text.is_empty()
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && !text.contains(|character| !matches!(character, '\n' | '\t') && needs_escape(character))
        && text.lines().all(|line| line.is_empty() || !line.trim().is_empty());
    fits.then_some(if text.ends_with('\n') { "|" } else { "|-" })
}

/// The lines of a literal block, each ended.
pub fn literal_lines(text: &str, indent: usize, newline: &str) -> String {
    let indentation = " ".repeat(indent);
    let parts =
        text.lines().map(|line| [if line.is_empty() { "" } else { &indentation }, line, newline]);
    parts.flatten().collect()
}

#[derive(PartialEq)]
enum Start {
    OwnLine,
    AfterDash,
}

fn members(out: &mut String, value: &Value, indent: usize, start: Start) {
    let indentation = " ".repeat(indent);
    let lead = |index| if index == 0 && start == Start::AfterDash { "" } else { &*indentation };
    match value {
        Value::Object(map) => {
            for (index, (name, value)) in map.iter().enumerate() {
                let key = string(name);
                if key.len() > LONGEST_SIMPLE_KEY {
                    out.extend([lead(index), "? ", &key, "\n", &indentation, ":"]);
                } else {
                    out.extend([lead(index), &key, ":"]);
                }
                if has_members(value) {
                    out.push('\n');
                    members(out, value, indent + 2, Start::OwnLine);
                } else {
                    out.push(' ');
                    leaf(out, value, indent + 2);
                }
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                out.extend([lead(index), "- "]);
                members(out, item, indent + 2, Start::AfterDash);
            }
        }
        _ => {}
    }
    if !has_members(value) {
        leaf(out, value, indent);
    }
}

fn leaf(out: &mut String, value: &Value, indent: usize) {
    let lines = value.as_str().filter(|text| text.contains('\n'));
    match lines.and_then(|text| Some((literal_header(text)?, text))) {
        Some((header, text)) => out.extend([header, "\n", &literal_lines(text, indent, "\n")]),
        None => out.extend([&inline(value), "\n"]),
    }
}

fn has_members(value: &Value) -> bool {
    match value {
        Value::Object(map) => !map.is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => false,
    }
}

/// Errs towards quotes, since other readers than kubectl see dates and base-60 numbers.
fn is_safe_unquoted(text: &str) -> bool {
    let starts_as_word =
        text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/');
    let is_quantity = text.starts_with(|first: char| first.is_ascii_digit()) && text.ends_with('i');
    (starts_as_word || is_quantity)
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=+".contains(&byte))
        && scalar::stays_text(text)
}

pub fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
