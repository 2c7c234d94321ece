//! Pairs each workload that has claims with the workload that does its job after the apply.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{USER_KINDS, Workload, is_a_workload, outsiders, rendered_workloads};
use crate::catalog::{Catalog, pods, program};
use crate::changeset::{Known, Unknown};
use crate::guards::{GuardContext, Hazard, Judgement};
use crate::manifest::{Field, Identity, Kind};

/// Pod labels that change with the release or the version, and not with the job.
const PASSING_LABELS: [&str; 7] =
    ["instance", "release", "version", "chart", "managed-by", "heritage", "part-of"];

pub struct Succession<'a> {
    pub old: Workload<'a>,
    /// `None` if the workload leaves the render, and no other takes its place.
    pub new: Option<Workload<'a>>,
}

/// Calls `judge` for each succession. What is unknown about one does not stop the others.
pub fn successions<'a>(
    context: &GuardContext<'a>,
    mut judge: impl FnMut(&Succession<'a>) -> Known<Vec<Hazard>>,
) -> Judgement {
    let (mut hazards, mut newcomers) = (Vec::new(), Vec::new());
    let mut note = |identity: &Identity, found: Known<Option<Succession<'a>>>| {
        let is_allowed = |succession: &Succession| {
            succession
                .new
                .iter()
                .chain([&succession.old])
                .any(|side| context.allows(side.identity()))
        };
        let judged = found.and_then(|found| {
            found.filter(|found| !is_allowed(found)).map(|found| judge(&found)).transpose()
        });
        let unknown = |why: Unknown| {
            (!context.allows(identity)).then(|| vec![Hazard::Unknown(why, Some(identity.clone()))])
        };
        hazards.extend(judged.unwrap_or_else(unknown).into_iter().flatten());
    };
    for new in rendered_workloads(context) {
        if context.changes.of(new.object).creates() {
            newcomers.push(Workload::rendered(new.object, context.catalog));
        }
        note(new.identity(), with_its_own_past(context, new));
    }
    let handovers = match newcomers.first() {
        Some(first) => handovers(context).unwrap_or_else(|why| {
            note(first.identity(), Err(why));
            Vec::new()
        }),
        None => Vec::new(),
    };
    let leaving = context.changes.leaving(context.objects)?;
    for live in leaving.iter().filter(|live| is_a_workload(live.identity(), context.catalog)) {
        let found = Workload::live(live, context.catalog).map(|old| {
            let new = old.has_claims().then(|| successor(context, &old, &newcomers, &handovers))?;
            Some(Succession { old, new })
        });
        note(live.identity(), found);
    }
    // A workload of another release has a successor here only if a Service moves from it.
    for handover in
        handovers.iter().filter(|handover| handover.before.value != handover.after.value)
    {
        let Some(new) =
            newcomers.iter().find(|new| new.is_selected_by(&handover.after, context.catalog))
        else {
            continue;
        };
        let found = outsiders(context, &USER_KINDS[..3], new.identity()).and_then(|outsiders| {
            let staying = outsiders
                .into_iter()
                .filter(|live| !leaving.iter().any(|other| other.identity() == live.identity()));
            let all: Vec<_> =
                staying.map(|live| Workload::live(live, context.catalog)).try_collect()?;
            let old = all
                .into_iter()
                .find(|old| old.has_claims() && handover.leads(old, new, context.catalog));
            Ok(old.map(|old| Succession {
                old,
                new: Some(Workload::rendered(new.object, context.catalog)),
            }))
        });
        note(new.identity(), found);
    }
    Ok(hazards)
}

/// If someone has deleted the workload, Helm's last manifest still shows where its data is.
fn with_its_own_past<'a>(
    context: &GuardContext<'a>,
    new: Workload<'a>,
) -> Known<Option<Succession<'a>>> {
    let transition = context.changes.of(new.object);
    let Some(past) = transition.live()?.or(transition.released()?) else { return Ok(None) };
    let old = Workload::live(past, context.catalog)?;
    Ok(old.has_claims().then_some(Succession { old, new: Some(new) }))
}

