//! Which container reads which volume at which path, before the apply and after it. The guards for
//! data compare the two sides.

mod likeness;
mod roster;
mod succession;
pub mod values;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::volumes::STATUS;
use crate::catalog::{Catalog, Mount, Storage, mount_inputs, mounts, pods, references};
use crate::changeset::{Known, Live, LiveField, Role, Unknown, any_is_true};
use crate::guards::{Fields, GuardContext, Read};
use crate::manifest::{Field, Identity, Kind, Object, keys};
pub use succession::{Succession, successions};

pub const MOUNTS: Fields = Fields::Found(|context, object| mount_inputs(object, context.catalog));
pub const OWNERS: Fields = Fields::At("metadata.ownerReferences");
pub const REFERENCES: Fields = Fields::Found(|context, object| {
    references(object, context.catalog).into_iter().map(|reference| reference.field).collect()
});
const SELECTOR: Fields = Fields::Found(|_, object| {
    Vec::from_iter(object.is(Kind::SERVICE).then(|| object.root().at("spec.selector")))
});
const CLAIM_FIELDS: &[Fields] =
    &[OWNERS, STATUS, Fields::At("metadata.labels"), Fields::At("metadata.annotations")];
const USER_FIELDS: &[Fields] = &[
    MOUNTS,
    REFERENCES,
    OWNERS,
    Fields::At("metadata.annotations"),
    Fields::At("status.phase"),
    ENDINGS,
];
const ENDINGS: Fields = Fields::Found(|_, object| {
    if !object.is(Kind::JOB) {
        return Vec::new();
    }
    let conditions = object.root().at("status.conditions").items();
    conditions.flat_map(|condition| [condition.get("type"), condition.get("status")]).collect()
});

/// The kinds that may use a claim or a Secret from outside the apply.
pub const USER_KINDS: [Kind; 6] = [
    Kind::DEPLOYMENT,
    Kind::STATEFUL_SET,
    Kind::new("apps", "DaemonSet"),
    Kind::CRON_JOB,
    Kind::POD,
    Kind::JOB,
];

const fn users(kind: Kind<'static>) -> Read {
    Read::List(kind, USER_FIELDS, |_, _| false)
}

/// What a guard reads through this module.
pub const DATA_MAP: Read = Read::All(&[
    Read::Touched(&[MOUNTS, OWNERS, SELECTOR]),
    Read::List(Kind::PVC, CLAIM_FIELDS, |context, object| {
        mounts(object, context.catalog).iter().any(Mount::is_lasting)
    }),
    users(USER_KINDS[0]),
    users(USER_KINDS[1]),
    users(USER_KINDS[2]),
    users(USER_KINDS[3]),
    users(USER_KINDS[4]),
    users(USER_KINDS[5]),
]);

/// One version of a workload, or of a custom resource with claims.
#[derive(Clone)]
pub struct Workload<'a> {
    pub object: &'a Object,
    /// `None` if it comes from the render.
    pub live: Option<&'a Live>,
    pub mounts: Vec<Mount<'a>>,
}

impl<'a> Workload<'a> {
    pub fn rendered(object: &'a Object, catalog: &'a Catalog) -> Self {
        Self { object, live: None, mounts: mounts(object, catalog) }
    }

    pub fn live(live: &'a Live, catalog: &'a Catalog) -> Known<Self> {
        let object = live.having(|object| mount_inputs(object, catalog))?;
        Ok(Self { object, live: Some(live), mounts: mounts(object, catalog) })
    }

    pub fn identity(&self) -> &'a Identity {
        &self.object.identity
    }

    pub fn lasting_mounts(&self) -> impl Iterator<Item = &Mount<'a>> {
        self.mounts.iter().filter(|mount| mount.is_lasting())
    }

    /// Those of the container that has `mount`.
    pub fn mounts_beside(&self, mount: &Mount) -> Vec<&Mount<'a>> {
        let place = |mount: &Mount| mount.container.as_ref().map(|it| it.field.pointer.clone());
        self.mounts.iter().filter(|other| place(other) == place(mount)).collect()
    }

    pub fn has_claims(&self) -> bool {
        self.lasting_mounts().next().is_some()
    }

    pub fn uses(&self, pvc: &Identity) -> bool {
        pvc.namespace == self.identity().namespace
            && self.mounts.iter().any(|mount| is_on(mount, &pvc.name))
    }

    /// The live PVCs behind one of its mounts.
    pub fn claims_at(&self, context: &GuardContext<'a>, mount: &Mount) -> Known<Vec<&'a Live>> {
        let prefixes = match &mount.storage {
            Storage::Claim(name) => vec![name.to_string()],
            Storage::Template(patterns) => {
                patterns.iter().map(|pattern| pattern.prefix()).collect()
            }
            Storage::Scratch => Vec::new(),
        };
        let named =
            prefixes.iter().map(|prefix| context.pvcs_starting_with(self.identity(), prefix));
        named.flatten_ok().filter_ok(|pvc| is_on(mount, &pvc.identity().name)).collect()
    }

    /// All of its live PVCs.
    pub fn claims(&self, context: &GuardContext<'a>) -> Known<Vec<&'a Live>> {
        let all: Vec<_> = self
            .lasting_mounts()
            .map(|mount| self.claims_at(context, mount))
            .flatten_ok()
            .try_collect()?;
        Ok(all.into_iter().unique_by(|pvc| pvc.identity()).collect())
    }

    /// Whether its pods have all labels of `selector`, which must have some.
    pub fn is_selected_by(&self, selector: &Field, catalog: &Catalog) -> bool {
        let has_all = |labels: &Field| {
            selector.entries().all(|(key, value)| labels.value[key] == *value.value)
        };
        selector.has_content() && pods(self.object, catalog).iter().any(|pod| has_all(&pod.labels))
    }
}

pub fn is_on(mount: &Mount, pvc: &str) -> bool {
    match &mount.storage {
        Storage::Claim(name) => *name == pvc,
        Storage::Template(patterns) => patterns.iter().any(|pattern| pattern.takes(pvc)),
        Storage::Scratch => false,
    }
}

/// The rendered workloads that will go on running. Hooks and Jobs only visit the data.
pub fn rendered_workloads<'a>(context: &GuardContext<'a>) -> Vec<Workload<'a>> {
    let is_lasting = |object: &&Object| {
        context.changes.of(object).role == Role::Ordinary
            && is_a_workload(&object.identity, context.catalog)
    };
    context
        .objects
        .iter()
        .filter(is_lasting)
        .map(|object| Workload::rendered(object, context.catalog))
        .collect()
}

