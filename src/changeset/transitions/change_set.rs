//! The change set: one transition for each object that the apply touches.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;

use super::transition::Transition;
use crate::catalog::schema;
use crate::changeset::applier::deletion_cause::DeletionCause;
use crate::changeset::applier::schedule::Role;
use crate::changeset::applier::{Applier, HelmSettings, HelmVerb, Method, Tool};
use crate::changeset::live::object::Live;
use crate::changeset::live::query::Query;
use crate::changeset::live::state::LiveState;
use crate::changeset::live::tracking;
use crate::changeset::live::unknown::{DoWithout, Known};
use crate::manifest::{Identity, Kind, Object, ObjectId, Objects, Pointer, keys};

pub struct ChangeSet {
    pub(in crate::changeset) applier: Applier,
    /// Also holds the objects beside the release that guards have asked for.
    pub state: LiveState,
    pub(in crate::changeset) rendered: IndexMap<ObjectId, Transition>,
    pub(in crate::changeset) deleted: IndexMap<Identity, Transition>,
    /// The deletions that the name of another object does not lead to, by what they take.
    pub(in crate::changeset) deleted_beyond: HashMap<Identity, Identity>,
    by_identity: HashMap<Identity, ObjectId>,
    by_kind: HashMap<String, Vec<ObjectId>>,
}

impl ChangeSet {
    /// What must be read first, since it tells what else the apply touches.
    pub fn release_query(applier: &Applier, namespace: Option<&str>) -> Option<Query> {
        let helm = applier.helm().filter(|helm| helm.verb != HelmVerb::Install)?;
        let (name, namespace) =
            (helm.release.clone(), helm.storage_namespace.clone().or(namespace.map(Into::into)));
        Some(Query::Release { name, namespace, is_latest: helm.verb != HelmVerb::Upgrade })
    }

    /// A query for each object that the apply touches.
    pub fn queries(objects: &Objects, state: &LiveState) -> Vec<Query> {
        let released = left_out(objects, state).map(|previous| &previous.object);
        let named = objects.iter().chain(released).filter(|o| !o.identity.name.is_empty());
        named.map(Query::of).unique().collect()
    }

    pub fn new(objects: &Objects, applier: Applier, state: LiveState) -> Self {
        let deletion = |previous: &Rc<Live>| Transition::deletion(previous, &applier, &state);
        let rendered =
            |(at, object): (_, &Object)| (object.id, Transition::to(object, at, &applier, &state));
        let pruned = pruned_from_the_app(objects, &applier, &state).into_iter();
        let prune = |live| Transition::pruning(live, DeletionCause::Pruned, &applier, &state);
        let deleted = left_out(objects, &state).filter_map(deletion).chain(pruned.map(prune));
        let by_pruning = |live: &Rc<Live>| {
            Some(Transition::pruning(
                live,
                applier.pruning.as_ref()?.cause(&live.object)?,
                &applier,
                &state,
            ))
        };
        let deleted =
            deleted.chain(unrendered(objects, &applier, &state).into_iter().filter_map(by_pruning));
        let deleted: IndexMap<_, _> =
            deleted.map(|transition| (transition.identity.clone(), transition)).collect();
        Self {
            rendered: objects.in_order().enumerate().map(rendered).collect(),
            deleted_beyond: beyond_a_namespace(&deleted),
            deleted,
            by_identity: objects.iter().map(|o| (o.identity.clone(), o.id)).collect(),
            by_kind: objects.iter().map(|o| (o.identity.kind().to_string(), o.id)).into_group_map(),
            applier,
            state,
        }
    }

    /// Forgets what was predicted for the objects that have been patched since.
    pub fn refresh(&mut self, objects: &Objects) {
        for (id, transition) in &mut self.rendered {
            transition.refresh(&objects[*id]);
        }
    }

    /// The queries for the CRDs whose schemas would make a prediction more exact.
    pub fn schema_queries(&self, objects: &Objects) -> Vec<Query> {
        let may_change = |object: &&Object| {
            let update = self.of(object).update(object).if_known("the guards fail on it").flatten();
            update.is_some_and(|update| !update.field_changes(Pointer::root()).is_empty())
        };
        let resources = objects.iter().filter(|object| object.identity.kind().is_custom());
        resources.filter(may_change).map(Query::definition_of).unique().collect()
    }

