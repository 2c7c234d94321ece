//! Variables in a custom resource that the rule matches, at a place where it cannot lift them.

use anyhow::Result;

use super::{EnvPass, severity_of_staying, variables};
use crate::catalog::{Catalog, Pod};
use crate::config::{EnvRule, covering};
use crate::findings::{Finding, Id, Severity};
use crate::manifest::{Field, Object};

impl EnvPass<'_> {
    pub(super) fn report_unreached(
        &mut self,
        resource: &Object,
        pods: &[Pod],
        catalog: &Catalog,
    ) -> Result<()> {
        let (root, kind) = (resource.root(), resource.identity.kind());
        if !kind.is_custom() {
            return Ok(());
        }
        let of_pods = pods.iter().flat_map(|pod| &pod.containers).map(|it| it.env.clone());
        let of_a_file = catalog.env_file(kind).into_iter().flat_map(|row| row.env.fields(&root));
        let reached: Vec<_> = of_pods.chain(of_a_file).map(|env| env.pointer).collect();
        let lists = root.get("spec").descendants().filter(holds_variables);
        for list in lists.filter(|list| !reached.contains(&list.pointer)) {
            let in_a_list =
                variables(&list).into_iter().map(|(name, item)| (name, item.get("value")));
            for (name, value) in in_a_list.chain(list.entries()) {
                if severity_of_staying(name, &value) != Severity::Error {
                    continue;
                }
                let lifts = |rule: &&EnvRule| rule.lifts(name);
                let rules = covering(self.rules.iter().filter(lifts), resource)?;
                rules.iter().for_each(|&rule| self.matches.matched(rule));
                let Some(rule) = rules.last() else { continue };
                let message = format!(
                    "{name} would stay in plain text, since unclobber does not know whether a Secret can take its place here"
                );
                let finding = Finding::error(Id::UnreachedEnv, message)
                    .advise("if the operator passes this list to its pods unchanged, name it under `pods` in a row of `operators`")
                    .advise("or refer to a Secret in the chart's values; to leave it, use `except` or `exclude`");
                self.outcome.findings.push(finding.at(resource, &value).by(rule.origin));
            }
        }
        Ok(())
    }
}

fn holds_variables(field: &Field) -> bool {
    let is_a_collection = field.value.is_array() || field.value.is_object();
    let endings = ["env", "envs", "envvars", "environment", "environmentvariables"];
    is_a_collection && {
        let key = field.key().to_lowercase().replace('_', "");
        endings.iter().any(|ending| key.ends_with(ending))
    }
}
