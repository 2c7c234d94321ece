//! The `env` rule.

mod checksum;
mod config_env;
mod draft;
mod file;
mod lift;
mod provided;
mod unreached;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;

use super::by_name::{ByName, Index};
use super::literal;
use super::pass::RulePass;
use crate::catalog::{EnvFileRow, View, pods_with_env};
use crate::changeset::LiveView;
use crate::config::{EnvRule, MatchTracker, Placeholders, covering};
use crate::findings::{Finding, Id, Outcome, Severity};
use crate::manifest::{Field, Kind, Object, ObjectId};
use crate::masking::is_secret;
pub use checksum::watches;
pub use provided::EXTERNAL_SECRET;

pub struct EnvPass<'a> {
    rules: &'a [EnvRule],
    live: Option<LiveView<'a>>,
    secrets: ByName,
    file_readers: HashMap<ObjectId, Vec<ObjectId>>,
    /// The workload that each Secret name has gone to.
    made: Index,
    provided: provided::ProvidedKeys,
    matches: MatchTracker,
    outcome: Outcome,
}

impl<'a> EnvPass<'a> {
    pub fn new(rules: &'a [EnvRule], view: View, live: Option<LiveView<'a>>) -> Self {
        let secrets = ByName::of(view.objects, Kind::SECRET);
        let file_readers = readers(view, &secrets);
        let (made, provided, matches, outcome) = Default::default();
        Self { rules, live, secrets, file_readers, made, provided, matches, outcome }
    }
}

impl RulePass for EnvPass<'_> {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome> {
        let pods = pods_with_env(object, view.catalog);
        if !pods.is_empty() {
            self.lift_into_secret(object, &pods, view)?;
        }
        if let Some(row) = view.catalog.env_file(object.identity.kind()) {
            self.lift_into_file(object, row, &covering(self.rules, object)?, view.objects);
        }
        self.report_unreached(object, &pods, view.catalog)?;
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

/// Whether a secret is among the variables that have left an object.
pub fn lifts_a_secret(before: &Object, after: &Object) -> bool {
    before.root().descendants().any(|item| {
        let (name, value) = (item.get("name").str(), item.get("value"));
        name.is_some_and(|name| severity_of_staying(name, &value) == Severity::Error)
            && after.root().follow(&value.pointer).value != value.value
    })
}

/// For a variable that matches and cannot be lifted. A secret never stays without a refusal.
fn severity_of_staying(name: &str, value: &Field) -> Severity {
    let text = literal::without_references(&value.text().unwrap_or_default());
    if is_secret(name, &text) && !literal::is_placeholder(&text) {
        Severity::Error
    } else {
        Severity::Warning
    }
}

fn is_left(rule: &EnvRule, variable: &Field) -> bool {
    rule.placeholders == Placeholders::Leave && holds_placeholder(variable)
}

fn placeholder_note(rule: &EnvRule, name: &str, variable: &Field) -> Option<Finding> {
    (rule.into.is_none() && holds_placeholder(variable)).then(|| {
        let message = format!(
            "{name} is a placeholder, so the pods do not restart when its tool fills in a new value"
        );
        Finding::note(Id::EnvPlaceholder, message)
            .advise("restart them yourself then, or set `placeholders: leave` on the rule")
    })
}

/// The resources that read each Secret as their env file.
pub(super) fn readers(view: View, secrets: &ByName) -> HashMap<ObjectId, Vec<ObjectId>> {
    let with_secret = |resource: &Object| {
        let row = view.catalog.env_file(resource.identity.kind())?;
        Some((secrets.referred_to(resource, secret_name(resource, row)?)?, resource.id))
    };
    view.objects.iter().filter_map(with_secret).into_group_map()
}

pub(super) fn secret_name<'a>(resource: &'a Object, row: &EnvFileRow) -> Option<&'a str> {
    row.secret.fields(&resource.root()).pop()?.str()
}
