//! One app before the guards.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use serde_json::Value;

use super::context::Gate;
use super::output::{AppOutput, source};
use super::resource::{AppKind, Resource};
use super::world::World;
use crate::catalog::{holds_data, pods};
use crate::changeset::{Action, Applier, Diff, FieldDiff, IgnoreRule, Method, Neighbours};
use crate::config::Allow;
use crate::engine::{Chart, Render, Rendered, Run, Settings};
use crate::findings::{Finding, Id};
use crate::flags::{LiveTarget, Purpose};
use crate::guards::{GivenValues, IMMUTABLE_FIELD, PRUNED_STATE, STILL_IN_USE, UNKNOWN_CLASS};
use crate::manifest::{Identity, Object, PointerBuf};
use crate::masking::mask::{CHANGED, WITHHELD};
use crate::stream::Source;

pub struct Case<'a> {
    pub gate: &'a Gate,
    pub world: &'a World,
    pub resource: &'a Resource,
    /// The app as it is today, with its status. Null if it is new.
    pub record: Value,
    pub neighbours: &'a Neighbours,
    /// The apps that render each object after the change.
    pub owners: &'a HashMap<Identity, Vec<&'a Resource>>,
    pub allows: &'a [Allow],
}

/// What a controller would apply.
pub struct Deployment<'a> {
    pub output: &'a AppOutput,
    /// For a source whose renders can differ.
    pub render_again: Option<Rc<dyn Fn() -> Result<String>>>,
    pub ignored: Vec<IgnoreRule>,
    /// What the controller deletes before it applies this.
    pub deleted_first: HashSet<Identity>,
    pub findings: Vec<Finding>,
}

impl<'a> Deployment<'a> {
    pub fn of(output: &'a AppOutput) -> Self {
        Self {
            output,
            render_again: None,
            ignored: Vec::new(),
            deleted_first: HashSet::new(),
            findings: output.findings.clone(),
        }
    }
}

#[derive(Default)]
pub struct Verdict {
    pub diff: Diff,
    pub findings: Vec<Finding>,
    /// The objects that it creates or updates, and each of its workloads.
    pub applied: Vec<Arc<Object>>,
    /// Each as it is today.
    pub deleted_apps: Vec<Resource>,
}

impl Verdict {
    pub fn unchanged(count: usize) -> Self {
        Self { diff: Diff { unchanged: count, ..Diff::default() }, ..Self::default() }
    }

    /// One step of a controller, and then another.
    pub fn and(mut self, next: Self) -> Self {
        self.diff.objects.extend(next.diff.objects);
        self.diff.hooks.extend(next.diff.hooks);
        self.diff.unchanged += next.diff.unchanged;
        self.findings.extend(next.findings);
        self.applied.extend(next.applied);
        self.deleted_apps.extend(next.deleted_apps);
        self
    }
}

