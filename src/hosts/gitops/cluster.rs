//! What the gate itself reads from the cluster. Each thing is read once.

use std::convert::identity;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::Result;
use serde_json::Value;

use super::failure::Failure;
use crate::changeset::Query;
use crate::manifest::{Identity, Kind};
use crate::sources::release::History;
use crate::sources::{
    Capabilities, Connection, HelmRecord, ListRequest, Location, Portion, Survey, helm_storage,
};
use crate::support::memo::Memo;

type SharedAnswer<T> = Result<T, Failure>;

pub struct GateCluster {
    pub connection: Connection,
    pub server: Option<String>,
    survey: Mutex<Survey>,
    capabilities: OnceLock<SharedAnswer<Capabilities>>,
    objects: Memo<Query, SharedAnswer<Option<Value>>>,
    lists: Memo<(Identity, String), SharedAnswer<Arc<Vec<Value>>>>,
}

impl GateCluster {
    pub fn connect(connection: Connection) -> Result<Self> {
        let connection = Connection { shared: Some(Default::default()), ..connection };
        Ok(Self {
            survey: Mutex::new(Survey::connect(&connection)?),
            server: connection.server(),
            connection,
            capabilities: OnceLock::new(),
            objects: Memo::default(),
            lists: Memo::default(),
        })
    }

    pub fn location(&self) -> Location {
        Location::Cluster(self.connection.clone().into())
    }

    pub fn get(&self, query: &Query) -> Result<Option<Value>> {
        let Query::Objects { identity, version } = query else { return Ok(None) };
        Ok(self.objects.get(query.clone(), || Ok(self.survey().get(identity, version)?))?)
    }

    /// The objects with `labels` in one namespace, or in all.
    pub fn list(
        &self,
        kind: Kind,
        version: &str,
        namespace: Option<&str>,
        labels: &str,
    ) -> Result<Arc<Vec<Value>>> {
        let key = (Identity::new(kind, namespace, version), labels.into());
        Ok(self.lists.get(key, || Ok(self.list_anew(kind, version, namespace, labels)?.into()))?)
    }

    /// The deployed revision of a Helm release, whose records are in `namespace`.
    pub fn release(&self, name: &str, namespace: &str) -> Result<Option<HelmRecord>> {
        let labels = format!("owner=helm,name={name},status=deployed");
        let records = self.list_anew(helm_storage()?, "v1", Some(namespace), &labels)?;
        let Some(History { last, .. }) = History::of(records.iter()) else { return Ok(None) };
        Ok(Some(HelmRecord::decode(last).map_err(|error| error.of_release(name))?))
    }

    pub fn capabilities(&self) -> Result<&Capabilities> {
        let read =
            || self.survey().capabilities().map_err(|error| anyhow::Error::from(error).into());
        Ok(self.capabilities.get_or_init(read).as_ref().map_err(Clone::clone)?)
    }

    fn list_anew(
        &self,
        kind: Kind,
        version: &str,
        namespace: Option<&str>,
        labels: &str,
    ) -> Result<Vec<Value>> {
        let labels = Some(labels).filter(|labels| !labels.is_empty());
        let request = ListRequest { kind, version, namespace, labels, shape: Portion::Whole };
        Ok(self.survey().lists(&[request], identity)?.remove(0).required()?)
    }

    fn survey(&self) -> MutexGuard<'_, Survey> {
        self.survey.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
