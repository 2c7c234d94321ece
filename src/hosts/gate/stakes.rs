//! Whether an app that we cannot check has anything to lose.

use anyhow::Result;

use super::commit::App;
use crate::catalog::{Storage, holds_data, mounts, no_objects};
use crate::hosts::flux::release_spec::{HelmRelease, Target};
use crate::hosts::gitops::case::Case;
use crate::hosts::gitops::context::{Gate, Reach};
use crate::hosts::gitops::output::objects_in;
use crate::hosts::gitops::resource::{AppKind, Destination, Resource};
use crate::hosts::gitops::{fields, inventory};
use crate::manifest::{Kind, Object};

/// `before` is the app in the base. If in doubt, it may.
pub fn may_hold_data(case: &Case, before: Option<&App>) -> bool {
    let has_data =
        |objects: crate::manifest::Objects| objects.iter().any(|it| is_at_stake(case.gate, it));
    match (&case.gate.cluster, before) {
        (Some(_), _) => in_the_cluster(case.gate, case.resource).unwrap_or(true),
        (None, Some(before)) => {
            before.rendered().is_none_or(|output| output.objects().map_or(true, has_data))
        }
        (None, None) => false,
    }
}

fn in_the_cluster(gate: &Gate, app: &Resource) -> Result<bool> {
    if gate.reach(app) != Reach::Seen {
        return Ok(true);
    }
    let Some(cluster) = gate.cluster.as_ref() else {
        return Ok(true);
    };
    let record = cluster.get(&app.query())?.unwrap_or_default();
    let mut objects = no_objects(None);
    match app.kind {
        AppKind::ApplicationSet => {
            let children = inventory::live_children(gate, app)?;
            return Ok(children.iter().any(|child| in_the_cluster(gate, child).unwrap_or(true)));
        }
        AppKind::HelmRelease => {
            let named = fields::read::<HelmRelease>(&app.value)?.spec.target(app.identity());
            let target = Target::of_record(&record)?.unwrap_or(named);
            match cluster.release(&target.name, &target.storage)? {
                Some(stored) => objects = objects_in(stored.manifest, Some(&target.namespace))?,
                // A release whose every revision has failed has objects too.
                None => return Ok(!record["status"]["history"][0].is_null()),
            }
        }
        _ if record.is_null() => return Ok(app.destination() != Destination::Home),
        _ => {
            for query in inventory::recorded(&record) {
                cluster.get(&query)?.map(|live| objects.push(live)).transpose()?;
            }
        }
    }
    Ok(objects.iter().any(|object| is_at_stake(gate, object)))
}

/// A Secret can hold the key to data that another app has.
fn is_at_stake(gate: &Gate, object: &Object) -> bool {
    holds_data(object, &gate.catalog)
        || object.is(Kind::SECRET)
        || AppKind::of(object.identity.kind()).is_some()
        || mounts(object, &gate.catalog)
            .iter()
            .any(|mount| matches!(mount.storage, Storage::Claim(_)))
}
