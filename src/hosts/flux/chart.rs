//! Renders the chart of a HelmRelease, unless Flux would leave the release alone.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::release::{ChartOrigin, ReleaseRecipe, Suffix};
use super::release_spec::{CrdPolicy, HelmRelease, PostRenderStrategy};
use super::settings;
use crate::changeset::Query;
use crate::hosts::gitops::cluster::GateCluster;
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::failure::not_understood;
use crate::hosts::gitops::fields;
use crate::hosts::gitops::output::{AppOutput, ChartFacts, objects_in, text_of};
use crate::hosts::render::{lay_over, read_yaml};
use crate::input::Folder;
use crate::manifest::{Field, Identity, Kind};
use crate::sources::HelmRecord;
use crate::support::process::{self, Failed, Printed};
use crate::yaml;

const FORCE_AT: &str = "reconcile.fluxcd.io/forceAt";
const MAX_BYTES_OF_A_CHART: u64 = 100 << 20;

/// What the cluster has of a release.
#[derive(Default)]
struct Current {
    /// The live HelmRelease, or null.
    record: Value,
    stored: Option<HelmRecord>,
}

pub fn render(gate: &Gate, recipe: &ReleaseRecipe) -> Result<AppOutput> {
    let release: HelmRelease = fields::read(&recipe.resource)?.spec;
    let (target, copy) = (release.target(&recipe.identity), gate.workspace.folder()?);
    let mut current = Current::default();
    if let Some(cluster) = &gate.cluster {
        let query = Query::Objects { identity: recipe.identity.clone(), version: "v2".into() };
        current = Current {
            record: cluster.get(&query)?.unwrap_or_default(),
            stored: cluster.release(&target.name, &target.storage)?,
        };
    }
    let (chart, defaults) = prepare(gate, recipe, copy.path())?;
    let mut metadata = read_yaml(&chart.resolve(Path::new("Chart.yaml"))?)?;
    let stored = current.stored.as_ref();
    let kept = if release.upgrade.preserve_values { stored } else { None };
    let mut values =
        kept.map(|stored| stored.config.clone()).filter(Value::is_object).unwrap_or(json!({}));
    lay_over(&mut values, recipe.values.clone());
    let mut facts = ChartFacts {
        name: Field::root(&metadata).get("name").text().unwrap_or_default(),
        uses_lookup: false,
        is_up_to_date: is_up_to_date(
            gate,
            recipe,
            &current,
            &metadata,
            &values,
            defaults.as_ref(),
        )?,
        was_applied_server_side: stored.is_none_or(|stored| stored.apply_method == "ssa"),
        is_installed: stored.is_some(),
    };
    if let Some(stored) = stored
        && facts.is_up_to_date
    {
        return Ok(AppOutput {
            chart: Some(facts),
            ..AppOutput::new(stored.manifest.clone(), Some(&target.namespace))?
        });
    }
    if let Some(defaults) = kept.map(HelmRecord::defaults).or(defaults.as_ref()) {
        replace(&chart, "values.yaml", defaults)?;
    }
    // We cannot know the next suffix. With the last one, a label that holds the version shows no change.
    if let Some(last) = current.record["status"]["history"][0]["chartVersion"].as_str()
        && last.split_once('+').is_some_and(|(plain, _)| metadata["version"] == plain)
    {
        metadata["version"] = last.into();
        replace(&chart, "Chart.yaml", &metadata)?;
    }
    gate.workspace.add_dependencies(&chart)?;
    facts.uses_lookup = uses_lookup(chart.path())?;
    let template = Templating {
        gate,
        release: &release,
        recipe,
        chart: chart.path(),
        values: yaml::block(&values),
        is_installed: facts.is_installed,
    };
    let text = match &gate.cluster {
        Some(cluster) if facts.uses_lookup => template.with_lookups(cluster)?,
        _ => template.run(gate.workspace.helm())?.text()?,
    };
    Ok(AppOutput {
        chart: Some(facts),
        ..AppOutput::new(post_rendered(gate, &release, text)?, Some(&target.namespace))?
    })
}

