//! Turns the base's render into a stand-in for the cluster.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use serde_json::{Value, json};

use super::change::PullRequest;
use super::commit::App;
use crate::changeset::StoredRelease;
use crate::hosts::flux::release_spec::HelmRelease;
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::output::AppOutput;
use crate::hosts::gitops::world::World;
use crate::hosts::gitops::{fields, inventory};
use crate::sources::StandIn;

impl World {
    pub fn new(gate: &Gate, change: &PullRequest) -> Result<Self> {
        if gate.cluster.is_some() {
            return Ok(Self::default());
        }
        let Some(base) = change.base.as_ref() else {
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
}

/// Puts the app's objects into `stand_in`, and gives its status.
fn apply(gate: &Gate, app: &App, output: &AppOutput, stand_in: &mut StandIn) -> Result<Value> {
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
