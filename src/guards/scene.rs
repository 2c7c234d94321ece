//! All that a guard may look at.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::apply::{Applier, Method, Tool, Update};
use crate::config::Config;
use crate::live::{Halt, Query, Release, State};
use crate::manifest::{Identity, Kind, Object, ObjectId, keys};
use crate::rules::View;

pub struct Scene<'a> {
    pub view: View<'a>,
    pub live: &'a State,
    pub applier: &'a Applier,
    pub config: &'a Config,
    /// The Namespaces that a rule added.
    pub created: &'a HashSet<ObjectId>,
    by_identity: HashMap<&'a Identity, &'a Object>,
    by_kind: HashMap<Kind<'a>, Vec<&'a Object>>,
}

impl<'a> Scene<'a> {
    pub fn new(
        view: View<'a>,
        live: &'a State,
        applier: &'a Applier,
        config: &'a Config,
        created: &'a HashSet<ObjectId>,
    ) -> Self {
        let by_identity = view.objects.iter().map(|object| (&object.identity, object)).collect();
        let by_kind = view.objects.iter().into_group_map_by(|object| object.identity.kind());
        Self { view, live, applier, config, created, by_identity, by_kind }
    }

    pub fn in_stream(&self, identity: &Identity) -> Option<&'a Object> {
        self.by_identity.get(identity).copied()
    }

    pub fn all_in_stream(&self, kind: Kind<'a>) -> &[&'a Object] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// `object` over its live version; `None` if it is new, or is made anew each time.
    pub fn update(&self, object: &'a Object) -> Result<Option<Update<'a>>, Halt> {
        if object.identity.name.is_empty() || self.is_recreated(object) {
            return Ok(None);
        }
        self.live.require([Query::of(object)].into_iter().chain(self.release_query()))?;
        let Some(live) = self.live.get(Query::of(object))? else { return Ok(None) };
        let method = self.method()?;
        if method == Method::ServerSide {
            self.live.require_ownership(&self.applier.field_manager)?;
        }
        let released = self.release()?.and_then(|release| release.object(&object.identity));
        Ok(Some(Update::new(object, live, self.applier, method, released)))
    }

    pub fn method(&self) -> Result<Method, Halt> {
        Ok(match self.applier.method {
            Some(method) => method,
            None if self.release()?.is_none_or(|release| release.is_server_side) => {
                Method::ServerSide
            }
            None => Method::ClientSide,
        })
    }

    pub fn release(&self) -> Result<Option<&'a Release>, Halt> {
        self.release_query().map_or(Ok(None), |query| self.live.release(query))
    }

    fn release_query(&self) -> Option<Query> {
        let namespace = self.config.namespace.as_deref().map(Into::into);
        Some(Query::Release { name: self.applier.release()?.into(), namespace })
    }

    fn is_recreated(&self, object: &Object) -> bool {
        let has = |key| object.annotation(key).is_some();
        match self.applier.tool {
            Tool::Kubectl => false,
            Tool::Helm { .. } => has(keys::HELM_HOOK),
            Tool::ArgoCd => {
                let options = object.annotation(keys::ARGO_SYNC_OPTIONS).unwrap_or_default();
                object.is_hook()
                    || (options.contains("Force=true") && options.contains("Replace=true"))
            }
        }
    }
}
