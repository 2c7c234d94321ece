//! All that a guard may look at, and what it returns.

use std::rc::Rc;

use super::declaration::GuardContext;
use crate::catalog::Claim;
use crate::changeset::{Known, Live, Query, Update};
use crate::findings::Finding;
use crate::manifest::{Identity, Kind, Object};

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
