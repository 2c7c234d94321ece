use super::data_map::{DATA_MAP, Succession, Workload, is_on, is_unbound, successions};
use super::{Guard, GuardContext, Hazard, Judge, Judgement, Stage};
use crate::catalog::{Mount, Obstacle, program};
use crate::changeset::Known;
use crate::manifest::{About, Finding, Id};

const ID: Id = Id::Guard(&About {
    name: "data-version",
    summary: "A database's new image cannot open the files that the old image has written",
    explanation: "The database would not start. PostgreSQL needs a migration for each major version. \
        MySQL, MongoDB, Elasticsearch and OpenSearch cannot skip certain versions. None of these \
        databases can go back to an older version, and neither can MariaDB. unclobber reads the \
        version from the image's tag, and ignores tags such as `latest`. Pin the old tag, and \
        migrate the data first. You can add other databases under `databases` in the config.",
});
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::Whole(judge), &[DATA_MAP]).judging_stand_ins();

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
    let versions = || {
        let (old_image, new_image) = before.image().zip(after.image())?;
        // A sidecar may run another version's client.
        let is_unchanged = |workload: &Workload, image| {
            workload.lasting_mounts().any(|mount| mount.image() == Some(image))
        };
        if is_unchanged(old, new_image) && is_unchanged(new, old_image) {
            return None;
        }
        let database = context.catalog.database(old_image)?;
        let is_same_database = context.catalog.database(new_image)?.name == database.name;
        let (from, to) = database.version_of(old_image).zip(database.version_of(new_image))?;
        let obstacle = database.obstacle(&from, &to).filter(|_| is_same_database)?;
        Some((&database.name, from, to, obstacle))
    };
    let Some((name, from, to, obstacle)) = versions() else { return Ok(None) };
    let claims = old.claims_at(context, before)?;
    let shared = claims.iter().find(|pvc| {
        !is_unbound(pvc) && new.uses(pvc.identity()) && is_on(after, &pvc.identity().name)
    });
    let Some(pvc) = shared.map(|pvc| &pvc.identity().name) else { return Ok(None) };
    if obstacle != Obstacle::Downgrade
        && new.mounts.iter().any(|mount| is_on(mount, pvc) && migrates(mount))
    {
        return Ok(None);
    }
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
    let image = after
        .container
        .as_ref()
        .map_or(after.field.clone(), |container| container.field.get("image"));
    Ok(Some(Finding::error(ID, message).at(new.object, &image).advise(advice)))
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
