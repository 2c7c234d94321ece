//! Names a setting in the terms that the reader can use. An Argo CD Application has no command
//! line, so there a flag is a plugin parameter or a key of the config.

use std::fmt;
use std::sync::OnceLock;

use itertools::Itertools;

/// One process serves one host, so this is set once, before any message is written.
static AUDIENCE: OnceLock<Audience> = OnceLock::new();

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    CommandLine,
    ArgoCdPlugin,
}

#[derive(Clone, Copy)]
pub enum Setting<'a> {
    /// With its value.
    Allow(&'a str),
    /// With several values.
    AllowAll(&'a [String]),
    AllowEmpty,
    AllowUnmatched,
    Applier,
    AskServer,
    Context,
    ForceConflicts,
    LiveFile,
    Namespace,
    Release,
}

impl Audience {
    pub fn address(self) {
        AUDIENCE.get_or_init(|| self);
    }

    fn current() -> Self {
        AUDIENCE.get().copied().unwrap_or(Self::CommandLine)
    }
}

impl Setting<'_> {
    /// Such as "pass --allow-empty".
    pub fn pass(self) -> String {
        match Audience::current() {
            Audience::CommandLine => format!("pass {self}"),
            Audience::ArgoCdPlugin => format!("set {self}"),
        }
    }
}

impl fmt::Display for Setting<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let is_command_line = Audience::current() == Audience::CommandLine;
        let (flag, in_plugin) = match self {
            Self::Allow(value) if is_command_line => {
                return write!(formatter, "--allow {}", quoted(value));
            }
            Self::Allow(value) => {
                return write!(formatter, "the plugin parameter `allow` with {value}");
            }
            Self::AllowAll(values) if is_command_line => {
                return write!(
                    formatter,
                    "{}",
                    values.iter().map(|value| Setting::Allow(value)).format(" ")
                );
            }
            Self::AllowAll(values) => return Setting::Allow(&values.join(", ")).fmt(formatter),
            Self::AllowEmpty => ("--allow-empty", "the plugin parameter `allow-empty`"),
            Self::AllowUnmatched => ("--allow-unmatched", "the plugin parameter `allow-unmatched`"),
            Self::Applier => ("--applier", "the config's `live.applier`"),
            Self::AskServer => ("--ask-server", "the config's `live.askServer`"),
            Self::Context => ("--context", "the config's `live.context`"),
            Self::ForceConflicts => ("--force-conflicts", "the config's `live.forceConflicts`"),
            Self::LiveFile => ("--live-file", "the config's `live.file`"),
            Self::Namespace => ("-n NAMESPACE", "the Application's `destination.namespace`"),
            Self::Release => ("--release NAME", "the config's `live.release`"),
        };
        formatter.write_str(if is_command_line { flag } else { in_plugin })
    }
}

/// What to do where a live value must be kept, and a snapshot does not have it.
pub fn way_to_keep_live_values() -> &'static str {
    match Audience::current() {
        Audience::CommandLine => "read from the cluster with --context",
        Audience::ArgoCdPlugin => "apply the settings that `unclobber export argocd` prints",
    }
}

pub fn way_to_a_new_snapshot() -> &'static str {
    match Audience::current() {
        Audience::CommandLine => "take a new snapshot with this input, config and flags",
        Audience::ArgoCdPlugin => "take a new snapshot with `unclobber argocd snapshot`",
    }
}

/// One word of a command that the user will paste into a shell.
pub fn quoted(word: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "-_.:/=".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
