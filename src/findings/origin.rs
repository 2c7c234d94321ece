//! The rule, flag or guard that a change or a finding comes from.

use std::fmt;

/// A rule, as its author would look for it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Origin {
    /// Something that is done with or without a rule.
    #[default]
    BuiltIn,
    Config(&'static RulePlace),
    Flag(&'static str),
    Guard,
}

/// An item of a config's list.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct RulePlace {
    pub section: &'static str,
    pub index: usize,
    pub file: &'static str,
    pub line: usize,
}

impl fmt::Display for RulePlace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, line {}", self.file, self.line)
    }
}

impl Origin {
    pub fn place(self) -> Option<&'static RulePlace> {
        if let Self::Config(place) = self { Some(place) } else { None }
    }

    /// Such as "base.yaml, line 3: storage[0]".
    pub fn in_full(self) -> String {
        self.place().map_or(self.to_string(), |place| format!("{place}: {self}"))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BuiltIn => formatter.write_str("built-in"),
            Self::Config(RulePlace { section, index, .. }) => {
                write!(formatter, "{section}[{index}]")
            }
            Self::Flag(flag) => formatter.write_str(flag),
            Self::Guard => formatter.write_str("guard"),
        }
    }
}
