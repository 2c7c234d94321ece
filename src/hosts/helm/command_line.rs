//! Enough of Helm's command line to find its verb, its release and the flags that concern us.

use anyhow::Result;

use super::flags::*;
use crate::flags::Cli;

#[derive(Debug, Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Verb {
    Install,
    Upgrade,
    Template,
    Rollback,
    #[strum(serialize = "uninstall", serialize = "un", serialize = "del", serialize = "delete")]
    Uninstall,
}

/// Those that take a verb of Helm's and pass a post-renderer on to it.
#[derive(Debug, Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Plugin {
    Diff,
    Secrets,
}

#[derive(Clone)]
pub struct CommandLine(Vec<Argument>);

#[derive(Clone)]
struct Argument {
    /// The one or two words that were typed.
    words: Vec<String>,
    /// With their long names. `-in apps` holds two; a plain word holds none.
    flags: Vec<(String, Option<String>)>,
    role: WordRole,
}

#[derive(Clone, Copy, PartialEq)]
enum WordRole {
    /// A flag of the filter's.
    Ours,
    /// A flag of Helm's or a plugin's, or `--`.
    Theirs,
    Plugin(Plugin),
    /// The verb, or one of its arguments.
    Word,
}

impl CommandLine {
    pub fn parse(words: &[String]) -> Self {
        let mut words = words.iter();
        let mut line = Self(Vec::new());
        let mut takes_flags = true;
        while let Some(word) = words.next() {
            takes_flags &= word != "--";
            let mut argument =
                Argument { words: vec![word.clone()], flags: Vec::new(), role: WordRole::Word };
            if takes_flags {
                argument.flags = line.flags_in(word);
            }
            if let Some((name, value @ None)) = argument.flags.last_mut()
                && line.takes_value(name)
            {
                *value = words.next().cloned();
                argument.words.extend(value.clone());
            }
            argument.role = match (&argument.flags[..], word.parse()) {
                ([(name, _)], _) if line.is_ours(name) => WordRole::Ours,
                ([], Ok(plugin)) if line.plain_words().is_empty() => WordRole::Plugin(plugin),
                ([], _) if word != "--" => WordRole::Word,
                _ => WordRole::Theirs,
            };
            line.0.push(argument);
        }
        line
    }

    /// The verb, if it renders a chart or changes a release.
    pub fn verb(&self) -> Option<Verb> {
        let verb =
            if self.is_on("--help") { None } else { self.plain_words().first()?.parse().ok() };
        verb.filter(|verb| *verb == Verb::Upgrade || !self.uses(Plugin::Diff))
    }

    pub fn uses(&self, plugin: Plugin) -> bool {
        self.0.iter().any(|argument| argument.role == WordRole::Plugin(plugin))
    }

    /// The words that name a plugin.
    pub fn plugins(&self) -> Vec<String> {
        let plugins = self.0.iter().filter(|argument| matches!(argument.role, WordRole::Plugin(_)));
        plugins.map(|argument| argument.words[0].clone()).collect()
    }

    /// The same upgrade or install, without what decides whether it is real and what it prints.
    pub fn for_another_render(&self) -> Self {
        let mut line = self.clone().without_diff();
        for flag in ["--dependency-update", "--dry-run", "--hide-secret", "--output", "--debug"] {
            line.remove(flag);
        }
        line
    }

    /// A verb that changes a release, among the words of a command that we do not know.
    pub fn verb_for_a_plugin(&self) -> Option<&str> {
        let mut words = self.0.iter().flat_map(|argument| &argument.words).map(String::as_str);
        words.find(|word| matches!(*word, "install" | "upgrade" | "rollback" | "uninstall"))
    }

    /// A command that may render or deploy, though it is no verb that we know.
    pub fn unknown_command(&self) -> Option<&str> {
        let first = *self.plain_words().first()?;
        Some(first).filter(|command| !is_among(HARMLESS, command) && !self.is_on("--help"))
    }

    /// The upgrade that helm-diff previews, if it is used.
    pub fn without_diff(mut self) -> Self {
        if self.uses(Plugin::Diff) {
            DIFF_SWITCHES
                .split(' ')
                .chain(DIFF_OPTIONS.split(' '))
                .for_each(|flag| self.remove(flag));
            self.0.retain(|argument| argument.role != WordRole::Plugin(Plugin::Diff));
            self.0.extend(Self::parse(&["--install".into()]).0);
        }
        self
    }

