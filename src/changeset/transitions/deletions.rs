//! All that an apply deletes: what the applier deletes itself, and what goes with that.

use super::change_set::ChangeSet;
use crate::changeset::applier::deletion_cause::DeletionCause;
use crate::changeset::{Action, HelmVerb, Known, Live, Query, Role, Transition};
use crate::manifest::{Identity, Kind};

/// Deeper than any real chain of owners, so that a cycle ends.
const MAX_OWNERS: usize = 16;

/// An object that the applier deletes itself.
#[derive(Clone, Copy)]
pub struct Deletion<'a> {
    pub transition: &'a Transition,
    pub cause: DeletionCause,
}

impl ChangeSet {
    /// Each may yet turn out to be no deletion, where its `action` is unknown.
    pub fn deletions(&self) -> Known<Vec<Deletion<'_>>> {
        self.state.release()?;
        self.state
            .prunable
            .iter()
            .try_for_each(|query| self.state.answer(query.clone()).map(drop))?;
        let hooks = self
            .rendered
            .values()
            .filter(|transition| !self.deleted.contains_key(&transition.identity));
        Ok(self
            .deleted
            .values()
            .chain(hooks)
            .filter_map(|transition| self.deletion(&transition.identity))
            .collect())
    }

    pub fn deletion(&self, identity: &Identity) -> Option<Deletion<'_>> {
        let rendered = self.rendered(identity).map(|id| &self.rendered[&id]);
        if let Some(transition) = self.deleted.get(identity) {
            let by_helm = match rendered {
                Some(_) => DeletionCause::BecameHook,
                None if self.applier.verb() == Some(HelmVerb::Uninstall) => {
                    DeletionCause::Uninstall
                }
                None => DeletionCause::LeftRender,
            };
            return Some(Deletion { transition, cause: transition.pruned_for.unwrap_or(by_helm) });
        }
        let transition = rendered?;
        let cause = match (transition.role, &transition.action) {
            (_, Ok(Action::Create)) => return None,
            (Role::Hook(hook), _) if hook.deletes_after => DeletionCause::AfterHook,
            (Role::Hook(hook), _) if hook.deletes_first => DeletionCause::BeforeHook,
            (_, Ok(Action::Recreate)) => DeletionCause::Force,
            _ => return None,
        };
        Some(Deletion { transition, cause })
    }

    /// The deletion that takes `live` away: its own, its Namespace's, its CRD's or its owners'.
    pub fn deleted_with(&self, live: &Live) -> Known<Option<&Identity>> {
        self.follow_owners(live, MAX_OWNERS)
    }

    fn follow_owners(&self, live: &Live, depth: usize) -> Known<Option<&Identity>> {
        let identity = live.identity();
        if let found @ Some(_) = self.deleted_as(identity) {
            return Ok(found);
        }
        let mut found = None;
        // The garbage collector waits for the last owner.
        for owner in live.root().at("metadata.ownerReferences").read()?.items() {
            let [api_version, kind, name] =
                ["apiVersion", "kind", "name"].map(|key| owner.get(key).str().unwrap_or_default());
            let (group, version) = Kind::group_and_version(api_version);
            let query = Query::beside(identity, Kind::new(group, kind), name).under(version);
            let by = match self.deleted_as(&identity.neighbour(Kind::new(group, kind), name)) {
                None if depth > 0 => match self.others(query)?.first() {
                    Some(owner) => self.follow_owners(owner, depth - 1)?,
                    None => continue,
                },
                direct => direct,
            };
            let Some(by) = by else { return Ok(None) };
            found = found.or(Some(by));
        }
        Ok(found)
    }

    fn deleted_as(&self, identity: &Identity) -> Option<&Identity> {
        let namespace = identity.namespace.as_deref();
        let holder = namespace.map(|name| Identity::new(Kind::NAMESPACE, None, name));
        let direct = [Some(identity), holder.as_ref()].into_iter().flatten();
        let beyond = [&identity.name, "*"].map(|name| Identity::new(identity.kind(), None, name));
        let beyond = beyond.iter().filter_map(|taken| self.deleted_beyond.get(taken));
        direct
            .chain(beyond)
            .find_map(|identity| self.deletion(identity))
            .map(|deletion| &deletion.transition.identity)
    }
}
