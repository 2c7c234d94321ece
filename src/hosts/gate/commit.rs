//! The apps of one commit: those in the files, and those that other apps render.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::plan::AppPlan;
use super::roots;
use crate::changeset::live::tracking;
use crate::engine::Unchecked;
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::failure::{Failure, FailureCause};
use crate::hosts::gitops::files::CommitSide;
use crate::hosts::gitops::inventory;
use crate::hosts::gitops::output::AppOutput;
use crate::hosts::gitops::resource::{AppKey, AppKind, Destination, Resource};
use crate::hosts::gitops::scope::Declared;
use crate::manifest::Object;

const MAX_APPS: usize = 10_000;
const MAX_DEPTH: usize = 16;
/// One chart may make apps at several levels. More than this is a chart that renders itself.
const MAX_LEVELS_OF_ONE_SOURCE: usize = 4;

pub struct App {
    pub resource: Resource,
    pub plan: AppPlan,
    /// `None` as long as nothing has needed it.
    pub output: Option<Result<Arc<AppOutput>, Failure>>,
}

impl App {
    pub fn rendered(&self) -> Option<&AppOutput> {
        self.output.as_ref()?.as_deref().ok()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.output, Some(Err(_)))
    }

    pub fn is_the_same_as(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.plan.usage, &other.plan.usage);
        // A recipe has all that it needs of the settings. Without one, any part of them may count.
        self.resource.value == other.resource.value
            && self.plan.recipe == other.plan.recipe
            && (own.files == theirs.files
                && own.doubts == theirs.doubts
                && own.unknown == theirs.unknown)
            && (self.plan.recipe.is_ok() || own.settings == theirs.settings)
    }

    /// The files in which SOPS has encrypted something.
    pub fn encrypted_files(&self) -> Vec<String> {
        let texts = self.plan.usage.files.iter().flat_map(|files| files.texts());
        texts.filter(|text| text.contains("ENC[")).collect()
    }
}

pub struct Commit {
    side: CommitSide,
    in_files: Vec<Object>,
    pub apps: IndexMap<AppKey, App>,
    pub declared: HashMap<Destination, Declared>,
}

impl Commit {
    pub fn read(gate: &Gate, side: CommitSide) -> Result<Self> {
        Ok(Self {
            side,
            in_files: roots::read(gate, side)?,
            apps: IndexMap::new(),
            declared: HashMap::new(),
        })
    }

    /// Plans each app again with what the renders so far have shown. False if they show nothing new.
    pub fn plan(&mut self, gate: &Gate, base: Option<&Self>) -> Result<bool> {
        let (resources, declared) = (self.resources(gate, base)?, self.declarations(base));
        let known = self.apps.values().map(|app| &app.resource);
        if declared == self.declared && itertools::equal(resources.values(), known) {
            return Ok(false);
        }
        let nothing = Declared::default();
        let plan = |resource: Resource| {
            let declared = declared.get(&resource.key.cluster).unwrap_or(&nothing);
            let plan = AppPlan::new(gate, self.side, &resource, declared);
            (resource.key.clone(), App { resource, plan, output: None })
        };
        let apps: Vec<_> =
            Vec::from_iter(resources.into_values()).into_par_iter().map(plan).collect();
        (self.apps, self.declared) = (apps.into_iter().collect(), declared);
        Ok(true)
    }

    fn declarations(&self, base: Option<&Self>) -> HashMap<Destination, Declared> {
        let mut all: HashMap<_, Declared> = HashMap::new();
        let is_a_setting = |object: &&Object| AppKind::of(object.identity.kind()).is_none();
        let home = all.entry(Destination::Home).or_default();
        self.in_files.iter().filter(is_a_setting).for_each(|object| home.add(object));
        for app in self.apps.values() {
            let Some(output) = app.rendered() else { continue };
            let declared = all.entry(app.resource.destination()).or_default();
            output.declarations.iter().filter(is_a_setting).for_each(|object| declared.add(object));
            output.promised.iter().for_each(|identity| declared.promise(identity));
            declared.rendered.insert(app.resource.identity().clone());
        }
        for (cluster, before) in base.into_iter().flat_map(|base| &base.declared) {
            let after = all.entry(cluster.clone()).or_default();
            after.dropped = before.identities().filter(|it| !after.has(it)).cloned().collect();
        }
        all
    }

    /// A parent may patch its child, so the version that it renders replaces that of a file.
    fn resources(&self, gate: &Gate, base: Option<&Self>) -> Result<IndexMap<AppKey, Resource>> {
        let in_files =
            self.in_files.iter().filter_map(|object| Resource::of(object, &Destination::Home));
        let mut pending = VecDeque::from_iter(in_files.map(|resource| (resource, Vec::new())));
        let mut found: IndexMap<AppKey, Resource> = IndexMap::new();
        while let Some((mut resource, mut ancestors)) = pending.pop_front() {
            if let Some(other) = found.get_mut(&resource.key) {
                if other.parent.is_none() && resource.parent.is_some() {
                    *other = resource;
                } else if other.value["spec"] != resource.value["spec"] {
                    let message = "two apps have this name, and their settings differ; rename one, or pass --app only the folder of one cluster";
                    other.flaw =
                        Some(Failure { cause: FailureCause::Broken, message: message.into() });
                }
                continue;
            }
            resource.flaw = too_deep(&ancestors);
            if let Some(app) = self.apps.get(&resource.key)
                && resource.flaw.is_none()
            {
                ancestors.push(app);
                let children = self.children(gate, app, base).into_iter();
                pending.extend(children.map(|child| (child, ancestors.clone())));
            }
            found.insert(resource.key.clone(), resource);
            ensure!(
                found.len() <= MAX_APPS,
                Unchecked(format!(
                    "there are more than {MAX_APPS} apps; pass --app a part of them"
                ))
            );
        }
        Ok(found)
    }

    /// If an app cannot be rendered, its children are still judged, as they are today.
    fn children(&self, gate: &Gate, app: &App, base: Option<&Self>) -> Vec<Resource> {
        let (parent, cluster) = (&app.resource, app.resource.destination());
        let before =
            if app.has_failed() { base.and_then(|base| base.apps.get(&parent.key)) } else { None };
        let children = match app.rendered().or(before.and_then(App::rendered)) {
            Some(output) => {
                let applied =
                    output.declarations.iter().filter(|it| !tracking::is_hook(it.value()));
                applied.filter_map(|object| Resource::of(object, &cluster)).collect()
            }
            // The parent's own failure is reported, so one to read its children need not be.
            None if app.has_failed() => inventory::live_children(gate, parent).unwrap_or_default(),
            None => Vec::new(),
        };
        children
            .into_iter()
            .map(|child| Resource { parent: Some(parent.key.clone()), ..child })
            .collect()
    }
}

fn too_deep(ancestors: &[&App]) -> Option<Failure> {
    let files = &ancestors.last()?.plan.usage.files;
    let repeats =
        ancestors.iter().filter(|app| !files.is_empty() && app.plan.usage.files == *files).count();
    let message = if ancestors.len() > MAX_DEPTH {
        format!("it has more than {MAX_DEPTH} apps above it; check whether an app renders itself")
    } else if repeats > MAX_LEVELS_OF_ONE_SOURCE {
        format!(
            "more than {MAX_LEVELS_OF_ONE_SOURCE} apps above it have the same files; check whether an app renders itself"
        )
    } else {
        return None;
    };
    Some(Failure { cause: FailureCause::Unreadable, message })
}