    /// A flag that we took to have a verb for its value, though it may have none.
    pub fn flag_that_may_hide_the_verb(&self) -> Option<&str> {
        let is_global = |name: &str| name.starts_with("--kube") || is_among(GLOBAL, name);
        let may_hide = |argument: &&Argument| match (&argument.words[..], argument.flags.last()) {
            ([_, value], Some((name, _))) => {
                value.parse::<Verb>().is_ok() && !is_global(name) && argument.role != WordRole::Ours
            }
            _ => false,
        };
        self.0
            .iter()
            .take_while(|argument| argument.role != WordRole::Word)
            .find(may_hide)
            .map(|argument| &*argument.words[0])
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|argument| !matches!(&argument.flags[..], [(only, _)] if only == name));
    }

    /// Replaces each value of the flag `name` for which `replace` has another.
    pub fn replace_values(
        &mut self,
        name: &str,
        mut replace: impl FnMut(&str) -> Result<String>,
    ) -> Result<()> {
        for Argument { words, flags, .. } in &mut self.0 {
            if let (Some((_, Some(value))), Some(word)) =
                (flags.last_mut().filter(|flag| flag.0 == name), words.last_mut())
            {
                let new = replace(value)?;
                word.replace_range(word.len() - value.len().., &new);
                *value = new;
            }
        }
        Ok(())
    }

    /// The words that are no flags and name no plugin, the verb first.
    pub fn plain_words(&self) -> Vec<&str> {
        let plain = self.0.iter().filter(|argument| argument.role == WordRole::Word);
        plain.map(|argument| argument.words[0].as_str()).collect()
    }

    /// Each value given for the flag `name`. A bare switch is `true`.
    pub fn values(&self, name: &str) -> Vec<&str> {
        let given =
            self.0.iter().flat_map(|argument| &argument.flags).filter(|(flag, _)| flag == name);
        given.map(|(_, value)| value.as_deref().unwrap_or("true")).collect()
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).pop()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.value(name)
            .is_some_and(|value| matches!(value, "true" | "True" | "TRUE" | "t" | "T" | "1"))
    }

    /// The flags that choose a cluster and a namespace, which `helm env` takes too.
    pub fn cluster_flags(&self) -> Vec<String> {
        let all = self.0.iter().flat_map(|argument| &argument.flags);
        let chosen = all.filter(|(name, _)| {
            name.starts_with("--kube") && name != "--kube-version" || name == "--namespace"
        });
        chosen
            .map(|(name, value)| format!("{name}={}", value.as_deref().unwrap_or("true")))
            .collect()
    }

    /// The words for the filter.
    pub fn ours(&self) -> Vec<String> {
        let flags = self
            .0
            .iter()
            .filter(|argument| argument.role == WordRole::Ours)
            .flat_map(|argument| argument.words.clone());
        flags.chain(self.values("--post-renderer-args").into_iter().map(Into::into)).collect()
    }

    /// The words for Helm, with `more` after the verb and with no other post-renderer.
    pub fn helms(&self, more: &[&str]) -> Vec<String> {
        let (mut words, mut more) = (Vec::new(), more.iter().map(|&word| word.into()));
        for argument in self.0.iter().filter(|argument| argument.role != WordRole::Ours) {
            if !argument.flags.iter().any(|(name, _)| name.starts_with("--post-renderer")) {
                words.extend(argument.words.iter().cloned());
            }
            if argument.role == WordRole::Word {
                words.extend(more.by_ref());
            }
        }
        words
    }

    fn flags_in(&self, word: &str) -> Vec<(String, Option<String>)> {
        if word.starts_with("--") {
            let mut parts = word.splitn(2, '=').map(String::from);
            return vec![(parts.next().unwrap_or_default().replace('_', "-"), parts.next())];
        }
        let mut letters = word.strip_prefix('-').unwrap_or_default().chars();
        let mut flags = Vec::new();
        while let Some(letter) = letters.next() {
            let known = SHORT_NAMES.iter().find(|(short, _)| *short == letter);
            let name = known.map_or_else(|| format!("-{letter}"), |(_, long)| (*long).into());
            let rest = letters.as_str();
            if !rest.is_empty() && (rest.starts_with('=') || self.takes_value(&name)) {
                flags.push((name, Some(rest.strip_prefix('=').unwrap_or(rest).into())));
                break;
            }
            flags.push((name, None));
        }
        flags
    }

    fn takes_value(&self, name: &str) -> bool {
        match name {
            "--server-side" => {
                matches!(self.plain_words().first(), Some(&("upgrade" | "rollback")))
            }
            _ if self.is_ours(name) => Cli::takes_value(name) == Some(true),
            _ if self.uses(Plugin::Diff) && is_among(DIFF_SWITCHES, name) => false,
            _ => !is_among(SWITCHES, name),
        }
    }

    fn is_ours(&self, name: &str) -> bool {
        let is_shared =
            SHARED.contains(&name) || self.uses(Plugin::Diff) && is_among(DIFF_OPTIONS, name);
        name.starts_with("--") && !is_shared && Cli::takes_value(name).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> CommandLine {
        CommandLine::parse(&Vec::from_iter(line.split(' ').map(String::from)))
    }

    #[test]
    fn flags_may_stand_anywhere_in_any_spelling() {
        let line = parse(
            "--kube-context prod upgrade -in apps --wait web --description --strict -cu.yaml ./chart --strict",
        );
        assert_eq!(line.plain_words(), ["upgrade", "web", "./chart"]);
        assert_eq!(line.cluster_flags(), ["--kube-context=prod", "--namespace=apps"]);
        assert_eq!(line.ours(), ["-cu.yaml", "--strict"]);
        assert_eq!(
            line.helms(&["--more"]).join(" "),
            "--kube-context prod upgrade --more -in apps --wait web --description --strict ./chart"
        );
    }

    #[test]
    #[ignore = "needs scripts/test"]
    fn both_helms_agree_on_which_flags_take_a_value() {
        for (helm, verb) in itertools::iproduct!(
            ["helm", "helm3"],
            ["install", "upgrade", "template", "rollback", "uninstall"]
        ) {
            let help =
                std::process::Command::new(helm).args([verb, "--help"]).output().unwrap().stdout;
            let help = String::from_utf8(help).unwrap();
            let flags =
                help.split_once("\nFlags:\n").unwrap().1.lines().filter_map(|line| line.get(6..));
            for usage in flags
                .filter(|line| line.starts_with("--"))
                .map(|line| line.split("  ").next().unwrap())
            {
                let (name, value) = usage.split_once(' ').unwrap_or((usage, ""));
                assert_eq!(
                    parse(verb).takes_value(name),
                    !value.is_empty() && !value.contains("[="),
                    "{helm} {verb} {usage}"
                );
                assert!(!parse(verb).is_ours(name), "{helm} {verb} has {name} too");
            }
        }
    }
}