    /// Gives each custom resource the schema of its CRD: the one that the apply brings, or else the
    /// live one.
    pub fn learn_schemas(&mut self, objects: &Objects) {
        let applied = |crd: &&Object| self.of(crd).role != Role::Idle;
        let rendered = objects.of_kind(Kind::CRD).filter(applied).collect_vec();
        let mut schemas: HashMap<Query, Option<Rc<Value>>> = HashMap::new();
        for object in objects.iter().filter(|object| object.identity.kind().is_custom()) {
            let query = Query::definition_of(object);
            let Some(answer) = self.state.objects.get(&query) else { continue };
            let schema = schemas.entry(query).or_insert_with(|| {
                let live = answer.as_deref().map_err(Clone::clone);
                let live = live
                    .if_known("with no schema, a prediction shows more changes and never fewer");
                let live = live.into_iter().flatten().map(|crd| &crd.object);
                let mut crds = rendered.iter().copied().chain(live);
                let crd = crds.find(|crd| schema::defines(crd, object.identity.kind()))?;
                Some(Rc::new(schema::of_version(crd, object.version()).clone()))
            });
            self.rendered[&object.id].learn_schema(schema.clone());
        }
    }

    pub fn of(&self, object: &Object) -> &Transition {
        &self.rendered[&object.id]
    }

    pub fn rendered(&self, identity: &Identity) -> Option<ObjectId> {
        self.by_identity.get(identity).copied()
    }

    pub fn rendered_of_kind(&self, kind: Kind) -> &[ObjectId] {
        self.by_kind.get(&kind.to_string()).map_or(&[], Vec::as_slice)
    }

    /// Those of a kind that hold `text` at `pointer`.
    pub fn rendered_with<'a>(
        &self,
        objects: &'a Objects,
        kind: Kind,
        pointer: &'static str,
        text: &str,
    ) -> Vec<&'a Object> {
        let key = |id: &ObjectId| {
            Ok(Vec::from_iter(
                objects[*id]
                    .value()
                    .pointer(pointer)
                    .and_then(|value| value.as_str())
                    .map(Into::into),
            ))
        };
        let ids = self.state.indexes.find(
            (kind.to_string(), pointer),
            self.rendered_of_kind(kind),
            key,
            text,
        );
        ids.into_iter().flatten().map(|&id| &objects[id]).collect()
    }

    /// Objects that the apply need not touch, in the order of their names.
    pub fn others(&self, query: Query) -> Known<&[Rc<Live>]> {
        self.state.answer(query)
    }

    /// Looks up live objects by a derived key. The index is built on first use, and cached under `by`.
    pub fn others_with<'a>(
        &'a self,
        query: Query,
        by: &'static str,
        keys_of: impl Fn(&'a Live) -> Known<Vec<String>>,
        key: &str,
    ) -> Known<Vec<&'a Live>> {
        let (name, all) = ((query.to_string(), by), self.others(query)?);
        let found = self.state.indexes.find(name, all, |live| keys_of(live), key)?;
        Ok(found.into_iter().map(|live| &**live).collect())
    }

    /// Every object that the run has rendered, deleted, asked for or read.
    pub fn identities(&self) -> impl Iterator<Item = &Identity> {
        let asked = self.state.objects.keys().filter_map(Query::identity);
        let read = self.state.objects.values().flatten().flatten().map(|live| live.identity());
        self.by_identity.keys().chain(self.deleted.keys()).chain(asked).chain(read)
    }

    /// The live objects that leave the release, whether Helm deletes them or is told to keep them,
    /// and those that another applier prunes.
    pub fn leaving(&self, objects: &Objects) -> Known<Vec<&Live>> {
        self.deletions()?;
        let mut leaving = Vec::new();
        for previous in left_out(objects, &self.state)
            .filter(|previous| !self.deleted.contains_key(previous.identity()))
        {
            leaving.extend(
                self.state.answer(Query::of(&previous.object))?.first().map(|live| &**live),
            );
        }
        let others = unrendered(objects, &self.applier, &self.state).into_iter();
        leaving.extend(
            others.filter(|live| !self.deleted.contains_key(live.identity())).map(|live| &**live),
        );
        for transition in self.deleted.values() {
            leaving.extend(transition.live()?);
        }
        Ok(leaving)
    }

    pub fn applier(&self) -> &Applier {
        &self.applier
    }

    pub fn release(&self) -> Option<&str> {
        self.applier.release()
    }

    /// Whether Helm deletes what it has added to the release, if the run fails.
    pub fn undoes_a_failure(&self) -> bool {
        self.applier.helm().is_some_and(|helm| helm.undoes_a_failure)
    }

    pub fn helm(&self) -> Option<&HelmSettings> {
        self.applier.helm()
    }

    /// Whether Helm is told to replace objects in a release that it applies server-side.
    pub fn replaces_server_side(&self) -> bool {
        self.helm().is_some_and(|helm| helm.inherits_its_method)
            && self.applier.method == Some(Method::Replace)
            && self.state.is_released_server_side()
    }

    pub fn verb(&self) -> Option<HelmVerb> {
        self.applier.verb()
    }

    pub fn is_told_to_uninstall(&self) -> bool {
        self.applier.is_told_to_uninstall()
    }

    /// Whether it is known what the applier deletes once that leaves the render.
    pub fn prunes(&self) -> bool {
        self.applier.is_helm() || self.applier.app.is_some() || self.applier.pruning.is_some()
    }

    /// Whether the applier can make the namespace that `-n` names, unseen in the stream.
    pub fn may_create_namespace(&self) -> bool {
        !matches!(self.applier.tool, Tool::Kubectl | Tool::Flux)
    }

    /// Whether `object` has none, though the apply is known to go by names.
    pub fn needs_a_name(&self, object: &Object) -> Known<bool> {
        let is_known = self.state.is_cluster || self.state.is_snapshot;
        let goes_by_name =
            !self.applier.is_helm() && self.of(object).method.clone()? != Method::Replace;
        Ok(is_known && goes_by_name && object.identity.name.is_empty() && !object.is_hook())
    }

    /// Whether each document is created in turn, so that a second one for an object fails.
    pub fn creates_each_document(&self) -> bool {
        self.applier.is_helm() && self.applier.method == Some(Method::ClientSide)
    }
}

