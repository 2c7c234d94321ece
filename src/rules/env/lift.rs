//! Moves a workload's literal values into a Secret of its own.

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use json_patch::PatchOperation;
use serde_json::json;

use super::draft::Draft;
use super::provided::{EXTERNAL_SECRET, Property, external_secret};
use super::{EnvPass, duplicates, is_left, placeholder_note, severity_of_staying, variables};
use crate::catalog::{Catalog, Pod, View};
use crate::changeset::{DoWithout, Known, LiveView};
use crate::config::{EnvRule, Provider, covering};
use crate::findings::{Edit, Finding, Id, Origin};
use crate::manifest::{Field, Identity, Kind, Object, Objects, names, patch};
use crate::rules::literal;

/// What one rule lifts from one workload.
#[derive(Default)]
struct Lifted<'a> {
    names: Vec<&'a str>,
    operations: Vec<PatchOperation>,
    secret: String,
}

impl EnvPass<'_> {
    pub(super) fn lift_into_secret(
        &mut self,
        workload: &Object,
        pods: &[Pod],
        view: View,
    ) -> Result<()> {
        let (name, objects) = (Draft::name_for(workload), view.objects);
        let takes_a_change = self.takes_a_change(workload, &name, view.catalog);
        let existing = self.secrets.beside(workload, &name).map(|id| &objects[id]);
        let mut draft = Draft::new(workload, name, existing);
        let mut properties = Vec::new();
        let mut lifted: IndexMap<Origin, Lifted> = IndexMap::new();
        for (pod, container) in
            pods.iter().flat_map(|pod| pod.containers.iter().map(move |container| (pod, container)))
        {
            let variables = variables(&container.env);
            let duplicates = duplicates(&variables);
            for (name, variable) in &variables {
                self.matches.saw(*name);
                let wants =
                    |rule: &&EnvRule| rule.lifts(name) && rule.is_for_container(container.name);
                let rules = covering(self.rules.iter().filter(wants), workload)?;
                rules.iter().for_each(|&rule| self.matches.matched(rule));
                let Some(rule) = rules.last() else { continue };
                // A patch or an overlay may have set a new value beside our own reference.
                let is_set_anew =
                    draft.key_of(variable).is_some() && variable.get("value").has_content();
                let is_literal =
                    variable.get("value").is_set() && !variable.get("valueFrom").is_set();
                if !is_set_anew && !is_literal || is_left(rule, variable) {
                    continue;
                }
                let is_fixed =
                    pod.runs_once && !takes_a_change && !rules.iter().any(|rule| rule.include_jobs);
                let value = match is_fixed {
                    true => Err(IN_A_JOB),
                    false => liftable(rule, variable, duplicates.contains(name)),
                };
                match value {
                    Ok(value) => {
                        let conflict = rule
                            .into
                            .as_ref()
                            .and_then(|it| self.provided.take(it, workload, name, &value));
                        let remark = conflict.or_else(|| placeholder_note(rule, name, variable));
                        self.outcome
                            .findings
                            .extend(remark.map(|it| it.at(workload, variable).by(rule.origin)));
                        let own_key = draft.key_of(variable).map(String::from);
                        let own_key =
                            own_key.unwrap_or_else(|| draft.new_key(container, name, &value));
                        let (secret, key) = match &rule.into {
                            Some(Provider::Secret(secret)) => {
                                (secret.to_string(), name.to_string())
                            }
                            Some(Provider::ExternalSecret(remote)) => {
                                properties.push(Property {
                                    secret_key: own_key.clone(),
                                    variable: name,
                                    remote,
                                });
                                (draft.name.clone(), own_key)
                            }
                            None => {
                                draft.store(own_key.clone(), value, variable);
                                (draft.name.clone(), own_key)
                            }
                        };
                        let source = json!({"secretKeyRef": {"name": secret, "key": key}});
                        let lifted = lifted
                            .entry(rule.origin)
                            .or_insert(Lifted { secret, ..Lifted::default() });
                        lifted.names.push(name);
                        lifted.operations.push(patch::remove(&variable.get("value")));
                        lifted.operations.push(patch::set(&variable.get("valueFrom"), source));
                    }
                    Err(LiftObstacle { id, why, advice }) => {
                        let message =
                            format!("{name} stays in container {}, since {why}", container.name);
                        let severity = severity_of_staying(name, &variable.get("value"));
                        let finding = Finding::new(id, severity, message)
                            .at(workload, variable)
                            .by(rule.origin)
                            .advise(advice);
                        self.outcome.findings.push(finding);
                    }
                }
            }
        }
        let Some((&origin, _)) = lifted.last() else { return Ok(()) };
        for (origin, Lifted { names, operations, secret }) in lifted {
            let reason = format!("lifts {} into Secret {secret}", names.join(", "));
            self.outcome.add(Id::LiftedEnv, origin, reason, Edit::patch(workload, operations));
        }
        if !draft.has_values() && properties.is_empty() {
            return Ok(());
        }
        let rival = self.made.insert(&draft.name, workload).map(|id| &objects[id].identity);
        let problem =
            draft.problem(rival).or_else(|| two_makers(&draft, &properties, workload, objects));
        self.outcome.findings.extend(problem.map(|finding| finding.by(origin)));
        let reason = format!("holds the values lifted from {}", workload.identity);
        let external = external_secret(workload, &draft.name, &properties);
        self.outcome.add(Id::LiftedEnv, origin, reason, external.unwrap_or_else(|| draft.finish()));
        Ok(())
    }

    /// Whether a Job or a Pod is known to be created by this apply, or to have its values lifted
    /// already. One that exists rejects any other change.
    fn takes_a_change(&self, workload: &Object, secret: &str, catalog: &Catalog) -> bool {
        let by_live_state = |live: LiveView| {
            let Some(job) = live.state.version_of(workload)? else { return Ok(true) };
            let is_ours = |target: &Identity| {
                target.is(Kind::SECRET) && (target.name == secret || self.is_provided(&target.name))
            };
            Ok(job.references(catalog)?.iter().any(|reference| is_ours(&reference.target)))
        };
        let is_new = |live| Known::if_known(by_live_state(live), "it is then left as it is");
        workload.is_hook()
            || workload.identity.name.is_empty()
            || self.live.and_then(is_new) == Some(true)
    }

    fn is_provided(&self, secret: &str) -> bool {
        self.rules
            .iter()
            .any(|rule| matches!(&rule.into, Some(Provider::Secret(name)) if **name == *secret))
    }
}

