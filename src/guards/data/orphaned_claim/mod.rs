pub mod leftovers;

use std::path::Path;

use itertools::Itertools;

use crate::catalog::{Mount, Storage, lasting_claims, pods, references};
use crate::changeset::{DeletionCause, DoWithout, HelmVerb, Known, Live, any_is_true};
use crate::findings::{About, Advice, Finding, Id, Severity};
use crate::guards::shared::data_map::{
    ClaimsInUse, DATA_MAP, PerNamespace, Succession, Workload, successions,
};
use crate::guards::shared::migration::leave;
use crate::guards::shared::passwords::{
    DATA_KEYS, is_the_only_copy, keys_of, passwords_read, save_command,
};
use crate::guards::shared::volumes::{is_pending, is_unbound};
use crate::guards::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::Kind;

const ID: Id = Id::Guard(&About {
    name: "orphaned-claim",
    summary: "A workload would start with no data, while its data stays in a PVC that nothing uses",
    explanation: "A workload finds its PVC by name. If the workload or the claim is renamed, or the \
        claim becomes an `emptyDir` or is no longer mounted, the application starts empty. unclobber refuses that. It also \
        refuses to delete a workload together with the only copy of its password, while its PVC \
        stays. It warns if a PVC is only left unused, or if a released volume once belonged to the \
        name of a new claim. Keep the old names, or copy the data first.",
});
const CREATED: &str = "metadata.creationTimestamp";
const READS: &[Read] = &[
    DATA_MAP,
    Read::Touched(&[DATA_KEYS]),
    Read::List(Kind::PVC, &[Fields::At(CREATED)], |_, _| false),
];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), READS)
    .refusing_an_uninstall()
    .judging_stand_ins();

fn judge(context: &GuardContext) -> Judgement {
    let mut in_use = PerNamespace::new();
    successions(context, |succession| {
        let left = left_behind(context, succession)?;
        let Succession { old, new } = succession;
        if left.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(refusal) =
            new.as_ref().map(|new| empty_start(context, old, new, &left)).transpose()?.flatten()
        {
            return Ok(vec![refusal.into()]);
        }
        let in_use =
            in_use.beside(old.identity(), || ClaimsInUse::beside(context, old.identity()))?;
        let claims =
            left.iter().flat_map(|(_, claims)| claims).copied().unique_by(|pvc| pvc.identity());
        let unused = claims.filter(|pvc| !in_use.contains(pvc)).collect_vec();
        if unused.is_empty() {
            return Ok(Vec::new());
        }
        let finding = (lost_password(context, old, &unused)?)
            .or_else(|| dropped_mount(context, new.as_ref()?, &left, &unused))
            .unwrap_or_else(|| left_unused(context, old, &unused));
        Ok(vec![finding.into()])
    })
}

