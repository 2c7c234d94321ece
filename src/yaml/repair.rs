//! libyaml's events, bent to kubectl's grammar where the two differ.

use std::borrow::Cow;
use std::io::BufReader;

use libyaml_safer::{Event, EventData, Parser, ScalarStyle};

use super::{Error, Problem, contain};

/// Each repair reads the document again, so their number is bounded by bytes read.
const REPAIR_BUDGET: usize = 64 << 20;
/// How many characters libyaml reads past the start of a token.
const LOOKAHEAD: usize = 3;

/// A document's text, with the forms that only kubectl takes respelt for libyaml.
pub struct Repaired<'a> {
    text: Cow<'a, str>,
    /// Stands for a `:` that ends a plain scalar inside brackets.
    colon: Option<char>,
    repairs: usize,
}

/// Why a pass over the events ended early.
pub enum Stop {
    Refused(Error),
    Parser(libyaml_safer::Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl<'a> Repaired<'a> {
    pub fn new(text: &'a str) -> Self {
        // kubectl ends every line, which gives a closing block scalar its newline.
        let text = if text.ends_with('\n') { text.into() } else { format!("{text}\n").into() };
        Self { text, colon: None, repairs: 0 }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether offsets into this text are offsets into the original.
    pub fn is_unchanged(&self) -> bool {
        self.repairs == 0
    }

    /// Feeds `take` each event until it returns something.
    pub fn each_event<T>(
        &self,
        mut take: impl FnMut(Event) -> Result<Option<T>, Error>,
    ) -> Result<T, Stop> {
        // The parser decodes all that it is offered into four bytes a character.
        let mut parser = Parser::new();
        parser.set_input(BufReader::with_capacity(4096, self.text.as_bytes()));
        loop {
            let mut event = parser.parse().map_err(Stop::Parser)?;
            self.restore(&mut event)?;
            if let Some(result) = take(event)? {
                return Ok(result);
            }
        }
    }

    fn restore(&self, event: &mut Event) -> Result<(), Error> {
        let (start, end) = (event.start_mark.index as usize, event.end_mark.index as usize);
        match (&mut event.data, self.colon) {
            (EventData::Scalar { value, style: ScalarStyle::Plain, .. }, Some(colon)) => {
                *value = value.replace(colon, ":");
            }
            (EventData::Scalar { value, style: ScalarStyle::DoubleQuoted, .. }, _)
                if value.contains('/') && self.text.get(start..end).is_some_and(escapes_slash) =>
            {
                return Err(Problem::Syntax(r"kubectl has no `\/` escape".into()).at(start));
            }
            _ => {}
        }
        Ok(())
    }

    /// Respells the text if kubectl would have read on from here; else explains the error.
    pub fn fix(&mut self, error: &libyaml_safer::Error) -> Result<(), Error> {
        let Some(mark) = error.problem_mark() else {
            let offset = self.text.find(|character| !is_printable(character));
            return Err(Problem::ControlCharacter.at(offset.unwrap_or_default()));
        };
        let offset = mark.index as usize;
        let rest = self.text.get(offset..).unwrap_or_default();
        let respelling = match error.problem() {
            "found unknown escape character" if rest.starts_with(r"\'") => Some(String::new()),
            "found unexpected ':'" if rest.starts_with(':') => {
                self.colon = self.colon.or_else(|| unused_character(&self.text));
                self.colon.map(String::from)
            }
            _ if matches!(
                error.context(),
                Some("while scanning a tag" | "while parsing a tag")
            ) && rest.starts_with([',', '[', ']']) =>
            {
                Some(format!("%{:02X}", rest.as_bytes()[0]))
            }
            _ => None,
        };
        let Some(respelling) = respelling.filter(|_| self.can_afford_a_repair()) else {
            let context = error.context().map(|context| format!(" {context}")).unwrap_or_default();
            let problem = Problem::Syntax(format!("{}{context}", error.problem()));
            // What runs to the end of the text, such as an open quote, is wrong where it starts.
            let start = error.context_mark().filter(|_| rest.is_empty());
            return Err(problem.at(start.map_or(offset, |start| start.index as usize)));
        };
        self.respell(offset, &respelling);
        Ok(())
    }

    /// Inside brackets libyaml panics at a comma that follows a tag, where kubectl takes the
    /// comma for a part of the tag. `None` if the panic has another cause.
    pub fn fix_panic(&mut self) -> Option<()> {
        // A panic tells no place, so the parser is fed byte by byte to see where it stops.
        let mut unread = self.text.as_bytes();
        contain::panics(|| {
            let mut parser = Parser::new();
            parser.set_input(BufReader::with_capacity(1, &mut unread));
            while parser.parse().is_ok_and(|event| event.data != EventData::StreamEnd) {}
        });
        let read = self.text.get(..self.text.len() - unread.len())?;
        let looked_at = read.char_indices().rev().take(LOOKAHEAD);
        let (comma, _) = looked_at.filter(|(_, character)| *character == ',').last()?;
        self.can_afford_a_repair().then(|| self.respell(comma, "%2C"))
    }

    fn can_afford_a_repair(&self) -> bool {
        self.repairs * self.text.len() < REPAIR_BUDGET
    }

    fn respell(&mut self, offset: usize, respelling: &str) {
        self.text.to_mut().replace_range(offset..=offset, respelling);
        self.repairs += 1;
    }
}

fn unused_character(text: &str) -> Option<char> {
    ('\u{e000}'..='\u{e00f}').find(|&private| !text.contains(private))
}

fn escapes_slash(quoted: &str) -> bool {
    let mut bytes = quoted.bytes();
    while let Some(byte) = bytes.next() {
        if byte == b'\\' && bytes.next() == Some(b'/') {
            return true;
        }
    }
    false
}

fn is_printable(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='~' | '\u{85}' | '\u{a0}'..='\u{fffd}' | '\u{10000}'..)
}
