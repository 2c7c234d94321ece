//! A Flux HelmRelease: its chart, its values and its post-renderers.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::kustomization::data_of;
use super::programs::{self, ChartAt};
use super::resource::Resource;
use super::{Deployment, Gate, Judged};
use crate::changeset::{Applier, Helm, HelmVerb, Method, Tool};
use crate::hosts::{self, scratch_folder};
use crate::manifest::{Field, Identity, Kind, PointerBuf};
use crate::yaml;

/// Helm's limit for a release's name.
const MAX_NAME_BYTES: usize = 53;

pub fn judge(gate: &Gate, resource: &Resource) -> Result<Judged> {
    let spec = resource.spec();
    if spec.get("kubeConfig").is_set() {
        return Ok(Judged::not_checked(resource, "it deploys to another cluster"));
    }
    let live = gate.live(resource)?;
    let namespace = spec
        .get("targetNamespace")
        .str()
        .or(resource.identity.namespace.as_deref())
        .context("it names no namespace; pass -n NAMESPACE")?;
    if resource.is_deleted {
        let is_uninstalled = spec.value["suspend"] != true;
        return if is_uninstalled {
            gate.apply(resource, &Deployment::of_nothing(Some(namespace), applier(resource)), "")
        } else {
            Ok(Judged::saying(resource, Vec::new()))
        };
    }
    let (chart, mut secret_values) = (chart(gate, resource)?, Vec::new());
    let values = values(gate, resource, &mut secret_values)?;
    // A dry run on the server lets the chart's `lookup` see the cluster, as it does under Flux.
    let mut flags = vec![
        format!("--name-template={}", release_name(resource)),
        format!("--namespace={namespace}"),
        "--dry-run=server".into(),
        "--skip-tests".into(),
    ];
    flags.extend(cluster_flags(gate));
    let capabilities = gate.capabilities()?;
    flags.extend([
        format!("--kube-version={}", capabilities.version),
        format!("--api-versions={}", capabilities.apis.join(",")),
    ]);
    let installed = Field::root(&live).at("status.history").items().next();
    flags.push(if live.is_null() { "--include-crds" } else { "--is-upgrade" }.into());
    let (text, post_renderers, for_render) =
        (yaml::block(&values), spec.value["postRenderers"].clone(), chart.clone());
    let render = move || {
        post_rendered(programs::helm_template(&for_render, &flags, &text)?, &post_renderers)
    };
    let mut deployment = Deployment {
        may_generate: true,
        secret_values,
        ..Deployment::new(Some(namespace), applier(resource), std::rc::Rc::new(render))
    };
    let old = Resource::deleted(live.clone()).filter(|old| place_of(old) != place_of(resource));
    let manifests = (deployment.render)()?;
    if old.is_some() {
        deployment.findings.push(resource.not_checked("its release gets another name or namespace, so Flux uninstalls the old release first; unclobber treats objects that are in both releases as updates"));
    }
    let mut judged = gate.apply(resource, &deployment, &manifests)?;
    if !judged.section.diff.objects.is_empty()
        && installed
            .is_some_and(|last| is_up_to_date(gate, resource, &live, &last, &chart, &values))
    {
        return Ok(Judged::saying(resource, Vec::new()));
    }
    judged.children.extend(old);
    Ok(judged)
}

/// The name, the namespace and the storage namespace of its release.
fn place_of(resource: &Resource) -> [Option<String>; 3] {
    let namespace = |key| resource.spec().get(key).text().or(resource.identity.namespace.clone());
    [Some(release_name(resource)), namespace("targetNamespace"), namespace("storageNamespace")]
}

fn release_name(resource: &Resource) -> String {
    let (spec, own) = (resource.spec(), &resource.identity.name);
    let default = spec
        .get("targetNamespace")
        .str()
        .map_or(own.clone(), |namespace| format!("{namespace}-{own}"));
    let name = spec.get("releaseName").text().unwrap_or(default);
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    format!(
        "{}-{}",
        &name[..name.floor_char_boundary(40)],
        &hex::encode(Sha256::digest(&name))[..12]
    )
}

fn applier(resource: &Resource) -> Applier {
    let upgrade = &resource.spec().value["upgrade"];
    let [_, _, storage_namespace] = place_of(resource);
    let helm = Helm {
        release: release_name(resource),
        verb: if resource.is_deleted { HelmVerb::Uninstall } else { HelmVerb::Upgrade },
        takes_ownership: upgrade["disableTakeOwnership"] != true,
        skips_hooks: upgrade["disableHooks"] == true,
        storage_namespace,
        ..Helm::default()
    };
    let method = (upgrade["force"] == true).then_some(Method::Replace);
    Applier {
        field_manager: "helm-controller".into(),
        force_conflicts: true,
        adds_marks: true,
        ..Applier::new(Tool::Helm(helm), method)
    }
}

fn cluster_flags(gate: &Gate) -> Vec<String> {
    let context = gate.connection.context.iter().map(|name| format!("--kube-context={name}"));
    context
        .chain(
            gate.connection
                .kubeconfig
                .iter()
                .map(|file| format!("--kubeconfig={}", file.display())),
        )
        .collect()
}