type LeftBehind<'s, 'a> = Vec<(&'s Mount<'a>, Vec<&'a Live>)>;

/// Each old mount whose PVCs stay in the cluster, and of which the successor uses none.
fn left_behind<'s, 'a>(
    context: &GuardContext<'a>,
    Succession { old, new }: &'s Succession<'a>,
) -> Known<LeftBehind<'s, 'a>> {
    let mut left = Vec::new();
    // `pruned-state` speaks for the claims that an operator may delete with its resource.
    if old.identity().kind().is_custom() && context.changes.deletion(old.identity()).is_some() {
        return Ok(left);
    }
    for mount in old.lasting_mounts().filter(|mount| !mount.is_read_only) {
        let is_same = |other: &Mount| matches!((&other.storage, &mount.storage), (Storage::Claim(one), Storage::Claim(other)) if one == other);
        if new.as_ref().is_some_and(|new| {
            new.identity().namespace == old.identity().namespace && new.mounts.iter().any(is_same)
        }) {
            continue;
        }
        let claims = old.claims_at(context, mount)?;
        if claims.iter().any(|pvc| new.as_ref().is_some_and(|new| new.uses(pvc.identity()))) {
            continue;
        }
        let mut staying = Vec::new();
        for pvc in claims {
            staying.extend(context.changes.deleted_with(pvc)?.is_none().then_some(pvc));
        }
        left.extend((!staying.is_empty()).then_some((mount, staying)));
    }
    Ok(left)
}

fn empty_start<'a>(
    context: &GuardContext<'a>,
    old: &Workload<'a>,
    new: &Workload<'a>,
    left: &LeftBehind<'_, 'a>,
) -> Known<Option<Finding>> {
    for (old_mount, claims) in left {
        let overlaps = |mount: &&Mount| {
            let (old_path, new_path) = (Path::new(old_mount.path), Path::new(mount.path));
            !old_mount.path.is_empty()
                && !mount.path.is_empty()
                && (old_path.starts_with(new_path)
                    || (mount.is_lasting() && new_path.starts_with(old_path)))
        };
        let in_its_place = new
            .mounts
            .iter()
            .filter(overlaps)
            .max_by_key(|mount| (mount.path == old_mount.path, mount.is_lasting()));
        let elsewhere = new
            .mounts
            .iter()
            .filter(|mount| mount.is_lasting() || mount.volume == old_mount.volume);
        for mount in in_its_place.map_or_else(|| elsewhere.collect(), |mount| vec![mount]) {
            let storage = match starts_empty(context, new, mount, claims)? {
                true if mount.is_lasting() => "new, empty claims",
                true => "an empty scratch volume",
                false
                    if in_its_place.is_some()
                        && are_older(&new.claims_at(context, mount)?, claims)? =>
                {
                    "the outdated data of an older claim"
                }
                false => continue,
            };
            let names = claims.iter().map(|pvc| &pvc.identity().name).join(", ");
            let (subject, advice) = match (&old_mount.storage, old.identity() == new.identity()) {
                (Storage::Claim(name), true) => (
                    "it".into(),
                    format!("mount PVC {name} again; many charts take its name as `existingClaim`"),
                ),
                (_, true) => {
                    ("it".into(), format!("keep the claim template {} as it was", old_mount.volume))
                }
                (_, false) => (
                    format!("it takes the place of {}, but", old.identity()),
                    format!(
                        "keep the name {}, as with the chart's `fullnameOverride`",
                        old.identity().name
                    ),
                ),
            };
            let message =
                format!("{subject} would start on {storage}, and leave the data in {names}");
            let finding = Finding::error(ID, message).at(new.object, &mount.field).advise(advice);
            return Ok(Some(finding.advise(
                "or stop the workload, and copy the data into claims of the new names first",
            )));
        }
    }
    Ok(None)
}

/// The same container goes on, with nothing in the place of a claim that has data.
fn dropped_mount(
    context: &GuardContext,
    new: &Workload,
    left: &LeftBehind,
    unused: &[&Live],
) -> Option<Finding> {
    let containers = pods(new.object, context.catalog).into_iter().flat_map(|pod| pod.containers);
    let names = containers.filter(|it| !it.runs_first).map(|it| it.name).collect_vec();
    left.iter().find_map(|(mount, claims)| {
        let container =
            mount.container.as_ref().filter(|it| !it.runs_first && names.contains(&it.name))?;
        let path = Path::new(mount.path);
        if new
            .lasting_mounts()
            .any(|other| path.starts_with(other.path) || Path::new(other.path).starts_with(path))
        {
            return None;
        }
        let has_data = |pvc: &&&Live| {
            !is_unbound(pvc) && unused.iter().any(|it| it.identity() == pvc.identity())
        };
        let pvc = &claims.iter().find(has_data)?.identity().name;
        let message = format!(
            "container {} would start with nothing at {}, and leave the data in {pvc}",
            container.name, mount.path
        );
        let advice = "mount the claim again; the chart may have renamed its values for storage";
        Some(Finding::error(ID, message).on(new.object).advise(advice))
    })
}

