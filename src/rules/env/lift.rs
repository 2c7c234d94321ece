//! Moves a workload's literal values into a Secret of its own.

use anyhow::Result;
use indexmap::IndexMap;
use json_patch::PatchOperation;
use serde_json::json;

use super::draft::Draft;
use super::{EnvPass, is_duplicated, literal, variables};
use crate::catalog::{Container, Pod};
use crate::config::{EnvRule, covering};
use crate::manifest::{Edit, Field, Finding, Id, Object, Objects, Origin, patch};

/// What one rule lifts from one workload.
#[derive(Default)]
struct Lifted<'a> {
    names: Vec<&'a str>,
    operations: Vec<PatchOperation>,
}

impl EnvPass<'_> {
    pub(super) fn lift_into_secret(
        &mut self,
        workload: &Object,
        pods: &[Pod],
        objects: &Objects,
    ) -> Result<()> {
        let name = Draft::name_for(workload);
        let existing = self.secrets.beside(workload, &name).map(|id| &objects[id]);
        let mut draft = Draft::new(workload, name, existing);
        let mut lifted: IndexMap<Origin, Lifted> = IndexMap::new();
        for (pod, container) in
            pods.iter().flat_map(|pod| pod.containers.iter().map(move |container| (pod, container)))
        {
            let variables = variables(&container.env);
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
                if !is_set_anew && !is_literal {
                    continue;
                }
                match liftable(workload, pod, &rules, variable, is_duplicated(name, &variables)) {
                    Ok(value) => {
                        let lifted = lifted.entry(rule.origin).or_default();
                        lifted.names.push(name);
                        let operations = refer(&mut draft, container, name, variable, value);
                        lifted.operations.extend(operations);
                    }
                    Err(Obstacle { id, why, advice }) => {
                        let message =
                            format!("{name} stays in container {}, since {why}", container.name);
                        let finding = Finding::warning(id, message)
                            .at(workload, variable)
                            .by(rule.origin)
                            .advise(advice);
                        self.outcome.findings.push(finding);
                    }
                }
            }
        }
        let Some((&origin, _)) = lifted.last() else { return Ok(()) };
        let rival = self.made.insert(&draft.name, workload).map(|id| &objects[id].identity);
        self.outcome.findings.extend(draft.problem(rival).map(|finding| finding.by(origin)));
        for (origin, Lifted { names, operations }) in lifted {
            let reason = format!("lifts {} into Secret {}", names.join(", "), draft.name);
            self.outcome.add(Id::LiftedEnv, origin, reason, Edit::patch(workload, operations));
        }
        let reason = format!("holds the values lifted from {}", workload.identity);
        self.outcome.add(Id::LiftedEnv, origin, reason, draft.finish());
        Ok(())
    }
}

struct Obstacle {
    id: Id,
    why: &'static str,
    advice: &'static str,
}

/// The value that the container sees, if a Secret can give it the same.
fn liftable(
    workload: &Object,
    pod: &Pod,
    rules: &[&EnvRule],
    variable: &Field,
    is_duplicated: bool,
) -> Result<String, Obstacle> {
    let includes_jobs = rules.iter().any(|rule| rule.include_jobs);
    let obstacle = |id, why, advice| Obstacle { id, why, advice };
    let include =
        "set `includeJobs: true` on the rule if it is made anew each time, or `exclude` it";
    if !includes_jobs && workload.is_hook() {
        let why = "a hook can run before ordinary Secrets exist";
        return Err(obstacle(Id::EnvInJob, why, include));
    }
    if !includes_jobs && pod.runs_once {
        return Err(obstacle(Id::EnvInJob, "an existing Job or Pod rejects the change", include));
    }
    if is_duplicated {
        let why = "the list has that name twice, and an apply could reorder the two";
        return Err(obstacle(Id::EnvDuplicate, why, "remove one of them"));
    }
    let why = "its value is not text, which the API server rejects";
    let not_text = obstacle(Id::EnvNotText, why, "put it in quotes");
    let why = "its value holds a $(REFERENCE), which is not expanded in a Secret";
    let advice = "lift the variables that it refers to, and list this one under `except`";
    let reference = obstacle(Id::EnvReference, why, advice);
    literal::as_seen(variable.get("value").str().ok_or(not_text)?).ok_or(reference)
}

fn refer(
    draft: &mut Draft,
    container: &Container,
    name: &str,
    variable: &Field,
    value: String,
) -> [PatchOperation; 2] {
    let key =
        draft.key_of(variable).map_or_else(|| draft.new_key(container, name, &value), String::from);
    draft.store(key.clone(), value);
    let source = json!({"secretKeyRef": {"name": draft.name, "key": key}});
    [patch::remove(&variable.get("value")), patch::set(&variable.get("valueFrom"), source)]
}
