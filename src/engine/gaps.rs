//! What guards needed to know, and could not. Each gap is a note or a failure, and never silent.

use std::collections::HashSet;
use std::mem::discriminant;

use anyhow::{Result, anyhow};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::{Settings, Unchecked};
use crate::changeset::Cause;
use crate::config::{Allow, AskServer};
use crate::findings::{Finding, Id, Severity};
use crate::guards::Guard;
use crate::manifest::Identity;
use crate::sources::Unreadable;
use crate::support::suggest;
use crate::support::wording::{Setting, way_to_a_new_snapshot, way_to_keep_live_values};

const MAX_LISTED: usize = 5;

pub struct Gap {
    pub guard: &'static Guard,
    pub object: Option<Identity>,
    pub cause: Box<Cause>,
}

impl Gap {
    /// Whether going on could let a harm through that the guard would have refused.
    fn stops_the_run(&self, settings: &Settings, refused: &HashSet<&Identity>) -> bool {
        let can_only_warn =
            settings.applier.is_told_to_uninstall() && !self.guard.refuses_an_uninstall;
        match *self.cause {
            Cause::NoManagedFields
            | Cause::ComesFirst(_)
            | Cause::Unforeseen(_)
            | Cause::NoReleasedVolumes(_) => false,
            Cause::DryRunForbidden | Cause::NoAnswer(_) | Cause::Aggregated => {
                settings.ask_server == AskServer::Always
            }
            // As with a dry run that cannot answer, the real apply fails loudly.
            Cause::Masked(..) if self.guard.foretells_rejections => false,
            Cause::NoNamespace(_) => true,
            _ => !can_only_warn && !self.object.iter().any(|object| refused.contains(object)),
        }
    }
}

/// The notes for the gaps that do not stop the run. It fails if there is any other.
pub fn notes(gaps: &[Gap], settings: &Settings, findings: &[Finding]) -> Result<Vec<Finding>> {
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
    let refused = errors.flat_map(|finding| &finding.object).collect();
    let fatal = gaps.iter().filter(|gap| gap.stops_the_run(settings, &refused)).collect_vec();
    if !fatal.is_empty() {
        return Err(failure(&fatal));
    }
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for gap in gaps {
        groups.entry((gap.guard.id, discriminant(&*gap.cause))).or_default().push(gap);
    }
    Ok(groups.values().map(|group| not_checked(group)).collect())
}

/// It names the first fact that is missing, and each guard that needs that fact.
fn failure(gaps: &[&Gap]) -> anyhow::Error {
    let Gap { cause, object, .. } = gaps[0];
    let same_cause = gaps.iter().filter(|gap| gap.cause == *cause);
    let guards = same_cause.clone().map(|gap| gap.guard.id.to_string()).unique().collect_vec();
    let for_objects = same_cause.map(|gap| match &gap.object {
        Some(object) => Allow::value_for(gap.guard.id, object),
        None => gap.guard.id.to_string(),
    });
    let for_objects = for_objects.unique().collect_vec();

    let message = match &**cause {
        Cause::NoNamespace(_) => return anyhow!("{cause}"),
        Cause::Forbidden(_) => return Unreadable(all_that_is_forbidden(gaps)).into(),
        Cause::UnreadableVersion { .. } => {
            let object = object.iter().join("");
            let message = format!(
                "{object}: {cause}; give the image a tag with its version, {}",
                skip(&for_objects)
            );
            return Unchecked(message).into();
        }
        Cause::NoRecord(release) => format!(
            "{cause}; add the output of `kubectl get secret -l owner=helm,name={release} -o yaml` to the file, or use `unclobber snapshot`"
        ),
        Cause::DryRunForbidden | Cause::NoAnswer(_) | Cause::Aggregated => format!(
            "{}: {cause}; with {} auto, unclobber goes on without the dry run",
            object.iter().join(""),
            Setting::AskServer
        ),
        Cause::Withheld(..) | Cause::Masked(..) => format!(
            "{cause}, which {} needs; {}; if the value is a secret, {}; {}",
            guards[0],
            way_to_a_new_snapshot(),
            way_to_keep_live_values(),
            skip(&for_objects)
        ),
        _ => format!("{cause}; {}, {}", way_to_a_new_snapshot(), skip(&guards)),
    };
    Unreadable(message).into()
}

/// A role is changed by asking someone, so one run names all that it lacks.
fn all_that_is_forbidden(gaps: &[&Gap]) -> String {
    let (mut permissions, mut guards) = (IndexSet::new(), IndexSet::new());
    for gap in gaps {
        if let Cause::Forbidden(permission) = &*gap.cause {
            permissions.insert(permission);
            guards.insert(gap.guard.id.to_string());
        }
    }
    let cause = Cause::Forbidden(permissions.iter().join(", and to "));
    format!("{cause}; grant it, {}", skip(&Vec::from_iter(guards)))
}

fn skip(allows: &[String]) -> String {
    format!("or go on without that protection: {}", Setting::AllowAll(allows))
}

/// One note for the gaps of one guard that have one kind of cause.
fn not_checked(gaps: &[&Gap]) -> Finding {
    let Gap { guard, cause, .. } = gaps[0];
    let objects = gaps.iter().flat_map(|gap| &gap.object).unique().collect_vec();
    let note = |which: &str| {
        Finding::note(Id::NotChecked, format!("{} could not check {which}: {cause}", guard.id))
    };
    let note = match objects[..] {
        [] => note("all that it should"),
        [only] => note("this object").about(only),
        _ => note(&suggest::first_few(&objects, MAX_LISTED)),
    };
    advice_for(cause).into_iter().fold(note, Finding::advise)
}

fn advice_for(cause: &Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::Unforeseen(inner) | Cause::NoReleasedVolumes(inner) => return advice_for(inner),
        Cause::Withheld(..) | Cause::NeverSought(_) | Cause::MayExist(_) => {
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
        _ => return None,
    })
}
