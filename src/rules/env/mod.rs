//! The `env` rule.

mod checksum;
mod config_env;
mod draft;
mod file;
mod lift;
mod literal;
mod provided;
mod secrets;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;

use super::{RulePass, View};
use crate::catalog::pods;
use crate::config::{EnvRule, MatchTracker, Placeholders, covering};
use crate::manifest::{Field, Finding, Id, Object, ObjectId, Outcome};
pub use checksum::{ChecksumKey, Checksums};
pub use provided::EXTERNAL_SECRET;
use secrets::{Index, Secrets};

pub struct EnvPass<'a> {
    rules: &'a [EnvRule],
    secrets: Secrets,
    file_readers: HashMap<ObjectId, Vec<ObjectId>>,
    /// The workload that each Secret name has gone to.
    made: Index,
    provided: provided::ProvidedKeys,
    matches: MatchTracker,
    outcome: Outcome,
}

impl<'a> EnvPass<'a> {
    pub fn new(rules: &'a [EnvRule], view: View) -> Self {
        let secrets = Secrets::of(view.objects);
        let file_readers = file::readers(view, &secrets);
        let (made, provided, matches, outcome) = Default::default();
        Self { rules, secrets, file_readers, made, provided, matches, outcome }
    }
}

impl RulePass for EnvPass<'_> {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome> {
        let pods = pods(object, view.catalog);
        if !pods.is_empty() {
            self.lift_into_secret(object, &pods, view.objects)?;
        }
        if let Some(row) = view.catalog.env_file(object.identity.kind()) {
            self.lift_into_file(object, row, &covering(self.rules, object)?, view.objects);
        }
        Ok(std::mem::take(&mut self.outcome))
    }

    fn finish(self) -> Outcome {
        let unmatched = |rule: &EnvRule| {
            let globs = itertools::join(&rule.lift, "` or `");
            self.matches.unmatched(rule, "variable", Some(globs).filter(|globs| !globs.is_empty()))
        };
        self.rules.iter().filter_map(unmatched).collect()
    }
}

/// The items of an env list that have a name.
fn variables<'a>(env: &Field<'a>) -> Vec<(&'a str, Field<'a>)> {
    env.items().filter_map(|item| Some((item.value["name"].as_str()?, item))).collect()
}

fn duplicates<'a>(variables: &[(&'a str, Field)]) -> HashSet<&'a str> {
    variables.iter().map(|(name, _)| *name).duplicates().collect()
}

fn holds_placeholder(variable: &Field) -> bool {
    variable.value["value"].as_str().is_some_and(literal::is_placeholder)
}

fn is_left(rule: &EnvRule, variable: &Field) -> bool {
    rule.placeholders == Placeholders::Leave && holds_placeholder(variable)
}

fn placeholder_note(rule: &EnvRule, name: &str, variable: &Field) -> Option<Finding> {
    (rule.into.is_none() && holds_placeholder(variable)).then(|| {
        let message = format!("{name} is a placeholder, which its tool may not find in a Secret");
        Finding::note(Id::EnvPlaceholder, message)
            .advise("run that tool first, or set `placeholders: leave` on the rule")
    })
}
