//! Finds the chart and the values of a HelmRelease.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::release_spec::{
    HelmChart, HelmRelease, HelmRepository, OciReference, ReconcileStrategy,
};
use super::source::{SourceKind, SourceReference};
use super::values;
use crate::hosts::gitops::failure::not_understood;
use crate::hosts::gitops::files::{FileTree, Inputs, join};
use crate::hosts::gitops::scope::AppScope;
use crate::hosts::render::remote::{ChartVersion, RemoteChart};
use crate::manifest::{Identity, names};
use crate::support::wording::quoted;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ReleaseRecipe {
    pub identity: Identity,
    pub resource: Value,
    pub(super) chart: ReleaseChart,
    pub(super) values: Value,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ReleaseChart {
    pub origin: ChartOrigin,
    /// They take the place of the chart's `values.yaml`.
    pub values_files: Vec<String>,
    pub may_lack_values_files: bool,
    pub suffix: Suffix,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum ChartOrigin {
    /// The names of `values_files` start from `values_from`.
    Files {
        files: FileTree,
        folder: String,
        values_from: String,
    },
    Remote(RemoteChart),
}

/// What Flux adds to the chart's version, after a `+`. It upgrades when that changes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Suffix {
    None,
    /// That of this OCIRepository, which has this `spec`.
    Digest(Identity, Value),
    /// Something that any commit can change.
    Revision,
}

impl ReleaseRecipe {
    pub fn new(scope: &AppScope) -> Result<Self> {
        let (resource, identity) = (scope.resource, scope.resource.identity());
        let release: HelmRelease = scope.read(&resource.value)?;
        let target = release.target(identity);
        ensure!(!target.storage.is_empty(), "it names no namespace; pass -n NAMESPACE");
        // Helm would run anything else as a template.
        ensure!(names::is_subdomain(&target.name), "its `releaseName` is not a valid name");
        if release.upgrade.preserve_values && scope.gate.cluster.is_none() {
            scope.doubt(
                "its `upgrade.preserveValues` takes values from the release; pass --context".into(),
            );
        }
        let chart = match (&release.chart, &release.chart_ref) {
            (Some(template), None) => of_template(scope, &template.spec, identity)?,
            (None, Some(reference)) => of_reference(scope, reference)?,
            _ => bail!("it needs either `chart` or `chartRef`"),
        };
        let values = values::of(scope, &release)?;
        scope.use_text(&values);
        let metadata = json!({"annotations": resource.value["metadata"]["annotations"]});
        let resource = json!({"apiVersion": resource.value["apiVersion"], "kind": "HelmRelease", "metadata": metadata, "spec": resource.value["spec"]});
        Ok(Self { identity: identity.clone(), resource, chart, values })
    }
}

/// `user` is the HelmRelease or the HelmChart that has `spec`.
fn of_template(scope: &AppScope, spec: &HelmChart, user: &Identity) -> Result<ReleaseChart> {
    let source = &spec.source_ref;
    let origin = match (source.kind, mapped(scope, source, user)?) {
        (SourceKind::HelmRepository, Some(files)) => {
            let folder = files.folder(&spec.chart).unwrap_or_default();
            of_files(scope, &files, &folder, &folder, &spec.values_files)
        }
        (SourceKind::HelmRepository, None) => {
            let repository: HelmRepository = scope.read(&defined(scope, source, user)?)?;
            ChartOrigin::Remote(RemoteChart {
                repository: repository.url,
                name: spec.chart.clone(),
                version: ChartVersion::matching(&spec.version),
                uses_plain_http: repository.insecure,
            })
        }
        _ => {
            let files = source.files(scope, user)?;
            of_files(scope, &files, &files.folder(&spec.chart)?, "", &spec.values_files)
        }
    };
    let follows_commits = spec.reconcile_strategy == ReconcileStrategy::Revision
        && source.kind != SourceKind::HelmRepository;
    Ok(ReleaseChart {
        origin,
        values_files: spec.values_files.clone(),
        may_lack_values_files: spec.ignore_missing_values_files,
        suffix: if follows_commits { Suffix::Revision } else { Suffix::None },
    })
}

fn of_reference(scope: &AppScope, reference: &SourceReference) -> Result<ReleaseChart> {
    let user = scope.resource.identity();
    let (origin, suffix) = match reference.kind {
        SourceKind::HelmChart => {
            let spec = scope.read(&defined(scope, reference, user)?)?;
            return of_template(scope, &spec, &reference.identity(user));
        }
        SourceKind::OciRepository => {
            let spec = reference.object(scope, user)?.unwrap_or_default()["spec"].take();
            let origin = match mapped(scope, reference, user)? {
                Some(files) => of_files(scope, &files, "", "", &[]),
                None => {
                    ChartOrigin::Remote(in_registry(scope.read(&defined(scope, reference, user)?)?))
                }
            };
            (origin, Suffix::Digest(reference.identity(user), json!([spec["url"], spec["ref"]])))
        }
        _ => {
            let files = reference.files(scope, user)?;
            let is_a_chart = |folder: &&str| files.has_file(folder, "Chart.yaml");
            let mut folders = [""]
                .into_iter()
                .chain(files.under("").filter_map(|(path, _)| Some(path.split_once('/')?.0)));
            let folder = folders.find(is_a_chart).context("its artifact has no chart")?;
            (of_files(scope, &files, folder, "", &[]), Suffix::Revision)
        }
    };
    Ok(ReleaseChart { origin, values_files: Vec::new(), may_lack_values_files: false, suffix })
}

fn in_registry(repository: HelmRepository) -> RemoteChart {
    let version = match repository.reference {
        OciReference { digest: Some(digest), .. } => ChartVersion::Digest(digest),
        OciReference { semver: Some(range), .. } => ChartVersion::Matching(range),
        OciReference { tag, .. } => ChartVersion::Tag(tag.unwrap_or("latest".into())),
    };
    RemoteChart {
        repository: repository.url,
        name: String::new(),
        version,
        uses_plain_http: repository.insecure,
    }
}

/// The folder that `--source` has for a chart repository, by its name or by its URL.
fn mapped(scope: &AppScope, source: &SourceReference, user: &Identity) -> Result<Option<FileTree>> {
    let checkouts = &scope.gate.checkouts;
    if let found @ Some(_) = checkouts.mapped(&source.name, scope.side) {
        return Ok(found);
    }
    let object = source.object(scope, user)?.unwrap_or_default();
    Ok(object["spec"]["url"].as_str().and_then(|url| checkouts.mapped(url, scope.side)))
}

fn defined(scope: &AppScope, source: &SourceReference, user: &Identity) -> Result<Value> {
    let (identity, flag) = (source.identity(user), quoted(&format!("{}=FOLDER", source.name)));
    match (source.object(scope, user)?, &scope.gate.cluster) {
        (Some(object), _) => Ok(object),
        (None, Some(_)) => bail!(
            "{identity} is in neither the change nor the cluster; add it, or pass --source {flag}"
        ),
        (None, None) => bail!(not_understood(format!(
            "no app has {identity}; pass --app its file too, or --source {flag}"
        ))),
    }
}

fn of_files(
    scope: &AppScope,
    whole: &FileTree,
    folder: &str,
    values_from: &str,
    values_files: &[String],
) -> ChartOrigin {
    let mut inputs = Inputs::of(whole);
    inputs.chart(folder);
    values_files
        .iter()
        .filter_map(|file| join(values_from, file))
        .for_each(|file| inputs.path(&file));
    ChartOrigin::Files {
        files: scope.use_files(inputs),
        folder: folder.into(),
        values_from: values_from.into(),
    }
}
