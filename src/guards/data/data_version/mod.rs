mod history;

use crate::catalog::{Database, GoesBack, Mount, Obstacle, Version, program};
use crate::changeset::{Cause, DoWithout, Known};
use crate::findings::{About, Finding, Id, Severity};
use crate::guards::shared::data_map::{DATA_MAP, Succession, Workload, is_on, successions};
use crate::guards::shared::volumes::is_unbound;
use crate::guards::{Guard, GuardContext, Hazard, Judge, Judgement, Stage};

const ID: Id = Id::Guard(&About {
    name: "data-version",
    summary: "A database's new image cannot open the files that the old image has written",
    explanation: "The database would not start. PostgreSQL needs a migration for each major version. \
                Others cannot skip certain versions, and most cannot go back to an older one. unclobber \
        reads the version from the image's tag. If the new tag shows none, as `latest` does, the run \
        stops with exit code 3. Pin the old tag, and migrate the data first. After a wrong upgrade, \
        you may go back to the version that wrote the files. You can add other databases under \
        `databases` in the config.",
});
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::Whole(judge), &[DATA_MAP, history::HISTORY])
        .judging_stand_ins();

fn judge(context: &GuardContext) -> Judgement {
    successions(context, |Succession { old, new }| {
        let Some(new) = new else { return Ok(Vec::new()) };
        let is_a_server = |mount: &&Mount| mount.is_of_a_main_container() && !mount.is_read_only;
        for before in old.lasting_mounts().filter(is_a_server) {
            for after in new.lasting_mounts().filter(is_a_server) {
                if let Some(refusal) = judge_pair(context, (old, before), (new, after))? {
                    return Ok(vec![Hazard::from(refusal)]);
                }
            }
        }
        Ok(Vec::new())
    })
}

fn judge_pair<'a>(
    context: &GuardContext<'a>,
    (old, before): (&Workload<'a>, &Mount),
    (new, after): (&Workload, &Mount),
) -> Known<Option<Finding>> {
    let Some((old_image, new_image)) = before.image().zip(after.image()) else { return Ok(None) };
    // A sidecar may run another version's client.
    let has =
        |workload: &Workload, image| workload.lasting_mounts().any(|it| it.image() == Some(image));
    let databases = [old_image, new_image].map(|image| context.catalog.database(image));
    let [Some(old_database), Some(database)] = databases else { return Ok(None) };
    if has(old, new_image) && has(new, old_image) {
        return Ok(None);
    }
    let (from, to) = (old_database.version_of(old_image), database.version_of(new_image));
    let change = match (from, to) {
        (from, _) if old_database.name != database.name => {
            match database.opens(old_database, from.as_ref()) {
                _ if has(new, old_image) || has(old, new_image) => return Ok(None),
                Some(true) => return Ok(None),
                opens => {
                    VersionChange::OtherDatabase { from: old_database, is_sure: opens.is_some() }
                }
            }
        }
        (Some(from), Some(to)) => match database.obstacle(&from, &to) {
            Some(obstacle) => VersionChange::Versions { from, to, obstacle },
            None => return Ok(None),
        },
        _ if !database.is_at_risk_from(new_image) => return Ok(None),
        (Some(from), None) => VersionChange::ToUnreadable(from),
        (None, _) => VersionChange::FromUnreadable,
    };
    let claims = old.claims_at(context, before)?;
    let shared = claims.iter().find(|pvc| {
        !is_unbound(pvc) && new.uses(pvc.identity()) && is_on(after, &pvc.identity().name)
    });
    let Some(pvc) = shared.map(|pvc| &pvc.identity().name) else { return Ok(None) };
    let is_a_downgrade =
        matches!(change, VersionChange::Versions { obstacle: Obstacle::Downgrade, .. });
    if !is_a_downgrade && new.mounts.iter().any(|mount| is_on(mount, pvc) && migrates(mount)) {
        return Ok(None);
    }
    let name = &database.name;
    let finding = match change {
        VersionChange::ToUnreadable(from) => {
            let (database, image) = (format!("{name} {from}"), new_image.into());
            return Err(Cause::UnreadableVersion { database, image }.into());
        }
        VersionChange::FromUnreadable => Finding::note(
            ID,
            format!(
                "the old tag shows no version, so unclobber cannot tell whether this {name} opens the files on PVC {pvc}"
            ),
        ),
        VersionChange::OtherDatabase { from, is_sure } => {
            let (severity, verb) =
                if is_sure { (Severity::Error, "cannot") } else { (Severity::Warning, "may not") };
            let message =
                format!("{name} {verb} open the files that {} has written to PVC {pvc}", from.name);
            Finding::new(ID, severity, message)
                .advise("dump the data, and restore it into a new claim")
        }
        VersionChange::Versions { from, to, obstacle } => {
            match way_back(context, old, database, (&from, &to))? {
                Some(finding) => finding,
                None => refusal(name, (&from, &to), obstacle, pvc),
            }
        }
    };
    let image = after.container.as_ref().map_or(after.field.clone(), |it| it.field.get("image"));
    Ok(Some(finding.at(new.object, &image)))
}

enum VersionChange<'a> {
    Versions { from: Version, to: Version, obstacle: Obstacle },
    OtherDatabase { from: &'a Database, is_sure: bool },
    ToUnreadable(Version),
    FromUnreadable,
}

/// The remark, if the change goes back to the version that has written the files.
fn way_back(
    context: &GuardContext,
    old: &Workload,
    database: &Database,
    (from, to): (&Version, &Version),
) -> Known<Option<Finding>> {
    let has_never_started = database.obstacle(to, from).is_some()
        && old.live.is_some_and(|live| !history::is_running(live));
    let may_be_undone =
        database.goes_back == GoesBack::AfterAnUpgrade && database.obstacle(to, from).is_none();
    if !has_never_started && !may_be_undone {
        return Ok(None);
    }
    let earlier = history::version_before(context, old, (database, from));
    let earlier = earlier.if_readable("the change is then refused")?.flatten();
    let name = &database.name;
    Ok((earlier.as_ref() == Some(to)).then(|| match has_never_started {
        true => Finding::note(
            ID,
            format!("{name} goes back to version {to}, which has written the files"),
        ),
        false => Finding::warning(
            ID,
            format!(
                "{name} {to} opens these files only if the upgrade to {from} was not made final"
            ),
        )
        .advise("check that first, as the database's manual says on downgrades"),
    }))
}

fn refusal(name: &str, (from, to): (&Version, &Version), obstacle: Obstacle, pvc: &str) -> Finding {
    let advice = match obstacle {
        Obstacle::Skips(step) => format!(
            "upgrade to {step} first, and finish that upgrade as the database's manual says"
        ),
        Obstacle::NeedsMigration => format!(
            "pin the image to version {from}; to upgrade, dump the data and restore it into a new claim"
        ),
        Obstacle::Downgrade => {
            format!("keep version {from}; to go back, restore a backup into a new claim")
        }
    };
    let message =
        format!("{name} {to} cannot open the files that version {from} has written to PVC {pvc}");
    Finding::error(ID, message).advise(advice)
}

/// Whether an init container says by its name or its image that it upgrades the files.
fn migrates(mount: &Mount) -> bool {
    let init_container = mount.container.as_ref().filter(|container| container.runs_first);
    init_container.is_some_and(|container| {
        [container.name, mount.image().map_or("", program)]
            .iter()
            .any(|name| name.contains("upgrade"))
    })
}
