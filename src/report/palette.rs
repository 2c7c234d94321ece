//! Lines for a terminal, in colour or plain.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Danger,
    Heading,
    Reason,
    Context,
    Changed,
    Added,
    Removed,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Palette {
    Plain,
    Colour,
}

impl Palette {
    pub(super) fn lines(self, lines: Vec<(Tone, String)>) -> String {
        let style = |tone| match tone {
            Tone::Danger => AnsiColor::Red.on_default().bold(),
            Tone::Heading => Style::new().bold(),
            Tone::Reason => AnsiColor::Cyan.on_default(),
            Tone::Context => Style::new(),
            Tone::Changed => AnsiColor::Yellow.on_default(),
            Tone::Added => AnsiColor::Green.on_default(),
            Tone::Removed => AnsiColor::Red.on_default(),
        };
        lines.into_iter().map(|(tone, line)| self.line(style(tone), &line)).collect()
    }

    pub fn line(self, style: Style, text: &str) -> String {
        let style = if self == Self::Colour { style } else { Style::new() };
        format!("{style}{}{style:#}\n", printable(text))
    }
}

/// One line, with escapes for the characters that would steer a terminal.
pub fn printable(line: &str) -> Cow<'_, str> {
    if !line.contains(steers_terminal) {
        return line.into();
    }
    line.chars()
        .map(|c| if steers_terminal(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

pub fn steers_terminal(character: char) -> bool {
    (character.is_control() && character != '\t')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub type Line = (Tone, String);
