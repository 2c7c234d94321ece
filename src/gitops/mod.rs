//! `--app`: renders Argo CD's and Flux's own resources as their controllers would, and judges
//! what the controllers would then do to the cluster.

mod application;
mod application_set;
mod argo_sources;
mod checkout;
mod helm_release;
mod kustomization;
mod programs;
mod resource;
mod substitution;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::Value;

use crate::changeset::{Action, Applier, Diff, IgnoreRule};
use crate::engine::{Chart, Purpose, Render, Rendered, Run, Unchecked, status_of};
use crate::flags::{FilterArgs, Target};
use crate::guards::GivenValues;
use crate::input::Folder;
use crate::manifest::{Finding, Id, Identity, Masker, SecretValues};
use crate::report::Section;
use crate::sources::{Capabilities, Connection, Location, Survey};
use crate::status::Status;
use crate::stream::Source;
use checkout::Checkouts;
use resource::{Controller, Resource};

/// Renderers and requests wait for much of their time, so this is more than most machines have cores.
const APPS_AT_ONCE: usize = 8;
/// Deeper than any real tree of apps, so that a cycle ends.
const MAX_DEPTH: usize = 16;

/// The cluster, the checkouts and the user's flags.
pub struct Gate {
    args: FilterArgs,
    connection: Connection,
    checkouts: Checkouts,
    survey: Mutex<Survey>,
    capabilities: OnceLock<Capabilities>,
    /// The values that any app has taken from a Secret.
    secrets: Mutex<SecretValues>,
}

/// What the gate has found out about one resource.
pub struct Judged {
    pub section: Section,
    /// The exit code for this resource alone.
    pub status: Status,
    /// The resources that it makes or deletes, and that must be judged too.
    children: Vec<Resource>,
}

/// What a controller would apply for one resource.
struct Deployment {
    namespace: Option<String>,
    applier: Applier,
    render: Renderer,
    /// Whether two renders can differ.
    may_generate: bool,
    ignored: Vec<IgnoreRule>,
    secret_values: Vec<String>,
    findings: Vec<Finding>,
}

type Renderer = std::rc::Rc<dyn Fn() -> Result<String>>;

impl Deployment {
    fn new(namespace: Option<&str>, applier: Applier, render: Renderer) -> Self {
        let namespace = namespace.filter(|name| !name.is_empty()).map(Into::into);
        Self {
            namespace,
            applier,
            render,
            may_generate: false,
            ignored: Vec::new(),
            secret_values: Vec::new(),
            findings: Vec::new(),
        }
    }

    /// For a resource that is deleted.
    fn of_nothing(namespace: Option<&str>, applier: Applier) -> Self {
        Self::new(namespace, applier, std::rc::Rc::new(|| Ok(String::new())))
    }
}

/// The cluster's name, and one entry for each resource in `paths`, and for each that those make or delete.
pub fn judge(
    paths: &[PathBuf],
    sources: Vec<(String, PathBuf)>,
    args: FilterArgs,
) -> Result<(String, Vec<Judged>)> {
    let config = args.config.load(None, &Folder::default())?;
    let Some(Location::Cluster(connection)) = args.live.location_with(config.as_ref())? else {
        anyhow::bail!("--app reads a cluster; pass --context NAME");
    };
    let mut wave = resource::read(paths, args.namespace.as_deref())?;
    ensure!(
        !wave.is_empty(),
        "there is no Application, ApplicationSet, Flux Kustomization or HelmRelease in {}",
        paths.iter().map(|path| path.display()).join(", ")
    );
    let survey = Mutex::new(Survey::connect(&connection)?);
    let gate = Gate {
        args,
        connection: *connection,
        checkouts: Checkouts::new(&paths[0], sources)?,
        survey,
        capabilities: OnceLock::new(),
        secrets: Mutex::default(),
    };
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(APPS_AT_ONCE).stack_size(8 << 20).build()?;
    let (mut judged, mut seen) = (IndexMap::new(), HashSet::new());
    for _ in 0..MAX_DEPTH {
        wave.retain(|resource| seen.insert(resource.fingerprint()));
        let results: Vec<_> =
            pool.install(|| wave.par_iter().map(|resource| gate.judge(resource)).collect());
        let mut next = Vec::new();
        // A parent may patch its child, so the version that the parent renders replaces the file's.
        for (resource, mut result) in wave.iter().zip(results) {
            next.append(&mut result.children);
            judged.insert((resource.identity.clone(), resource.is_deleted), result);
        }
        wave = next;
    }
    Ok((gate.connection.name(), judged.into_values().collect()))
}

