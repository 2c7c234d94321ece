//! What guards needed to know, and could not. Each gap is a note or a failure, and never silent.

use std::mem::discriminant;

use anyhow::{Result, anyhow};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::changeset::Cause;
use crate::config::Allow;
use crate::manifest::{Finding, Id, Identity};
use crate::sources::Unreadable;
use crate::suggest;
use crate::wording::{Setting, way_to_keep_live_values};

const MAX_LISTED: usize = 5;

pub struct Gap {
    pub guard: Id,
    pub object: Option<Identity>,
    pub cause: Box<Cause>,
    /// The snapshot or the role may be older than the need, or the object is refused anyway.
    pub is_excused: bool,
}

/// The notes for the excused gaps. It fails if there is any other.
pub fn notes(gaps: &[Gap]) -> Result<Vec<Finding>> {
    if let Some(gap) = gaps.iter().find(|gap| !gap.is_excused) {
        return Err(failure(gap, gaps));
    }
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for gap in gaps {
        groups.entry((gap.guard, discriminant(&*gap.cause))).or_default().push(gap);
    }
    Ok(groups.values().map(|group| not_checked(group)).collect())
}

fn failure(Gap { cause, guard, object, .. }: &Gap, all: &[Gap]) -> anyhow::Error {
    let same_cause = all.iter().filter(|gap| !gap.is_excused && gap.cause == *cause);
    let allows =
        same_cause.map(|gap| Setting::Allow(gap.guard.name()).to_string()).unique().join(" ");
    let skip = format!("or skip this read, and lose that protection, with {allows}");
    let allow =
        object.as_ref().map_or(guard.to_string(), |object| Allow::value_for(*guard, object));
    let message = match **cause {
        Cause::NoNamespace(_) => return anyhow!("{cause}"),
        Cause::Forbidden(_) => format!("{cause}; grant it, {skip}"),
        Cause::DryRunForbidden | Cause::NoAnswer(_) | Cause::Aggregated => {
            format!(
                "{}: {cause}; with {} auto, unclobber goes on without the dry run",
                object.iter().join(""),
                Setting::AskServer
            )
        }
        Cause::Withheld(..) => {
            format!(
                "{cause}, which {guard} needs; {}, or {}",
                way_to_keep_live_values(),
                Setting::Allow(&allow).pass()
            )
        }
        _ => format!("{cause}; take a new snapshot with this input, config and flags, {skip}"),
    };
    Unreadable(message).into()
}

/// One note for the gaps of one guard that have one kind of cause.
fn not_checked(gaps: &[&Gap]) -> Finding {
    let Gap { guard, cause, .. } = gaps[0];
    let objects = gaps.iter().flat_map(|gap| &gap.object).unique().collect_vec();
    let note = |which: &str| {
        Finding::note(Id::NotChecked, format!("{guard} could not check {which}: {cause}"))
    };
    let note = match objects[..] {
        [] => note("all that it should"),
        [only] => note("this object").about(only),
        _ => note(&suggest::first_few(&objects, MAX_LISTED)),
    };
    let advice = match **cause {
        Cause::Withheld(..) | Cause::NeverSought(_) => {
            "take a new snapshot, or read from the cluster"
        }
        Cause::Forbidden(_) => {
            "grant that permission; `unclobber role` prints the roles that have it"
        }
        Cause::NoManagedFields => "write the live file with `kubectl get --show-managed-fields`",
        Cause::DryRunForbidden => {
            "grant the ClusterRole unclobber-dry-run, which `unclobber role` prints"
        }
        Cause::NoAnswer(_) => "try again later",
        Cause::ComesFirst(_) => "there is nothing to fix, and the other checks have run",
        _ => return note,
    };
    note.advise(advice)
}
