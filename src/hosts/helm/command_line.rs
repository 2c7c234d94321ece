//! Enough of Helm's command line to find its verb, its release and the flags that concern us.

use anyhow::Result;

use crate::flags::Cli;

/// Helm's flags that take no separate value, for the verbs that we guard. A test keeps it
/// current. The last are its logger's, which its help hides.
const SWITCHES: &str = "--atomic --cleanup-on-fail --create-namespace --debug --dependency-update \
    --devel --disable-openapi-validation --dry-run --enable-dns --force --force-conflicts \
    --force-replace --generate-name --help --hide-notes --hide-secret --include-crds \
    --insecure-skip-tls-verify --install --is-upgrade --kube-insecure-skip-tls-verify --no-hooks \
    --pass-credentials --plain-http --recreate-pods --release-name --render-subchart-notes \
    --replace --reset-then-reuse-values --reset-values --reuse-values --rollback-on-failure \
    --skip-crds --skip-schema-validation --skip-tests --take-ownership --validate --verify --wait \
    --wait-for-jobs --diff-only --detailed-exitcode --ignore-not-found --keep-history --add-dir-header --alsologtostderr \
    --logtostderr --one-output --skip-headers --skip-log-headers";
/// The flags with a value that Helm takes before its verb too, beside those for the cluster.
const GLOBAL: &str = "--burst-limit --color --colour --content-cache --namespace --qps \
    --registry-config --repository-cache --repository-config";

const SHORT_NAMES: [(char, &str); 8] = [
    ('c', "--config"),
    ('f', "--values"),
    ('g', "--generate-name"),
    ('h', "--help"),
    ('i', "--install"),
    ('l', "--labels"),
    ('n', "--namespace"),
    ('o', "--output"),
];

/// Flags that we have too, but that are Helm's here.
const SHARED: [&str; 6] =
    ["--namespace", "--kubeconfig", "--force-conflicts", "--take-ownership", "--help", "--version"];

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

#[derive(Clone)]
pub struct CommandLine(Vec<Argument>);

#[derive(Clone)]
struct Argument {
    /// The one or two words that were typed.
    words: Vec<String>,
    /// With their long names. `-in apps` holds two; a plain word holds none.
    flags: Vec<(String, Option<String>)>,
}

impl CommandLine {
    pub fn parse(words: &[String]) -> Self {
        let mut words = words.iter();
        let mut line = Self(Vec::new());
        let mut takes_flags = true;
        while let Some(word) = words.next() {
            takes_flags &= word != "--";
            let mut argument = Argument { words: vec![word.clone()], flags: Vec::new() };
            if takes_flags {
                argument.flags = line.flags_in(word);
            }
            if let Some((name, value @ None)) = argument.flags.last_mut()
                && line.takes_value(name)
            {
                *value = words.next().cloned();
                argument.words.extend(value.clone());
            }
            line.0.push(argument);
        }
        line
    }

    /// The verb, if it renders a chart or changes a release.
    pub fn verb(&self) -> Option<Verb> {
        self.plain_words().first()?.parse().ok().filter(|_| !self.is_on("--help"))
    }

    /// A flag that we took to have a verb for its value, though it may have none.
    pub fn flag_that_may_hide_the_verb(&self) -> Option<&str> {
        let is_global =
            |name: &str| name.starts_with("--kube") || GLOBAL.split(' ').any(|it| it == name);
        let may_hide = |it: &&Argument| match (&it.words[..], it.flags.last()) {
            ([_, value], Some((name, _))) => {
                value.parse::<Verb>().is_ok() && !is_global(name) && !it.is_ours()
            }
            _ => false,
        };
        self.0.iter().take_while(|it| !it.flags.is_empty()).find(may_hide).map(|it| &*it.words[0])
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
        for Argument { words, flags } in &mut self.0 {
            if let (Some((_, Some(value))), Some(word)) =
                (flags.last_mut().filter(|it| it.0 == name), words.last_mut())
            {
                let new = replace(value)?;
                word.replace_range(word.len() - value.len().., &new);
                *value = new;
            }
        }
        Ok(())
    }

    /// The words that are no flags, the verb first.
    pub fn plain_words(&self) -> Vec<&str> {
        let plain = self.0.iter().filter(|argument| argument.flags.is_empty());
        plain.map(|argument| argument.words[0].as_str()).filter(|word| *word != "--").collect()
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
        let flags = self.0.iter().filter(|it| it.is_ours()).flat_map(|it| it.words.clone());
        flags.chain(self.values("--post-renderer-args").into_iter().map(Into::into)).collect()
    }

    /// The words for Helm, which names no post-renderer among them.
    pub fn helms(&self) -> impl Iterator<Item = &String> {
        let is_helms = |argument: &&Argument| {
            !argument.is_ours()
                && !argument.flags.iter().any(|(name, _)| name.starts_with("--post-renderer"))
        };
        self.0.iter().filter(is_helms).flat_map(|argument| &argument.words)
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
            _ => Cli::takes_value(name)
                .filter(|_| is_ours(name))
                .unwrap_or_else(|| !SWITCHES.split(' ').any(|s| s == name)),
        }
    }
}

impl Argument {
    fn is_ours(&self) -> bool {
        matches!(self.flags.as_slice(), [(name, _)] if is_ours(name))
    }
}

fn is_ours(name: &str) -> bool {
    name.starts_with("--") && !SHARED.contains(&name) && Cli::takes_value(name).is_some()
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
            itertools::join(line.helms(), " "),
            "--kube-context prod upgrade -in apps --wait web --description --strict ./chart"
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
                assert!(!is_ours(name), "{helm} {verb} has {name} too");
            }
        }
    }
}
