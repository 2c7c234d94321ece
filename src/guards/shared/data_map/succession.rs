//! Pairs each workload that has claims with the workload that does its job after the apply.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::likeness::Newcomers;
use super::roster::Roster;
use super::{PerNamespace, USER_KINDS, Workload, is_a_workload, outsiders, rendered_workloads};
use crate::changeset::{Known, Live};
use crate::guards::{GuardContext, Hazard, Judgement};
use crate::manifest::{Field, Identity, Kind};

pub struct Succession<'a> {
    pub old: Workload<'a>,
    /// `None` if the workload leaves the render, and no other takes its place.
    pub new: Option<Workload<'a>>,
}

/// A succession, or why there may be one, with the workload to name in that case.
type Lead<'a> = (&'a Identity, Known<Succession<'a>>);

/// The selector of a Service that stays.
struct Handover<'a> {
    before: Field<'a>,
    after: Field<'a>,
}

/// Calls `judge` for each succession. What is unknown about one does not stop the others.
pub fn successions<'a>(
    context: &GuardContext<'a>,
    mut judge: impl FnMut(&Succession<'a>) -> Known<Vec<Hazard>>,
) -> Judgement {
    let mut hazards = Vec::new();
    for (identity, succession) in leads(context)? {
        let judged = match succession {
            Ok(succession) if is_allowed(context, &succession) => continue,
            Ok(succession) => judge(&succession),
            Err(why) => Err(why),
        };
        match judged {
            Ok(found) => hazards.extend(found),
            Err(why) => {
                let unknown = Hazard::Unknown(why, Some(identity.clone()));
                hazards.extend((!context.allows(identity)).then_some(unknown));
            }
        }
    }
    Ok(hazards)
}

fn is_allowed(context: &GuardContext, Succession { old, new }: &Succession) -> bool {
    new.iter().chain([old]).any(|side| context.allows(side.identity()))
}

fn leads<'a>(context: &GuardContext<'a>) -> Known<Vec<Lead<'a>>> {
    let (mut leads, mut newcomers) = (Vec::new(), Vec::new());
    for new in rendered_workloads(context) {
        if context.changes.of(new.object).creates() {
            newcomers.push(new.clone());
        }
        let identity = new.identity();
        leads.extend(with_its_own_past(context, new).transpose().map(|found| (identity, found)));
    }
    let mut services = Vec::new();
    if let Some(first) = newcomers.first() {
        match handovers(context) {
            Ok(found) => services = found,
            Err(why) => leads.push((first.identity(), Err(why))),
        }
    }
    let newcomers = Roster::new(newcomers, context.catalog);
    let leaving = context.changes.leaving(context.objects)?;
    leads.extend(of_leavers(context, &leaving, &newcomers, &services));
    leads.extend(of_outsiders(context, &leaving, &newcomers, &services));
    Ok(leads)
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

/// A workload that leaves is followed by the newcomer that is most like it.
fn of_leavers<'a>(
    context: &GuardContext<'a>,
    leaving: &[&'a Live],
    newcomers: &Roster<'a>,
    handovers: &[Handover<'a>],
) -> Vec<Lead<'a>> {
    let (mut leads, mut leavers) = (Vec::new(), Vec::new());
    for live in leaving.iter().filter(|live| is_a_workload(live.identity(), context.catalog)) {
        match Workload::live(live, context.catalog) {
            Ok(old) => leavers.extend(old.has_claims().then_some(old)),
            Err(why) => leads.push((live.identity(), Err(why))),
        }
    }
    if leavers.is_empty() {
        return leads;
    }
    let leavers = Roster::new(leavers, context.catalog);
    let mut served_next = vec![BTreeSet::new(); leavers.all.len()];
    for Handover { before, after } in handovers {
        for old in leavers.selected_by(before) {
            served_next[old].extend(newcomers.selected_by(after));
        }
    }
    let candidates = Newcomers::new(&newcomers.all, &leavers.all, context.catalog);
    for (old, served_next) in leavers.all.into_iter().zip(served_next) {
        let new = candidates.successor_of(&old, &served_next).map(|at| newcomers.all[at].clone());
        leads.push((old.identity(), Ok(Succession { old, new })));
    }
    leads
}

/// A workload of another release has a successor here only if a Service moves from it.
fn of_outsiders<'a>(
    context: &GuardContext<'a>,
    leaving: &[&'a Live],
    newcomers: &Roster<'a>,
    handovers: &[Handover<'a>],
) -> Vec<Lead<'a>> {
    let leaving: HashSet<_> = leaving.iter().map(|live| live.identity()).collect();
    let (mut leads, mut by_namespace) = (Vec::new(), PerNamespace::new());
    for Handover { before, after } in
        handovers.iter().filter(|it| it.before.value != it.after.value)
    {
        let Some(&first) = newcomers.selected_by(after).first() else { continue };
        let new = &newcomers.all[first];
        let staying = by_namespace
            .beside(new.identity(), || outsiders_with_claims(context, new.identity(), &leaving));
        match staying {
            Ok(staying) => leads.extend(staying.selected_by(before).first().map(|&old| {
                let (old, successor) = (staying.all[old].clone(), Some(new.clone()));
                (new.identity(), Ok(Succession { old, new: successor }))
            })),
            Err(why) => leads.push((new.identity(), Err(why))),
        }
    }
    leads
}

fn outsiders_with_claims<'a>(
    context: &GuardContext<'a>,
    neighbour: &Identity,
    leaving: &HashSet<&Identity>,
) -> Known<Roster<'a>> {
    let staying = outsiders(context, &USER_KINDS[..3], neighbour)?
        .into_iter()
        .filter(|live| !leaving.contains(live.identity()))
        .map(|live| Workload::live(live, context.catalog));
    Ok(Roster::new(staying.filter_ok(Workload::has_claims).try_collect()?, context.catalog))
}