fn chart(gate: &Gate, resource: &Resource) -> Result<ChartAt> {
    let template = resource.spec().at("chart.spec");
    let reference =
        if template.is_set() { template.get("sourceRef") } else { resource.spec().get("chartRef") };
    let text = |map: &Field<'_>, key| map.get(key).text().unwrap_or_default();
    let (kind, source, name) =
        (text(&reference, "kind"), text(&reference, "name"), text(&template, "chart"));
    if matches!(&*kind, "GitRepository" | "Bucket") {
        return gate.checkouts.place(&source, &name).map(ChartAt::Folder);
    }
    if let Some(place) = gate.checkouts.chart(&source, &name) {
        return Ok(ChartAt::Folder(place));
    }
    let namespace = reference.get("namespace").str().or(resource.identity.namespace.as_deref());
    let identity = Identity::new(Kind::new("source.toolkit.fluxcd.io", &kind), namespace, &source);
    let repository = resource.setting(gate, &identity)?.unwrap_or_default();
    let repository = Field::root(&repository).get("spec");
    let url = repository.get("url").text().with_context(|| format!("{identity} is in neither the change nor the cluster, or has no URL; pass --source {source}=FOLDER"))?;
    let version = [template.get("version"), repository.at("ref.semver"), repository.at("ref.tag")]
        .iter()
        .find_map(Field::text);
    Ok(ChartAt::Repository { url, name, version: version.unwrap_or("*".into()) })
}

/// The chart's extra files, then each of `valuesFrom`, then `values`. A `targetPath` wins over all.
fn values(gate: &Gate, resource: &Resource, secret_values: &mut Vec<String>) -> Result<Value> {
    let (mut values, mut targeted, spec) = (json!({}), Vec::new(), resource.spec());
    for file in spec.at("chart.spec.valuesFiles").items().filter_map(|file| file.str()) {
        let source = spec.at("chart.spec.sourceRef.name").str().unwrap_or_default();
        let place =
            gate.checkouts.chart(source, spec.at("chart.spec.chart").str().unwrap_or_default());
        let file = place.map_or_else(|| gate.checkouts.place(source, "."), Ok)?.file(file)?;
        lay_over(&mut values, programs::read_yaml(&file)?);
    }
    for reference in spec.get("valuesFrom").items() {
        let key = reference.get("valuesKey").str().unwrap_or("values.yaml");
        let Some(text) = data_of(gate, resource, &reference, secret_values)?.remove(key) else {
            anyhow::ensure!(
                reference.value["optional"] == true,
                "{} has no key {key}",
                reference.get("name").str().unwrap_or_default()
            );
            continue;
        };
        if let Some(path) = reference.get("targetPath").str() {
            targeted.push((PointerBuf::from_tokens(path.split('.')), text));
            continue;
        }
        let layer = programs::parse_yaml(&text)
            .with_context(|| format!("the values under the key {key}"))?;
        if reference.value["kind"] == "Secret" {
            for text in Field::root(&layer).descendants().filter_map(|field| field.text()) {
                gate.secrets().add(&text);
                secret_values.push(text);
            }
        }
        gate.secrets().learn_settings(&layer);
        lay_over(&mut values, layer);
    }
    lay_over(&mut values, spec.value.get("values").cloned().unwrap_or(json!({})));
    for (path, text) in targeted {
        let typed = serde_json::from_str::<Value>(&text)
            .ok()
            .filter(|value| value.is_boolean() || value.is_i64());
        path.assign(&mut values, typed.unwrap_or(text.into()))
            .context("a `targetPath` leads through a value that is not a map")?;
    }
    Ok(values)
}

/// As Helm merges values. A null stays, since it removes the chart's default.
fn lay_over(values: &mut Value, layer: Value) {
    match (values, layer) {
        (Value::Object(base), Value::Object(layer)) => layer
            .into_iter()
            .for_each(|(key, value)| lay_over(base.entry(key).or_insert(Value::Null), value)),
        (values, layer) => *values = layer,
    }
}

fn post_rendered(manifests: String, post_renderers: &Value) -> Result<String> {
    Field::root(post_renderers).items().try_fold(manifests, |manifests, post_renderer| {
        let (scratch, mut kustomization) = (scratch_folder()?, json!({"resources": ["all.yaml"]}));
        for list in ["patches", "images"] {
            programs::extend_list(
                &mut kustomization,
                list,
                post_renderer.get("kustomize").get(list).as_slice(),
                None,
            );
        }
        fs::write(scratch.path().join("all.yaml"), manifests)?;
        fs::write(scratch.path().join("kustomization.yaml"), yaml::block(&kustomization))?;
        programs::kustomize_build(scratch.path(), &[])
    })
}

/// Flux upgrades only when the chart's version, the values or the post-renderers change. Until
/// then it does not matter that each render has new random values.
fn is_up_to_date(
    gate: &Gate,
    resource: &Resource,
    live: &Value,
    last: &Field,
    chart: &ChartAt,
    values: &Value,
) -> bool {
    let ask = |arguments: Vec<String>| {
        programs::parse_yaml(
            &programs::output_of(hosts::helm::Helm::find().command().args(arguments), "").ok()?,
        )
        .ok()
    };
    let [name, _, storage] = place_of(resource).map(Option::unwrap_or_default);
    let stored_values = || {
        ask([
            vec![
                "get".into(),
                "values".into(),
                name,
                format!("--namespace={storage}"),
                "--output=yaml".into(),
            ],
            cluster_flags(gate),
        ]
        .concat())
    };
    let version = || {
        ask([vec!["show".into(), "chart".into()], chart.arguments()].concat())
            .map(|chart| chart["version"].clone())
    };
    let spec = resource.spec().value;
    last.value["status"] == "deployed"
        && spec["postRenderers"] == live["spec"]["postRenderers"]
        && spec["driftDetection"]["mode"] != "enabled"
        && place_of(resource)
            == Resource::deleted(live.clone()).as_ref().map(place_of).unwrap_or_default()
        && version().as_ref() == Some(&last.value["chartVersion"])
        && stored_values().as_ref() == Some(values)
}
