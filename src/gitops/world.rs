//! What the change is judged against: the cluster, or else the base's render.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::change::Change;
use super::commit::App;
use super::flux::release_spec::HelmRelease;
use super::gate::Gate;
use super::output::Output;
use super::resource::{AppKey, AppKind, Destination, Resource};
use super::{fields, inventory};
use crate::changeset::{Query, StoredRelease};
use crate::manifest::Identity;
use crate::sources::{Location, StandIn};

/// Both maps are empty if there is a cluster.
#[derive(Default)]
pub struct World {
    /// The base's apps, each with the status that its controller would have written.
    records: HashMap<AppKey, Resource>,
    stand_ins: HashMap<Destination, Arc<StandIn>>,
}

impl World {
    pub fn new(gate: &Gate, change: &Change) -> Result<Self> {
        let Some(base) = change.base.as_ref().filter(|_| gate.cluster.is_none()) else {
            return Ok(Self::default());
        };
        let (mut records, mut stand_ins) = (HashMap::new(), HashMap::<_, StandIn>::new());
        // Of two apps that have one object, the one that changes counts as its owner.
        for app in base.apps.values().sorted_by_key(|app| change.affects(&app.resource.key)) {
            let mut record = app.resource.clone();
            record.value["metadata"]["namespace"] = record.identity().namespace.clone().into();
            if let Some(output) = app.rendered() {
                record.value["status"] =
                    apply(gate, app, output, stand_ins.entry(record.destination()).or_default())?;
            }
            records.insert(record.key.clone(), record);
        }
        for app in change.head.apps.values() {
            let stand_in = stand_ins.entry(app.resource.destination()).or_default();
            app.rendered().iter().flat_map(|it| it.identities()).for_each(|it| stand_in.expect(it));
        }
        Ok(Self {
            records,
            stand_ins: stand_ins.into_iter().map(|(at, it)| (at, it.into())).collect(),
        })
    }

    pub fn location(&self, gate: &Gate, resource: &Resource) -> Location {
        match &gate.cluster {
            Some(cluster) => cluster.location(),
            None => Location::StandIn(
                self.stand_ins.get(&resource.destination()).cloned().unwrap_or_default(),
            ),
        }
    }

    /// The app as it is today, with its status. Null if it is new.
    pub fn record(&self, gate: &Gate, resource: &Resource) -> Result<Value> {
        Ok(match &gate.cluster {
            Some(cluster) => cluster.get(&resource.query())?.unwrap_or_default(),
            None => self.records.get(&resource.key).map(|it| it.value.clone()).unwrap_or_default(),
        })
    }

    /// An app as it is today, if `identity` is one.
    pub fn app(
        &self,
        gate: &Gate,
        identity: &Identity,
        cluster: Destination,
    ) -> Result<Option<Resource>> {
        let version = match AppKind::of(identity.kind()) {
            None => return Ok(None),
            Some(AppKind::Application | AppKind::ApplicationSet) => "v1alpha1",
            Some(AppKind::Kustomization | AppKind::ResourceSet) => "v1",
            Some(AppKind::HelmRelease) => "v2",
        };
        Ok(match &gate.cluster {
            Some(live) => {
                let query = Query::Objects { identity: identity.clone(), version: version.into() };
                live.get(&query)?.and_then(|live| Resource::live(live, &cluster))
            }
            None => self.records.get(&AppKey { identity: identity.clone(), cluster }).cloned(),
        })
    }

    /// The apps that `parent` has made so far.
    pub fn children(&self, gate: &Gate, parent: &Resource) -> Result<Vec<Resource>> {
        let in_the_base =
            self.records.values().filter(|app| app.parent.as_ref() == Some(&parent.key));
        let in_the_base = in_the_base.sorted_by_key(|app| app.identity()).cloned();
        Ok(inventory::live_children(gate, parent)?.into_iter().chain(in_the_base).collect())
    }
}

/// Puts the app's objects into `stand_in`, and gives its status.
fn apply(gate: &Gate, app: &App, output: &Output, stand_in: &mut StandIn) -> Result<Value> {
    let objects = output.objects()?;
    for object in objects.iter().filter(|object| !object.identity.name.is_empty()) {
        stand_in.apply(object, &gate.catalog);
    }
    let Some(chart) = &output.chart else { return Ok(inventory::status_with(&output.owned)) };
    let target =
        fields::read::<HelmRelease>(&app.resource.value)?.spec.target(app.resource.identity());
    let released = objects.iter().filter(|object| !object.is_hook() && !object.is_in_chart_crds);
    let release = StoredRelease {
        namespace: target.namespace,
        server_side: false,
        pending: false,
        objects: released.map(|object| object.value().clone()).collect(),
        values: Vec::new(),
    };
    stand_in.record(&target.name, &target.storage, &release)?;
    Ok(json!({"history": [{"chartName": chart.name}]}))
}
