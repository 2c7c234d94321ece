//! All that a guard may look at, and what it returns.

use json_patch::PatchOperation;
use std::rc::Rc;

use super::Guard;
use crate::catalog::{Catalog, Claim};
use crate::changeset::{ChangeSet, Known, Live, Query, Unknown, Update};
use crate::config::Config;
use crate::manifest::{Finding, Identity, Kind, Object, ObjectId, Objects, Severity};

pub trait GivenValues {
    /// Whether the user has given this text to the chart as a value. `None` if that is not known.
    fn has(&self, _text: &str) -> Option<bool> {
        None
    }

    /// Each password that the user has given, after its name.
    fn passwords(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

#[derive(Clone, Copy)]
pub struct GuardContext<'a> {
    pub guard: &'a Guard,
    /// With the fixes of earlier guards.
    pub objects: &'a Objects,
    pub changes: &'a ChangeSet,
    pub catalog: &'a Catalog,
    pub config: &'a Config,

    /// The hooks that Helm 3 keeps from the filter. They come from the second render.
    pub hidden_hooks: &'a [ObjectId],
    /// The same chart again, after the same rules.
    pub second_render: Option<&'a Objects>,
    /// The hidden hooks, rendered once more. `None` if they cannot hold a generated value.
    pub third_render: Option<&'a Objects>,
    /// The chart may generate values, and there is no way to render it again and find out.
    pub is_rendered_once: bool,
    /// What the input came from.
    pub chart: Option<&'a dyn GivenValues>,
}

impl<'a> GuardContext<'a> {
    pub fn rendered(&self, identity: &Identity) -> Option<&'a Object> {
        self.changes.rendered(identity).map(|id| &self.objects[id])
    }

    pub fn rendered_of_kind(
        &self,
        kind: Kind,
    ) -> impl Iterator<Item = &'a Object> + Clone + use<'a> {
        let objects = self.objects;
        self.changes.rendered_of_kind(kind).iter().map(move |&id| &objects[id])
    }

    pub fn update(&self, object: &'a Object) -> Known<Option<Update<'a>>> {
        self.changes.of(object).update(object)
    }

    /// The live objects of `kind` in the namespace of `neighbour`.
    pub fn list(&self, kind: Kind, neighbour: &Identity) -> Known<Vec<&'a Live>> {
        let all = self.changes.others(self.declared(Query::beside(neighbour, kind, "*")))?;
        Ok(all.iter().map(|live| &**live).collect())
    }

    /// Looks up objects of that list by a derived key. The index is built on first use, and cached under `by`.
    pub fn list_with(
        &self,
        (kind, neighbour): (Kind, &Identity),
        by: &'static str,
        keys_of: impl Fn(&'a Live) -> Known<Vec<String>>,
        key: &str,
    ) -> Known<Vec<&'a Live>> {
        self.changes.others_with(
            self.declared(Query::beside(neighbour, kind, "*")),
            by,
            keys_of,
            key,
        )
    }

    /// The live PVCs that are made from `claim` of `owner`, in use or not.
    pub fn pvcs_of(&self, owner: &Identity, claim: &Claim) -> Known<Vec<&'a Live>> {
        let mut found = Vec::new();
        for pattern in &claim.pvcs {
            let near = self.pvcs_starting_with(owner, &pattern.prefix())?;
            found
                .extend(near.into_iter().filter(|pvc| pattern.fit(&pvc.identity().name).is_some()));
        }
        Ok(found)
    }

    pub fn pvcs_starting_with(&self, neighbour: &Identity, prefix: &str) -> Known<Vec<&'a Live>> {
        let list = self.declared(Query::beside(neighbour, Kind::PVC, "*"));
        self.changes.state.starting_with(list, prefix)
    }

    /// The resources of a custom kind in all namespaces.
    pub fn resources(&self, kind: Kind) -> Known<&'a [Rc<Live>]> {
        let everywhere = Identity::new(kind, Some("*"), "*");
        self.changes.others(self.declared(Query::beside(&everywhere, kind, "*")))
    }

    pub fn get(&self, identity: &Identity) -> Known<Option<&'a Live>> {
        let query = self.declared(Query::beside(identity, identity.kind(), &identity.name));
        Ok(self.changes.others(query)?.last().map(|live| &**live))
    }

    fn declared(&self, query: Query) -> Query {
        debug_assert!(
            self.guard.reads().into_iter().any(|read| read.fields_of(&query).is_some()),
            "{} does not declare that it reads {query}",
            self.guard.id
        );
        query
    }

    /// The update, unless the API server has accepted it. That settles what it would reject.
    pub fn untried_update(&self, object: &'a Object) -> Known<Option<Update<'a>>> {
        if self.changes.of(object).accepted().is_some() { Ok(None) } else { self.update(object) }
    }

    /// Ties `finding` to an object, and to its place in the input if it has one.
    pub fn about(&self, identity: &Identity, finding: Finding) -> Finding {
        Finding { object_id: self.changes.rendered(identity), ..finding.about(identity) }
    }

    /// Whether the guard is switched off for this object.
    pub fn allows(&self, identity: &Identity) -> bool {
        self.config.allows(self.guard.id, identity)
    }
}

pub type Judgement = Result<Vec<Hazard>, Blocked>;

/// Why a guard cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Blocked {
    #[error(transparent)]
    Unknown(Unknown),
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

pub enum Hazard {
    /// An error is a refusal; a warning is only said.
    Unfixable(Finding),
    /// `check` reports `harm` as it is. The filter fixes it, and reports it at `severity`.
    Fixable { harm: Finding, fix: Vec<PatchOperation>, how: String, severity: Severity },
    /// A part that could not be judged, where the guard went on with the rest.
    Unknown(Unknown, Option<Identity>),
    /// Values that no report may show, wherever they stand.
    Secrets(Vec<String>),
    /// No harm, but a record to keep for the next run.
    Upkeep { object: ObjectId, operation: PatchOperation, why: &'static str },
}

impl Hazard {
    /// What a guard has found out about one object, if anything.
    pub fn of(found: Known<Option<Finding>>, about: &Identity) -> Option<Self> {
        found.map_or_else(
            |why| Some(Self::Unknown(why, Some(about.clone()))),
            |finding| finding.map(Self::from),
        )
    }

    pub fn harm(&self) -> Option<&Finding> {
        match self {
            Self::Unfixable(harm) | Self::Fixable { harm, .. } => Some(harm),
            Self::Unknown(..) | Self::Secrets(_) | Self::Upkeep { .. } => None,
        }
    }

    /// A fix that is only noted.
    pub fn fixable(
        harm: Finding,
        how: &str,
        fix: impl IntoIterator<Item = PatchOperation>,
    ) -> Self {
        let (fix, how) = (fix.into_iter().collect(), how.into());
        Self::Fixable { harm, fix, how, severity: Severity::Note }
    }
}

impl From<Unknown> for Blocked {
    fn from(unknown: Unknown) -> Self {
        Self::Unknown(unknown)
    }
}

impl From<Finding> for Hazard {
    fn from(finding: Finding) -> Self {
        Self::Unfixable(finding)
    }
}
