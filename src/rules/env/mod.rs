//! The `env` rule.

mod checksum;
mod config_env;
mod draft;
mod file;
mod lift;
mod literal;
mod secrets;

use std::collections::HashMap;

use anyhow::Result;

use super::View;
use super::tally::{Tally, covering};
use crate::config::EnvRule;
use crate::manifest::{Field, Identity, Object, ObjectId};
use crate::outcome::Outcome;
use crate::places::pods;
pub use checksum::{ChecksumKey, add_checksums};
use secrets::Secrets;

pub fn lift(rules: &[EnvRule], view: View) -> Result<Outcome> {
    if rules.is_empty() {
        return Ok(Outcome::default());
    }
    let secrets = Secrets::of(view.objects);
    let mut section = Section {
        file_readers: file::readers(view, &secrets),
        secrets,
        made: HashMap::new(),
        tally: Tally::default(),
        outcome: Outcome::default(),
    };
    for object in view.objects.iter() {
        let pods = pods(object, view.operators);
        if !pods.is_empty() {
            section.lift_into_secret(object, &pods, rules)?;
        }
        if let Some(row) = view.operators.env_file(object.identity.kind()) {
            section.lift_into_file(object, row, &covering(rules, object)?);
        }
    }
    let Section { tally, mut outcome, .. } = section;
    for rule in rules {
        let wanted = Some(itertools::join(&rule.lift, "` or `")).filter(|globs| !globs.is_empty());
        outcome.findings.extend(tally.unmatched(rule, "variable", wanted));
    }
    Ok(outcome)
}

struct Section<'a> {
    secrets: Secrets<'a>,
    file_readers: HashMap<ObjectId, Vec<&'a Object>>,
    /// The workload that each Secret name has gone to.
    made: HashMap<Identity, &'a Identity>,
    tally: Tally,
    outcome: Outcome,
}

/// The items of an env list that have a name.
fn variables<'a>(env: &Field<'a>) -> Vec<(&'a str, Field<'a>)> {
    env.items().filter_map(|item| Some((item.value["name"].as_str()?, item))).collect()
}

fn is_duplicated(name: &str, variables: &[(&str, Field)]) -> bool {
    variables.iter().filter(|(other, _)| *other == name).count() > 1
}