impl Case<'_> {
    /// The render of an app that is deleted.
    pub fn nothing(&self) -> AppOutput {
        AppOutput {
            namespace: self.resource.target_namespace().map(Into::into),
            ..AppOutput::default()
        }
    }

    pub fn allows(&self, id: Id, identity: &Identity) -> bool {
        self.allows.iter().any(|allow| allow.is_for(id) && allow.covers(identity))
    }

    /// The other apps that render `object` into the same cluster.
    pub fn other_owners(&self, object: &Identity) -> impl Iterator<Item = &Identity> {
        let is_another = |app: &&&Resource| {
            app.key != self.resource.key && app.destination() == self.resource.destination()
        };
        self.owners.get(object).into_iter().flatten().filter(is_another).map(|app| app.identity())
    }

    pub fn apply(&self, applier: &Applier, deployment: &Deployment) -> Result<Verdict> {
        let (settings, sources) =
            (self.settings(applier, deployment)?, [source(deployment.output.text.clone())]);
        let mut run = Run::read(&sources, &settings, deployment.findings.clone())?;
        let diff = run.diff();
        // Another app may show the same value, and so may the error of this one.
        if diff.is_err() {
            self.gate.secrets().extend(run.secret_values());
        }
        let mut verdict = Verdict { diff: diff?, findings: run.findings(), ..Verdict::default() };
        for object in &mut verdict.diff.objects {
            if object.action == Action::Delete {
                verdict.deleted_apps.extend(self.world.app(
                    self.gate,
                    &object.identity,
                    self.resource.destination(),
                )?);
            } else if AppKind::of(object.identity.kind()).is_some() {
                fold_values(&mut object.fields);
            }
        }
        let changed: HashSet<_> =
            verdict.diff.objects.iter().filter_map(|object| object.id).collect();
        let matters = |object: &&Object| {
            changed.contains(&object.id) || !pods(object, &self.gate.catalog).is_empty()
        };
        verdict.applied =
            run.objects.iter().filter(matters).map(|object| Arc::new(object.clone())).collect();
        let is_deleted = |identity: &Identity| {
            verdict
                .diff
                .objects
                .iter()
                .any(|it| it.identity == *identity && it.action == Action::Delete)
        };
        verdict.findings.retain_mut(|finding| self.fit_to_the_change(finding, is_deleted));
        Ok(verdict)
    }

    /// False for a finding that the rest of the change answers.
    fn fit_to_the_change(
        &self,
        finding: &mut Finding,
        is_deleted: impl Fn(&Identity) -> bool,
    ) -> bool {
        // A line would point into a render that nobody sees.
        finding.position.line = None;
        let moved = finding.object.as_ref().filter(|object| is_deleted(object));
        let Some(owner) = moved.and_then(|object| self.other_owners(object).next()) else {
            return true;
        };
        if finding.id == PRUNED_STATE {
            let advice = format!(
                "it moves to {owner}, which may take it over too late; keep it from being deleted in an earlier change"
            );
            finding.advice.insert(0, advice.into());
        }
        finding.id != STILL_IN_USE
    }

    fn settings(&self, applier: &Applier, deployment: &Deployment) -> Result<Settings> {
        let (gate, mut applier) = (self.gate, applier.clone());
        let mut args = gate.args.clone();
        args.namespace = deployment
            .output
            .namespace
            .as_deref()
            .map(str::parse)
            .transpose()
            .map_err(anyhow::Error::msg)?;
        (args.allow_empty, args.live.require_checks) = (true, false);
        args.live.allow.clear();
        let mut config = gate.config()?.without_rules();
        config.require_checks = None;
        let mut allows = self.allows.to_vec();
        if gate.cluster.is_none() {
            allows.extend(self.recreated_by_force(&applier, deployment.output)?);
            allows.push(Allow::everywhere(UNKNOWN_CLASS));
            // The stand-in has each object's last manifest, and no field managers.
            applier.method = Some(
                applier.method.filter(|it| *it == Method::Replace).unwrap_or(Method::ClientSide),
            );
        }
        let target = LiveTarget {
            location: Some(self.world.location(gate, self.resource)),
            applier: Some(applier),
            release: None,
        };
        let mut settings = args.settings(Some(config), Purpose::Gate, target)?;
        settings.config.allow = allows;
        settings.ignored.clone_from(&deployment.ignored);
        settings.secret_values = gate.secrets().clone();
        settings.neighbours = self.neighbours.clone();
        settings.neighbours.deleted.extend(deployment.deleted_first.iter().cloned());
        if let Some(render) = deployment.render_again.clone() {
            settings.chart = Some(Box::new(RenderAgain { render, rendered: OnceLock::new() }));
        }
        Ok(settings)
    }

    /// With a cluster, a dry run shows what the controller would delete and create again.
    fn recreated_by_force(&self, applier: &Applier, output: &AppOutput) -> Result<Vec<Allow>> {
        let objects = output.objects()?;
        let forced = objects
            .iter()
            .filter(|it| applier.may_recreate(it, None) && !holds_data(it, &self.gate.catalog));
        Ok(forced.map(|object| Allow::of(IMMUTABLE_FIELD, &object.identity)).collect())
    }
}

/// An app's own section shows what comes of its values, so one line stands for them here.
fn fold_values(fields: &mut Vec<FieldDiff>) {
    let values = PointerBuf::from_tokens(["spec", "values"]);
    let first =
        fields.extract_if(.., |field| field.path.starts_with(&values)).collect::<Vec<_>>().pop();
    fields.extend(first.map(|field| FieldDiff {
        path: values,
        label: "spec.values".into(),
        before: Some(WITHHELD.into()),
        after: CHANGED.into(),
        is_reordered: false,
        ..field
    }));
}

struct RenderAgain {
    render: Rc<dyn Fn() -> Result<String>>,
    rendered: OnceLock<Rendered>,
}

impl GivenValues for RenderAgain {}

impl Chart for RenderAgain {
    fn hides_hooks(&self) -> bool {
        false
    }

    fn render(&self, _: Render) -> Result<&Rendered> {
        let manifest = source((self.render)()?);
        Ok(self.rendered.get_or_init(|| Rendered { manifest, hidden_hooks: Source::default() }))
    }
}