impl Gate {
    /// A resource that cannot be rendered or read gets an error of its own, and hides no other.
    fn judge(&self, resource: &Resource) -> Judged {
        self.secrets().learn_settings(resource.spec().value);
        let judged = match resource.controller {
            Controller::Application => application::judge(self, resource),
            Controller::ApplicationSet => application_set::judge(self, resource),
            Controller::Kustomization => kustomization::judge(self, resource),
            Controller::HelmRelease => helm_release::judge(self, resource),
        };
        let judged = judged.and_then(|judged| {
            let gaps = if self.args.live.require_checks { &*judged.section.findings } else { &[] };
            Ok(Unchecked::among(gaps).map(|()| judged)?)
        });
        judged.unwrap_or_else(|error| {
            let status = match error.downcast_ref::<programs::Failed>() {
                Some(failed) if failed.is_a_refusal => Status::Refused,
                _ => status_of(&error),
            };
            let masker = Masker::new(self.secrets().clone(), &[]);
            let text = match error.is::<programs::Failed>() && status != Status::Refused {
                true => masker.quotation(&format!("{error:#}")),
                false => masker.sentence(&format!("{error:#}")),
            };
            let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
            let finding = Finding::error(Id::BrokenApp, lines.next().unwrap_or_default())
                .about(&resource.identity);
            Judged {
                status,
                ..Judged::saying(resource, vec![lines.fold(finding, Finding::advise)])
            }
        })
    }

    /// Runs the guards on what `resource` would deploy.
    fn apply(
        &self,
        resource: &Resource,
        deployment: &Deployment,
        manifests: &str,
    ) -> Result<Judged> {
        let mut args = self.args.clone();
        args.namespace = deployment
            .namespace
            .as_deref()
            .map(str::parse)
            .transpose()
            .map_err(anyhow::Error::msg)?;
        args.allow_empty = true;
        // An object that one app lacks may well be another's.
        let allows = std::mem::take(&mut args.live.allow);
        let mut config =
            args.config.load(None, &Folder::default())?.unwrap_or_default().without_rules();
        config.allow.extend(allows);
        let location = Some(Location::Cluster(self.connection.clone().into()));
        let target = Target { location, applier: Some(deployment.applier.clone()), release: None };
        let mut settings = args.settings(Some(config), Purpose::Gate, target)?;
        settings.ignored.clone_from(&deployment.ignored);
        settings.secret_values = [&*resource.secret_values, &deployment.secret_values].concat();
        if deployment.may_generate {
            settings.chart = Some(Box::new(SecondRender {
                render: deployment.render.clone(),
                rendered: OnceLock::new(),
            }));
        }
        let sources = [source(manifests.into())];
        let mut run = Run::read(&sources, &settings, deployment.findings.clone())?;
        let diff = run.diff()?;
        let mut children = resource::among(
            run.objects.iter().map(|object| object.value()).collect_vec().into_iter(),
            deployment.namespace.as_deref(),
            &resource.settings,
            &settings.secret_values,
        );
        for deleted in diff.objects.iter().filter(|object| object.action == Action::Delete) {
            children.extend(self.deleted_resource(&deleted.identity)?);
        }
        let positions = run.positions(diff.objects.iter().map(|object| object.id));
        let section =
            Section { title: resource.title(), diff, positions, findings: run.findings() };
        Ok(Judged { section, status: Status::refused_if(run.is_refused()), children })
    }

    /// The live resource, if `identity` is of a kind whose deletion deletes more.
    fn deleted_resource(&self, identity: &Identity) -> Result<Option<Resource>> {
        let Some(controller) = Controller::of(identity.kind()) else { return Ok(None) };
        Ok(self.get(identity, controller.version())?.and_then(Resource::deleted))
    }

    fn survey(&self) -> std::sync::MutexGuard<'_, Survey> {
        self.survey.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn secrets(&self) -> std::sync::MutexGuard<'_, SecretValues> {
        self.secrets.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn get(&self, identity: &Identity, version: &str) -> Result<Option<Value>> {
        self.survey().get(identity, version)
    }

    /// The resource as the cluster has it, with its status. Null if it is new.
    fn live(&self, resource: &Resource) -> Result<Value> {
        Ok(self.get(&resource.identity, resource.controller.version())?.unwrap_or_default())
    }

    fn capabilities(&self) -> Result<&Capabilities> {
        let survey = self.survey();
        if self.capabilities.get().is_none() {
            _ = self.capabilities.set(survey.capabilities()?);
        }
        self.capabilities.get().context("the cluster's API versions are unknown")
    }
}

impl Judged {
    /// With findings, and no changes.
    fn saying(resource: &Resource, findings: Vec<Finding>) -> Self {
        let diff = Diff { objects: Vec::new(), hooks: Vec::new(), unchanged: 0 };
        let section = Section { title: resource.title(), diff, positions: Vec::new(), findings };
        Self { section, status: Status::Done, children: Vec::new() }
    }

    fn not_checked(resource: &Resource, why: impl Into<String>) -> Self {
        Self::saying(resource, vec![resource.not_checked(why)])
    }
}

fn source(text: String) -> Source {
    Source { name: "the render".into(), text, is_file: false }
}

struct SecondRender {
    render: Renderer,
    rendered: OnceLock<Rendered>,
}

impl GivenValues for SecondRender {}

impl Chart for SecondRender {
    fn hides_hooks(&self) -> bool {
        false
    }

    fn render(&self, _: Render) -> Result<&Rendered> {
        let manifest = source((self.render)()?);
        Ok(self.rendered.get_or_init(|| Rendered { manifest, hidden_hooks: Source::default() }))
    }
}
