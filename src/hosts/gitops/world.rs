//! What the change is judged against: the cluster, or else the base's render.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::context::Gate;
use super::inventory;
use super::resource::{AppKey, AppKind, Destination, Resource};
use crate::changeset::Query;
use crate::manifest::Identity;
use crate::sources::{Location, StandIn};

/// Both maps are empty if there is a cluster.
#[derive(Default)]
pub struct World {
    /// The base's apps, each with the status that its controller would have written.
    pub records: HashMap<AppKey, Resource>,
    pub stand_ins: HashMap<Destination, Arc<StandIn>>,
}

impl World {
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
