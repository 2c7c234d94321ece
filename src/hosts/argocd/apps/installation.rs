//! How Argo CD itself is set up. Where that cannot be read, we assume what deletes the most.

use serde_json::Value;

use crate::changeset::Query;
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::resource::Resource;
use crate::hosts::gitops::scope::AppScope;
use crate::manifest::Kind;

const USUAL_NAMESPACE: &str = "argocd";
const HELM: &str = "--enable-helm";
const NO_RESTRICTIONS: &str = "--load-restrictor=LoadRestrictionsNone";

/// The options of `kustomize build` that change a build. Those that run programs are never passed on.
pub fn build_options(scope: &AppScope) -> Vec<String> {
    let gate = scope.gate;
    let declared = scope.resource.identity().neighbour(Kind::CONFIG_MAP, "argocd-cm");
    let settings = scope.declared.get(&declared).cloned();
    let settings = settings.or_else(|| config_map(gate, scope.resource, "argocd-cm"));
    // A build that needs an option is one that Argo CD makes with it, or not at all.
    let Some(settings) = settings else { return all_build_options() };
    let options = settings["data"]["kustomize.buildOptions"].as_str().unwrap_or_default();
    let known = [(HELM, HELM), ("LoadRestrictionsNone", NO_RESTRICTIONS)];
    known
        .into_iter()
        .filter(|(sign, _)| options.contains(sign))
        .map(|(_, flag)| flag.into())
        .collect()
}

pub fn all_build_options() -> Vec<String> {
    vec![HELM.into(), NO_RESTRICTIONS.into()]
}

/// Whether it reads `Prune=false` and `Delete=false` from an app, which is new in 3.4.
pub fn reads_deletion_options(gate: &Gate, app: &Resource) -> bool {
    let settings = config_map(gate, app, "argocd-cm").unwrap_or_default();
    let version = settings["metadata"]["labels"]["app.kubernetes.io/version"].as_str();
    let numbers = version.unwrap_or_default().trim_start_matches('v').split('.');
    Vec::from_iter(numbers.map_while(|number| number.parse::<u32>().ok())) >= vec![3, 4]
}

/// Whether a set's `applicationsSync` counts. A policy of the controller overrules it.
pub fn obeys_the_policy_of(gate: &Gate, set: &Resource) -> bool {
    config_map(gate, set, "argocd-cmd-params-cm").is_some_and(|settings| {
        let text = |key: &str| {
            settings["data"][format!("applicationsetcontroller.{key}")].as_str().unwrap_or_default()
        };
        match text("enable.policy.override") {
            "" => text("policy").is_empty(),
            switch => switch == "true",
        }
    })
}

fn config_map(gate: &Gate, app: &Resource, name: &str) -> Option<Value> {
    let (cluster, beside) =
        (gate.cluster.as_ref()?, app.identity().neighbour(Kind::CONFIG_MAP, name));
    let usual = crate::manifest::Identity::new(Kind::CONFIG_MAP, Some(USUAL_NAMESPACE), name);
    [beside, usual].into_iter().find_map(|identity| {
        cluster.get(&Query::Objects { identity, version: "v1".into() }).ok()?
    })
}
