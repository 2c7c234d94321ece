//! Builds a Kustomization with `flux build`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex_lite::Regex;
use serde_json::{Value, json};

use super::kustomization::{Kustomization, Substitution};
use super::settings;
use crate::catalog::{data_keys, data_value};
use crate::findings::{Finding, Id};
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::files::{FileTree, Inputs};
use crate::hosts::gitops::output::{AppOutput, objects_in, text_of};
use crate::hosts::gitops::scope::AppScope;
use crate::manifest::{Field, Identity, Kind, Object};
use crate::support::process::{self, Failed};

/// `flux build` puts this in the place of each value that SOPS has encrypted.
const SOPS_MASK: &str = "**SOPS**";
/// From this version on, a variable with no value and no default stops the build.
const STRICT_FROM: [u32; 2] = [2, 9];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BuildRecipe {
    identity: Identity,
    files: FileTree,
    folder: String,
    /// As `flux build` needs it, with the values of all variables.
    spec: Value,
}

impl BuildRecipe {
    pub fn new(scope: &AppScope) -> Result<Self> {
        let (resource, identity) = (scope.resource, scope.resource.identity());
        let own: Kustomization = scope.read(&resource.value)?;
        let source = own.source_ref.as_ref().context("it has no `sourceRef`")?;
        let whole = source.files(scope, identity)?;
        let (folder, mut inputs) = (whole.folder(&own.path)?, Inputs::of(&whole));
        let kustomization = whole.kustomization_in(&folder);
        match kustomization {
            Some(_) => inputs.kustomization(&folder)?,
            None => inputs.folder(&folder)?,
        }
        inputs.references(&folder, "", &json!(own.components))?;
        let files = scope.use_files(inputs);
        let in_the_file =
            kustomization.map(|file| whole.yaml(&file)).transpose()?.unwrap_or_default();
        let spec = json!({
            "interval": "1h",
            "sourceRef": {"kind": "GitRepository", "name": source.name},
            "targetNamespace": own.target_namespace,
            "namePrefix": own.name_prefix,
            "nameSuffix": own.name_suffix,
            "patches": own.patches,
            "components": own.components,
            "ignoreMissingComponents": own.ignore_missing_components,
            "commonMetadata": own.common_metadata,
            "images": Vec::from_iter(own.images.iter().map(|image| image.over(&in_the_file["images"]))),
            "postBuild": {"substitute": variables(scope, &own, &files)?},
        });
        scope.use_text(&spec["patches"]);
        Ok(Self { identity: identity.clone(), files, folder, spec })
    }

    pub fn render(&self, gate: &Gate) -> Result<AppOutput> {
        let mut findings = Vec::new();
        let built = self.build(gate, &["--strict-substitute"]).or_else(|error| {
            let unset = error.downcast_ref::<Failed>().and_then(|flux| flux.stderr.split_once("variable not set (strict mode): "));
            if is_strict(gate) { return Err(error); }
            let Some((_, name)) = unset else { return Err(error) };
            let message = format!("the variable {name} has no value, so it becomes empty; from Flux 2.9 on, the build fails");
            findings.push(Finding::warning(Id::BrokenApp, message).about(&self.identity).advise("give it a value or a default, or write `$$` for a `$`"));
            self.build(gate, &[])
        })?;
        let mut values = Vec::new();
        for object in objects_in(built, None)?.iter() {
            let mut value = object.value().clone();
            if is_encrypted(object) {
                value["sops"] = json!({});
                let message = "SOPS has encrypted it, so a change of its values is not checked";
                findings.push(Finding::note(Id::NotChecked, message).about(&object.identity));
            }
            values.push(value);
        }
        let namespace = self.spec["targetNamespace"].as_str().filter(|name| !name.is_empty());
        Ok(AppOutput { findings, ..AppOutput::new(text_of(&values), namespace)? })
    }

    fn build(&self, gate: &Gate, flags: &[&str]) -> Result<String> {
        let copy = gate.workspace.folder()?;
        self.files.write_to(copy.path())?;
        let Identity { namespace, name, .. } = &self.identity;
        let namespace = namespace.as_deref().unwrap_or("flux-system");
        let resource = json!({
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
            "kind": "Kustomization",
            "metadata": {"name": name, "namespace": namespace},
            "spec": self.spec,
        });
        let mut flux = gate.workspace.command("flux");
        // The variables can be secret, so they go into no file.
        flux.args(["build", "kustomization", "--dry-run", "--kustomization-file=/dev/stdin"])
            .args(flags);
        flux.arg(format!("--namespace={namespace}"))
            .arg("--path")
            .arg(copy.path().join(&self.folder));
        process::run(flux.args(["--", name]), &resource.to_string())?.text()
    }
}

fn variables(
    scope: &AppScope,
    own: &Kustomization,
    files: &FileTree,
) -> Result<BTreeMap<String, String>> {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{([A-Za-z_]\w*)[}/]").expect("it is valid"));
    let (post_build, mut variables) = (&own.post_build, BTreeMap::new());
    for from in &post_build.substitute_from {
        variables.extend(
            settings::data_of(scope, from.kind, &from.name, from.optional)?.unwrap_or_default(),
        );
    }
    let given = Field::root(&post_build.substitute).entries();
    variables.extend(given.map(|(name, value)| (name.into(), value.text().unwrap_or_default())));
    // An empty text would make many objects invalid, on both sides of the change.
    if scope.lacks_a_setting() {
        for text in files.texts().chain([json!(own.patches).to_string()]) {
            for found in VARIABLE.captures_iter(&text) {
                let stand_in = format!("unknown-{}", found[1].to_lowercase().replace('_', "-"));
                variables.entry(found[1].into()).or_insert(stand_in);
            }
        }
    }
    // `flux build` substitutes only if there is a variable.
    if post_build.substitute_strategy == Substitution::Always || scope.lacks_a_setting() {
        variables.insert("_UNCLOBBER".into(), String::new());
    }
    Ok(variables)
}

fn is_encrypted(object: &Object) -> bool {
    let is_masked = |key| {
        data_value(object, key)
            .is_some_and(|bytes| String::from_utf8_lossy(&bytes).contains(SOPS_MASK))
    };
    object.root().has("sops") || object.is(Kind::SECRET) && data_keys(object).any(is_masked)
}

/// The user's `flux` is taken to have the controller's version.
fn is_strict(gate: &Gate) -> bool {
    *gate.flux_is_strict.get_or_init(|| {
        let printed = process::run(gate.workspace.command("flux").arg("--version"), "");
        let text = printed.and_then(process::Printed::text).unwrap_or_default();
        let numbers = text.trim().rsplit(' ').next().unwrap_or_default().split('.');
        Vec::from_iter(numbers.map_while(|number| number.parse::<u32>().ok()))[..]
            >= STRICT_FROM[..]
    })
}