/// The objects of the release that are no longer rendered. Helm does not count a hook as rendered.
fn left_out<'a>(objects: &'a Objects, state: &'a LiveState) -> impl Iterator<Item = &'a Rc<Live>> {
    let applied = objects.iter().filter(|object| object.annotation(keys::HELM_HOOK).is_none());
    let applied: HashSet<_> = applied.map(|object| &object.identity).collect();
    let released =
        state.release().into_iter().flatten().flat_map(|release| release.objects.values());
    released.filter(move |previous| !applied.contains(previous.identity()))
}

/// The live objects that have the marks of the applier's Argo CD app, and that a sync prunes.
fn pruned_from_the_app<'a>(
    objects: &Objects,
    applier: &Applier,
    state: &'a LiveState,
) -> Vec<&'a Rc<Live>> {
    let Some(app) = &applier.app else { return Vec::new() };
    let pruned = tracking::pruned(app, &state.named(), objects).into_iter();
    let pruned: HashSet<_> = pruned.map(|value| (&value["kind"], &value["metadata"])).collect();
    let is_pruned = |live: &&Rc<Live>| {
        let value = live.object.value();
        pruned.contains(&(&value["kind"], &value["metadata"]))
    };
    state.by_name().filter(is_pruned).collect()
}

/// The live objects that the applier counts as its own by its `pruning`, and that are no longer rendered.
fn unrendered<'a>(objects: &Objects, applier: &Applier, state: &'a LiveState) -> Vec<&'a Rc<Live>> {
    let Some(pruning) = &applier.pruning else { return Vec::new() };
    let rendered = pruning.rendered(objects);
    let live =
        state.prunable.iter().filter_map(|query| state.objects.get(query)).flatten().flatten();
    live.filter(|live| !rendered.contains(live.identity())).collect()
}

/// A CRD takes all of its kind. And the stream cannot show that a custom kind has no namespace.
pub(in crate::changeset) fn beyond_a_namespace(
    deleted: &IndexMap<Identity, Transition>,
) -> HashMap<Identity, Identity> {
    let taken = |(identity, transition): (&Identity, &Transition)| {
        let live = transition.live().if_known("the deletion itself is then unknown")?;
        let live = live.filter(|live| live.identity().namespace.is_none())?;
        let taken = if identity.is(Kind::CRD) {
            let (_, group) = identity.name.split_once('.')?;
            let kind = live.root().at("spec.names.kind").str();
            let kind = kind.if_known("the deletion of the CRD is then refused")??;
            Identity::new(Kind::new(group, kind), None, "*")
        } else {
            live.identity().clone()
        };
        Some((taken, identity.clone()))
    };
    deleted.iter().filter_map(taken).collect()
}
