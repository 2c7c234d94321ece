//! One copy of a case, in a namespace of its own, under one real applier.

use super::case::Case;
use crate::support::applier::{Applier, succeeded};
use crate::support::cluster::{Cluster, reader_kubeconfig};
use crate::support::*;

const FUNCTIONS: &str = r#"
k() { kubectl -n "$NS" "$@"; }
alive() { local since; since=$(k get "$1" -o 'jsonpath={.metadata.deletionTimestamp}') && [ -z "$since" ]; }
"#;

pub struct Copy<'a> {
    pub cluster: Cluster,
    case: &'a Case,
    applier: &'a str,
}

impl<'a> Copy<'a> {
    /// As it is just before the upgrade.
    pub fn prepared(case: &'a Case, applier: &'a str) -> Result<Self, String> {
        let cluster = Cluster::new().with_classes();
        let first = Self { cluster, case, applier: case.line("first").unwrap_or(applier) };
        first
            .real()
            .apply(&first.fill(&case.before))
            .map_err(|error| format!("the first apply: {error}"))?;
        case.lines("meanwhile").try_for_each(|line| first.shell(line))?;
        Ok(Self { applier, ..first })
    }

    pub fn fill(&self, text: &str) -> String {
        text.replace("$NS", &self.cluster.namespace)
    }

    /// With the cluster, as seen through just the shipped role.
    pub fn reader(&self, args: &str) -> Call {
        self.unclobber(args).env("KUBECONFIG", reader_kubeconfig())
    }

    pub fn unclobber(&self, args: &str) -> Call {
        self.real().unclobber(args)
    }

    pub fn apply_as_it_is(&self) -> Result<(), String> {
        self.real().apply(&self.fill(&self.case.after))
    }

    pub fn apply_through_the_filter(&self) -> Result<(), String> {
        let after = self.fill(&self.case.after);
        if self.applier.starts_with("helm") {
            succeeded(self.real().upgrade("unclobber helm", &after).run()).map(drop)
        } else {
            succeeded(self.unclobber("--context local").on(after))
                .and_then(|it| self.real().apply(&it))
        }
    }

    /// Runs `apply`, and holds the diffs from before it against what it changed. Gives the harm.
    pub fn with_diffs(
        &self,
        apply: impl FnOnce() -> Result<(), String>,
    ) -> Result<Option<String>, String> {
        let (before, after) = (self.fill(&self.case.before), self.fill(&self.case.after));
        let diffs = ["auto", "never"].map(|when| {
            self.unclobber(&format!("diff --context local -o json --ask-server {when}")).on(&after)
        });
        let both = format!("{before}---\n{after}");
        let state = diff::state(self.real(), &both);
        let applied = apply();
        let now = diff::state(self.real(), &both);
        let harm = self.harm_after(applied);
        for (ran, by) in diffs.iter().zip(["the server", "the model"]) {
            let wrong = diff::mismatches(&ran.stdout, &state, &now);
            let can_know = by == "the server" || self.case.line("needs").is_none();
            if leaks(&ran.stdout) || can_know && harm.is_none() && !wrong.is_empty() {
                return Err(format!("the diff by {by}: {wrong:#?}"));
            }
        }
        Ok(harm)
    }

    pub fn harm_after(&self, applied: Result<(), String>) -> Option<String> {
        applied.and_then(|()| self.case.lines("holds").try_for_each(|line| self.shell(line))).err()
    }

    fn shell(&self, line: &str) -> Result<(), String> {
        let bash = self.cluster.command("bash -c").arg(format!("{FUNCTIONS}{line}"));
        let ran = succeeded(bash.env("NS", &self.cluster.namespace).run());
        ran.map(drop).map_err(|error| format!("`{line}` failed: {error}"))
    }

    fn real(&self) -> Applier<'_> {
        let is_strict = self.case.line("validate") == Some("strict");
        Applier { cluster: &self.cluster, name: self.applier, is_strict }
    }
}
