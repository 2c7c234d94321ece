//! Words to a [`Cli`].

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::{Cli, Command, FilterArgs, HELM_LINK, POST_RENDERER};
use crate::support::suggest;

const SHORT_HELP: &str = include_str!("help.txt");

pub fn is_helm_link(program: &Path) -> bool {
    program.file_stem().is_some_and(|stem| stem == HELM_LINK)
}

impl Cli {
    /// Takes flags on either side of a command's name, as Helm and kubectl do.
    pub fn from_words(mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        let is_link = words.first().is_some_and(|name| is_helm_link(name.as_ref()));
        if is_link && words.get(1).is_none_or(|word| word != POST_RENDERER) {
            words.splice(..1, ["unclobber".into(), "helm".into()]);
        } else if let Some(index) = Self::command_among(&words) {
            words[1..=index].rotate_right(1);
        }
        let mut command = Self::command();
        if !words.iter().any(|word| word == "--help-all") {
            command = command.override_help(SHORT_HELP);
        }
        let cli = Self::from_arg_matches_mut(&mut command.try_get_matches_from(words)?)?;
        // Any word is a valid file name, so clap cannot see that a command is misspelt.
        let stray =
            cli.filter.inputs.first().filter(|path| !path.exists()).and_then(|path| path.to_str());
        if let Some(word) = stray.filter(|word| word.chars().all(char::is_alphabetic)) {
            let mut command = Self::command();
            let visible = command.get_subcommands().filter(|command| !command.is_hide_set());
            if let Some(advice) = suggest::did_you_mean(word, visible.map(clap::Command::get_name))
            {
                let message = format!("`{word}` is neither a file nor a command; {advice}");
                return Err(command.error(clap::error::ErrorKind::InvalidSubcommand, message));
            }
        }
        Ok(cli)
    }

    /// Where the first word that is neither a flag nor its value stands, if it names a command.
    fn command_among(words: &[OsString]) -> Option<usize> {
        let word = |index: usize| words.get(index)?.to_str();
        let is_command = |&index: &usize| word(index).is_some_and(Command::has_subcommand);
        // Most runs name none, and are spared the time that it takes to list the flags.
        (1..words.len()).find(is_command)?;
        let mut index = 1;
        while let Some(flag) = word(index).filter(|word| word.starts_with('-') && *word != "--") {
            index += if Self::takes_value(flag) == Some(true) { 2 } else { 1 };
        }
        Some(index).filter(is_command)
    }

    /// The usage, if this command would otherwise wait for someone to type manifests.
    pub fn usage_in_place_of_waiting(&self) -> Option<String> {
        let inputs = match &self.command {
            None => &self.filter.inputs,
            Some(Command::Check { review, .. } | Command::Diff { review, .. })
                if !review.app.is_empty() =>
            {
                return None;
            }
            Some(Command::Export { all: true, .. }) => return None,
            Some(
                Command::Plan(args)
                | Command::Check { report: args, .. }
                | Command::Diff { report: args, .. },
            ) => &args.filter.inputs,
            Some(Command::Snapshot { filter: args, .. } | Command::Export { filter: args, .. }) => {
                &args.inputs
            }
            Some(Command::Init { inputs, .. }) => inputs,
            Some(_) => return None,
        };
        let advice = "There is no input. Pipe rendered manifests in, or name their files.";
        (inputs.is_empty() && std::io::stdin().is_terminal())
            .then(|| format!("{SHORT_HELP}\n{advice}"))
    }

    /// The filter's flags, when they come from elsewhere than our own command line.
    pub fn filter_args(flags: &[String]) -> Result<FilterArgs> {
        let cli =
            Self::try_parse_from(["unclobber"].into_iter().chain(flags.iter().map(String::as_str)));
        let first_line = |error: clap::Error| {
            let text = error.to_string();
            anyhow!("{}", text.lines().next().unwrap_or_default().trim_start_matches("error: "))
        };
        let cli = cli.map_err(first_line)?;
        ensure!(cli.command.is_none(), "only the filter's flags can be given here");
        Ok(cli.filter)
    }

    /// Whether the filter's `flag`, such as `-c` or `--strict`, takes a value, if it has that flag.
    pub fn takes_value(flag: &str) -> Option<bool> {
        static COMMAND: std::sync::LazyLock<clap::Command> = std::sync::LazyLock::new(Cli::command);
        let is_it = |arg: &&clap::Arg| {
            arg.get_long().is_some_and(|long| flag.strip_prefix("--") == Some(long))
                || arg.get_short().is_some_and(|short| flag == format!("-{short}"))
        };
        COMMAND.get_arguments().find(is_it).map(|arg| arg.get_action().takes_values())
    }

    /// The log file among words that do not parse, so that it can be told why.
    pub fn log_file_among(words: &[OsString]) -> Option<PathBuf> {
        let after_flag = words.iter().skip_while(|word| *word != "--log-file").nth(1);
        let joined = || words.iter().find_map(|word| word.to_str()?.strip_prefix("--log-file="));
        after_flag.map(Into::into).or_else(|| joined().map(Into::into))
    }
}