/// Writes the chart into `root`. Gives its folder, and the defaults that replace its own.
fn prepare(gate: &Gate, recipe: &ReleaseRecipe, root: &Path) -> Result<(Folder, Option<Value>)> {
    let (folder, values_from) = match &recipe.chart.origin {
        ChartOrigin::Files { files, folder, values_from } => {
            files.write_to(root).map(|()| (&**folder, &**values_from))?
        }
        ChartOrigin::Remote(chart) => gate.workspace.unpack(chart, root).map(|()| ("", ""))?,
    };
    ensure!(
        root.join(folder).is_dir(),
        not_understood("unclobber cannot read a chart that is an archive; commit its folder")
    );
    let (start, mut defaults) = (Folder::confined(&root.join(values_from), root), None);
    for name in &recipe.chart.values_files {
        match start.resolve(Path::new(name)) {
            Ok(file) => lay_over(defaults.get_or_insert(json!({})), read_yaml(&file)?),
            Err(_) if recipe.chart.may_lack_values_files => {}
            Err(error) => return Err(error.context("its `valuesFiles`")),
        }
    }
    Ok((Folder::confined(&root.join(folder), root), defaults))
}

fn replace(chart: &Folder, name: &str, content: &Value) -> Result<()> {
    Ok(fs::write(chart.path().join(name), yaml::block(content))?)
}

/// Flux renders only when the chart's name or version, the values, the post-renderers or the common
/// metadata change. It corrects drift from the stored manifest.
fn is_up_to_date(
    gate: &Gate,
    recipe: &ReleaseRecipe,
    current: &Current,
    metadata: &Value,
    values: &Value,
    defaults: Option<&Value>,
) -> Result<bool> {
    let (Some(cluster), Some(stored)) = (&gate.cluster, &current.stored) else { return Ok(false) };
    let (record, spec) = (&current.record, &recipe.resource["spec"]);
    let (status, last) = (&record["status"], &record["status"]["history"][0]);
    let has_the_same_source = match &recipe.chart.suffix {
        Suffix::None => true,
        Suffix::Revision => false,
        Suffix::Digest(source, wanted) => {
            let live = cluster
                .get(&Query::Objects { identity: source.clone(), version: "v1".into() })?
                .unwrap_or_default();
            json!([live["spec"]["url"], live["spec"]["ref"]]) == *wanted
        }
    };
    let without_suffix =
        |version: &Value| version.as_str().and_then(|it| it.split('+').next()).map(String::from);
    let is_unchanged = |pointer: &str| spec.pointer(pointer) == record["spec"].pointer(pointer);
    let has_seen_its_spec = record["spec"]["suspend"] != true
        && (status["observedGeneration"].is_null()
            || status["observedGeneration"] == record["metadata"]["generation"]);
    let forced_at = &recipe.resource["metadata"]["annotations"][FORCE_AT];
    let is_stored = |field: Field| {
        field.children().next().is_some()
            || field.pointer.resolve(stored.defaults()).is_ok_and(|it| it == field.value)
    };
    Ok(last["status"] == "deployed"
        && last["chartName"] == metadata["name"]
        && without_suffix(&last["chartVersion"]) == without_suffix(&metadata["version"])
        && has_the_same_source
        && has_seen_its_spec
        && (forced_at.is_null() || *forced_at == status["lastHandledForceAt"])
        && ["/postRenderers", "/commonMetadata", "/chartRef/name", "/chart/spec/valuesFiles"]
            .into_iter()
            .all(is_unchanged)
        && defaults.is_none_or(|defaults| Field::root(defaults).descendants().all(is_stored))
        && (stored.config == *values || stored.config.is_null() && *values == json!({})))
}