/// The refusal, if an ExternalSecret would not be alone in making the workload's Secret.
fn two_makers(
    draft: &Draft,
    properties: &[Property],
    workload: &Object,
    objects: &Objects,
) -> Option<Finding> {
    properties.first()?;
    let own = workload.identity.neighbour(EXTERNAL_SECRET, &draft.name);
    let is_taken = draft.is_used()
        || !properties.iter().map(|it| (&it.remote.store, it.remote.store_kind)).all_equal()
        || objects.of_kind(EXTERNAL_SECRET).any(|it| it.identity == own);
    let message =
        format!("an ExternalSecret would make Secret {}, and so would something else", draft.name);
    let advice = "send all of a workload's variables to one store, and in one run";
    is_taken.then(|| Finding::error(Id::SecretNameTaken, message).on(workload).advise(advice))
}

struct LiftObstacle {
    id: Id,
    why: &'static str,
    advice: &'static str,
}

const IN_A_JOB: LiftObstacle = LiftObstacle {
    id: Id::EnvInJob,
    why: "it may exist already, and an existing Job or Pod rejects the change",
    advice: "pass live state, and delete the old one if it has ended; or set `includeJobs: true` if it is created again on each deploy; or `exclude` it",
};

/// The value that the container sees, if a Secret can give it the same.
fn liftable(rule: &EnvRule, variable: &Field, is_duplicated: bool) -> Result<String, LiftObstacle> {
    let obstacle = |id, why, advice| LiftObstacle { id, why, advice };
    if is_duplicated {
        let why = "the list has that name twice, and an apply could reorder the two";
        return Err(obstacle(Id::EnvDuplicate, why, "remove one of them"));
    }
    let is_key = |name: &str| name.chars().all(names::is_secret_key_character);
    if let Some(Provider::Secret(_)) = &rule.into
        && !variable.get("name").str().is_some_and(is_key)
    {
        return Err(obstacle(
            Id::EnvKeyConflict,
            "its name cannot be a Secret's key",
            "list it under `except`",
        ));
    }
    let why = "its value is not text, which the API server rejects";
    let not_text = obstacle(Id::EnvNotText, why, "put it in quotes");
    let why = "its value holds a $(REFERENCE), which is not expanded in a Secret";
    let advice = "lift the variables that it refers to, and list this one under `except`";
    let reference = obstacle(Id::EnvReference, why, advice);
    literal::as_seen(variable.get("value").str().ok_or(not_text)?).ok_or(reference)
}