fn is_a_workload(identity: &Identity, catalog: &Catalog) -> bool {
    let kind = identity.kind();
    kind != Kind::JOB
        && catalog.row(kind).is_some_and(|row| kind.is_custom() || !row.pods.is_empty())
}

/// The live objects of `kinds` beside `neighbour` that the apply neither changes nor deletes. Those
/// that only follow another object, as a Deployment's pods do, are left out.
pub fn outsiders<'a>(
    context: &GuardContext<'a>,
    kinds: &[Kind],
    neighbour: &Identity,
) -> Known<Vec<&'a Live>> {
    // All are asked before any fails, so that they are fetched in one round.
    let lists = kinds.iter().map(|kind| context.list(*kind, neighbour)).collect_vec();
    let mut found = Vec::new();

    for live in lists.into_iter().flatten_ok() {
        let live = live.map_err(Unknown::of_outsiders)?;
        found.extend(stands_alone(context, live)?.then_some(live));
    }
    Ok(found)
}

fn stands_alone(context: &GuardContext, live: &Live) -> Known<bool> {
    let is_touched = |identity: &Identity| values::is_touched(context, identity);
    let owners = live.owners()?;
    Ok(!is_touched(live.identity())
        && !owners.iter().any(|owner| live.identity().is(Kind::POD) || is_touched(owner))
        && live.annotation(keys::HELM_HOOK)?.is_none()
        && !has_ended(live)?)
}

fn has_ended(live: &Live) -> Known<bool> {
    if !live.identity().is(Kind::JOB) {
        return Ok(matches!(live.root().at("status.phase").str()?, Some("Succeeded" | "Failed")));
    }
    let is_the_end = |condition: LiveField| {
        Ok(matches!(condition.get("type").str()?, Some("Complete" | "Failed"))
            && condition.get("status").str()? == Some("True"))
    };
    any_is_true(live.root().at("status.conditions").children()?.into_iter().map(is_the_end))
}

/// Which PVCs some workload uses after the apply.
pub struct ClaimsInUse<'a>(HashSet<&'a Identity>);

impl<'a> ClaimsInUse<'a> {
    /// In the namespace of `neighbour`. Bare pods do not count, since a workload may have left them behind.
    pub fn beside(context: &GuardContext<'a>, neighbour: &Identity) -> Known<Self> {
        let mut workloads = rendered_workloads(context);
        workloads.retain(|workload| workload.identity().namespace == neighbour.namespace);
        for live in outsiders(context, &USER_KINDS[..4], neighbour)? {
            workloads.push(Workload::live(live, context.catalog)?);
        }
        let claims = workloads.iter().map(|workload| workload.claims(context)).flatten_ok();
        claims.map_ok(Live::identity).try_collect().map(Self)
    }

    /// Adds those of the workloads that leave in this apply.
    pub fn or_until_now(mut self, context: &GuardContext<'a>, neighbour: &Identity) -> Known<Self> {
        for live in context.changes.leaving(context.objects)? {
            if live.identity().namespace == neighbour.namespace {
                let claims = Workload::live(live, context.catalog)?.claims(context)?;
                self.0.extend(claims.into_iter().map(Live::identity));
            }
        }
        Ok(self)
    }

    pub fn contains(&self, pvc: &Live) -> bool {
        self.0.contains(pvc.identity())
    }
}

/// Something that is worked out once for each namespace.
pub struct PerNamespace<T>(HashMap<Option<String>, Known<T>>);

impl<T> PerNamespace<T> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn beside(&mut self, neighbour: &Identity, work: impl FnOnce() -> Known<T>) -> Known<&T> {
        self.0
            .entry(neighbour.namespace.clone())
            .or_insert_with(work)
            .as_ref()
            .map_err(Clone::clone)
    }
}