fn uses_lookup(chart: &Path) -> Result<bool> {
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[\s({|]lookup\s+["$.(]"#).expect("it is valid"));
    for entry in WalkDir::new(chart)
        .follow_links(true)
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file())
    {
        let mut bytes = fs::read(entry.path())?;
        if entry.path().extension().is_some_and(|ending| ending == "tgz") {
            let packed = std::mem::take(&mut bytes);
            flate2::read::GzDecoder::new(&*packed)
                .take(MAX_BYTES_OF_A_CHART)
                .read_to_end(&mut bytes)?;
        }
        if memchr::memmem::find(&bytes, b"lookup").is_some()
            && CALL.is_match(&String::from_utf8_lossy(&bytes))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Templating<'a> {
    gate: &'a Gate,
    release: &'a HelmRelease,
    recipe: &'a ReleaseRecipe,
    chart: &'a Path,
    values: String,
    is_installed: bool,
}

impl Templating<'_> {
    fn run(&self, mut helm: Command) -> Result<Printed> {
        let (release, capabilities) = (self.release, self.gate.capabilities()?);
        let target = release.target(&self.recipe.identity);
        helm.args(["template", "--skip-tests", "--values=-", &target.name]).arg(self.chart);
        helm.arg(format!("--namespace={}", target.namespace));
        helm.args(
            (!capabilities.version.is_empty())
                .then(|| format!("--kube-version={}", capabilities.version)),
        );
        helm.arg(format!("--api-versions={}", capabilities.apis.join(",")));
        helm.args(self.is_installed.then_some("--is-upgrade"));
        // With no cluster we cannot tell an install from an upgrade, so either may bring the CRDs.
        let may_upgrade = self.is_installed || self.gate.cluster.is_none();
        let has_crds = release.crd_policy(self.is_installed) != CrdPolicy::Skip
            || may_upgrade && release.crd_policy(true) != CrdPolicy::Skip;
        helm.args(has_crds.then_some("--include-crds"));
        let skips_the_schema = if self.is_installed {
            release.upgrade.disable_schema_validation
        } else {
            release.install.disable_schema_validation
        };
        helm.args(skips_the_schema.then_some("--skip-schema-validation"));
        process::run(&mut helm, &self.values)
    }

    /// A dry run on the server lets `lookup` see the cluster, as it does under Flux.
    fn with_lookups(&self, cluster: &GateCluster) -> Result<String> {
        let (mut helm, connection) = (self.gate.workspace.helm_as_the_user(), &cluster.connection);
        helm.args(connection.context.iter().map(|name| format!("--kube-context={name}")));
        helm.args(
            connection.kubeconfig.iter().map(|file| format!("--kubeconfig={}", file.display())),
        );
        // At this level Helm logs the URL of each request, so we learn which Secrets the chart has read.
        helm.args(["-v=6", "--dry-run=server", "--take-ownership", "--disable-openapi-validation"]);
        let mut result = self.run(helm);
        let log = match &mut result {
            Ok(printed) => &mut printed.stderr,
            Err(error) => match error.downcast_mut::<Failed>() {
                Some(failed) => &mut failed.stderr,
                None => return result?.text(),
            },
        };
        let has_requests = self.learn_secrets_in(cluster, log)?;
        *log = log[log.find("Error:").unwrap_or(log.len())..].into();
        // Another app of the change may bring the CRD. The dry run of each object tells.
        if log.contains("resource mapping not found") {
            return self.run(self.gate.workspace.helm())?.text();
        }
        let text = result?.text()?;
        if !has_requests {
            bail!(not_understood(
                "this Helm does not log its requests, so the Secrets that the chart looks up cannot be masked"
            ));
        }
        Ok(text)
    }

    /// Whether `log` has any request at all.
    fn learn_secrets_in(&self, cluster: &GateCluster, log: &str) -> Result<bool> {
        static READ: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"/api/v1(?:/namespaces/([^/\s"]+))?/secrets(?:/([^/\s"?]+))?"#)
                .expect("it is valid")
        });
        for line in log.lines().filter(|line| line.contains("200 OK")) {
            let Some(found) = READ.captures(line) else { continue };
            let namespace = found.get(1).map(|it| it.as_str());
            let secrets = match found.get(2) {
                Some(name) => {
                    let identity = Identity::new(Kind::SECRET, namespace, name.as_str());
                    Vec::from_iter(cluster.get(&Query::Objects { identity, version: "v1".into() })?)
                }
                None => cluster.list(Kind::SECRET, "v1", namespace, "")?.to_vec(),
            };
            for secret in secrets {
                settings::data_in(self.gate, secret).context("a Secret that the chart looks up")?;
            }
        }
        Ok(log.contains("200 OK"))
    }
}

fn post_rendered(gate: &Gate, release: &HelmRelease, text: String) -> Result<String> {
    if release.post_renderers.is_empty() && release.common_metadata == Default::default() {
        return Ok(text);
    }
    let (mut passed, mut hooks, mut crds) = (Vec::new(), Vec::new(), Vec::new());
    for object in objects_in(text, None)?.iter() {
        let list = match release.post_render_strategy {
            _ if object.is_in_chart_crds => &mut crds,
            PostRenderStrategy::NoHooks if object.is_hook() => &mut hooks,
            _ => &mut passed,
        };
        list.push(object.value().clone());
    }
    for post_renderer in &release.post_renderers {
        if !passed.is_empty() {
            passed = post_renderer.run(gate, &passed)?;
        }
    }
    passed.iter_mut().for_each(|object| release.common_metadata.add_to(object));
    let crds =
        crds.iter().map(|crd| format!("---\n# Source: chart/crds/all.yaml\n{}", yaml::block(crd)));
    Ok(text_of(passed.iter().chain(&hooks)) + &crds.collect::<String>())
}