/// Whether `mount` gets no data: neither an existing volume, nor a copy of one.
fn starts_empty<'a>(
    context: &GuardContext<'a>,
    new: &Workload<'a>,
    mount: &Mount,
    old_claims: &[&Live],
) -> Known<bool> {
    let spec = match mount.storage {
        Storage::Scratch => return Ok(true),
        Storage::Claim(name) => context
            .rendered(&new.identity().neighbour(Kind::PVC, name))
            .map(|pvc| pvc.root().get("spec")),
        Storage::Template(_) => lasting_claims(new.object, context.catalog)
            .into_iter()
            .find(|claim| claim.name == mount.volume)
            .map(|claim| claim.spec),
    };
    let is_filled = spec.is_some_and(|spec| {
        ["dataSource", "dataSourceRef", "volumeName"].iter().any(|key| spec.get(key).has_content())
    });
    if is_filled {
        return Ok(false);
    }
    let had_data = !old_claims.iter().all(|old| is_unbound(old));
    let has_data = |pvc: &Live| Ok(!had_data || !is_pending(pvc)?);
    Ok(!any_is_true(new.claims_at(context, mount)?.into_iter().map(has_data))?)
}

/// A copy of the data would be in a newer claim.
fn are_older(next: &[&Live], current: &[&Live]) -> Known<bool> {
    fn oldest<'a>(claims: &[&'a Live]) -> Known<Option<&'a str>> {
        let times = claims.iter().map(|pvc| pvc.root().at(CREATED).str());
        times.flatten_ok().process_results(|times| times.min())
    }
    let Some(next) = oldest(next)? else { return Ok(false) };
    Ok(oldest(current)?.is_some_and(|current| next < current))
}

fn lost_password(
    context: &GuardContext,
    old: &Workload,
    claims: &[&Live],
) -> Known<Option<Finding>> {
    for secret in references(old.object, context.catalog)
        .into_iter()
        .map(|reference| reference.target)
        .unique()
    {
        let deletion = context
            .changes
            .deletion(&secret)
            .filter(|deletion| secret.is(Kind::SECRET) && !deletion.cause.creates_again());
        let Some((deletion, Some(live))) = deletion
            .map(|deletion| deletion.transition.live().map(|live| (deletion, live)))
            .transpose()?
        else {
            continue;
        };
        let keys = passwords_read(old.object, &secret, &keys_of(live)?, context.catalog);
        // An uninstall is no danger to a password that the user has in a values file.
        let is_in_the_values = |key: &&str| {
            let value = live.secret_value(key).if_known("it then counts as the only copy");
            value.flatten().is_some_and(|value| context.changes.state.is_among_the_values(&value))
        };
        let is_uninstall = deletion.cause == DeletionCause::Uninstall;
        let keys =
            keys.into_iter().filter(|key| !(is_uninstall && is_in_the_values(key))).collect_vec();
        let has_data = !claims.iter().all(|pvc| is_unbound(pvc));
        if !is_the_only_copy(context, live, &keys) || (is_uninstall && !has_data) {
            continue;
        }
        let message = format!(
            "its data stays in {}, but {secret} would be deleted, which has the only copy of `{}`",
            claims.iter().map(|pvc| &pvc.identity().name).join(", "),
            keys.join("`, `")
        );
        let advice = match deletion.cause {
            DeletionCause::Uninstall => {
                Advice::to_run("save the Secret first", [save_command(&secret)])
            }
            cause => leave(&secret, cause).after("keep the Secret, and "),
        };
        return Ok(Some(context.about(old.identity(), Finding::error(ID, message).advise(advice))));
    }
    Ok(None)
}

fn left_unused(context: &GuardContext, old: &Workload, claims: &[&Live]) -> Finding {
    let names = claims.iter().map(|pvc| &pvc.identity().name).join(", ");
    // An uninstall is meant to stop the workload.
    let severity = if context.changes.verb() == Some(HelmVerb::Uninstall) {
        Severity::Note
    } else {
        Severity::Warning
    };
    let finding =
        Finding::new(ID, severity, format!("its data stays in {names}, which nothing would use"));
    context.about(
        old.identity(),
        finding.advise("if you no longer need the data, delete the PVC afterwards"),
    )
}