/// The selector of a Service that stays.
struct Handover<'a> {
    before: Field<'a>,
    after: Field<'a>,
}

impl Handover<'_> {
    fn leads(&self, old: &Workload, new: &Workload, catalog: &Catalog) -> bool {
        old.is_selected_by(&self.before, catalog) && new.is_selected_by(&self.after, catalog)
    }
}

fn handovers<'a>(context: &GuardContext<'a>) -> Known<Vec<Handover<'a>>> {
    let mut found = Vec::new();
    for service in context.rendered_of_kind(Kind::SERVICE) {
        if let Some(live) = context.changes.of(service).live()? {
            let before = live.root().at("spec.selector").read()?;
            found.push(Handover { before, after: service.root().at("spec.selector") });
        }
    }
    Ok(found)
}

/// The new workload that is most like `old`, if it is enough like it.
fn successor<'a>(
    context: &GuardContext<'a>,
    old: &Workload,
    newcomers: &[Workload<'a>],
    handovers: &[Handover],
) -> Option<Workload<'a>> {
    let likeness = |new: &Workload| likeness(old, new, handovers, context.catalog);
    let best = newcomers
        .iter()
        .rev()
        .max_by_key(|new| likeness(new))
        .filter(|new| likeness(new) >= ENOUGH)?;
    Some(Workload::rendered(best.object, context.catalog))
}

/// One strong sign, or two weak ones.
const ENOUGH: u32 = 2;

fn likeness(old: &Workload, new: &Workload, handovers: &[Handover], catalog: &Catalog) -> u32 {
    let (old_name, new_name) = (&old.identity().name, &new.identity().name);
    let paths =
        old.lasting_mounts().map(|mount| mount.path).filter(|path| !path.is_empty()).collect_vec();
    let shared_paths = paths
        .iter()
        .filter(|path| new.mounts.iter().any(|mount| mount.path == **path))
        .collect_vec();
    let old_programs = main_programs(old, catalog);
    let is_same_program =
        main_programs(new, catalog).iter().any(|program| old_programs.contains(program));
    let is_same_kind = old.identity().kind() == new.identity().kind();
    let role = role_labels(old, catalog);
    let strong = [
        old_name == new_name && (is_same_kind || !new.identity().kind().is_custom()),
        is_same_program && new.has_claims(),
        old_programs.is_empty() && is_same_kind && new.has_claims(),
        // Many programs use `/data`, but few use `/var/lib/postgresql`.
        new.has_claims() && shared_paths.iter().any(|path| path.matches('/').count() > 1),
    ];
    let weak = [
        is_same_program,
        !shared_paths.is_empty(),
        handovers.iter().any(|handover| handover.leads(old, new, catalog)),
        !role.is_empty() && role == role_labels(new, catalog),
        new.has_claims() && (new_name.contains(old_name) || old_name.contains(new_name)),
    ];
    strong.into_iter().map(|sign| ENOUGH * u32::from(sign)).chain(weak.map(u32::from)).sum()
}

/// Init containers and sidecars are left out, since many workloads share theirs.
fn main_programs<'a>(workload: &Workload<'a>, catalog: &'a Catalog) -> Vec<&'a str> {
    let pods =
        pods(workload.object, catalog).into_iter().filter(|pod| !pod.volumes.pointer.is_root());
    let main =
        pods.filter_map(|pod| pod.containers.into_iter().find(|container| !container.runs_first));
    main.filter_map(|container| container.field.get("image").str()).map(program).collect()
}

fn role_labels<'a>(
    workload: &Workload<'a>,
    catalog: &'a Catalog,
) -> BTreeMap<&'a str, Option<&'a str>> {
    let labels = pods(workload.object, catalog).into_iter().flat_map(|pod| pod.labels.entries());
    let lasting =
        labels.filter(|(key, _)| !PASSING_LABELS.iter().any(|passing| key.ends_with(passing)));
    lasting.map(|(key, value)| (key, value.str())).collect()
}
