//! Reads whole lists from a cluster, with one request for each list and page.

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::requests::{Failure, Shape};
use super::{AT_ONCE, Cluster, Connection, Read, api_version};
use crate::manifest::{Identity, Kind};
use crate::sources::Unreadable;

pub struct Survey(Cluster);

pub struct ListRequest<'a> {
    pub kind: Kind<'a>,
    pub version: &'a str,
    /// `None` is all namespaces.
    pub namespace: Option<&'a str>,
    pub labels: Option<&'a str>,
    pub shape: Shape,
}

pub enum Listed {
    Objects(Vec<Value>),
    /// With the permission that is missing.
    Forbidden(String),
    /// The server does not have this kind under this version.
    NotServed,
}

impl Survey {
    pub fn connect(connection: &Connection) -> Result<Self, Unreadable> {
        Cluster::connect(connection).map(Self)
    }

    pub fn lists(&mut self, requests: &[ListRequest]) -> Result<Vec<Listed>, Unreadable> {
        self.0
            .discover_all(requests.iter().map(|request| (request.kind.group, request.version)))?;
        let lists = stream::iter(requests).map(|request| self.list(request)).buffered(AT_ONCE);
        self.0.runtime.block_on(lists.try_collect())
    }

    async fn list(&self, request: &ListRequest<'_>) -> Result<Listed, Unreadable> {
        let ListRequest { kind, version, namespace, labels, shape } = *request;
        let served = &self.0.served[&api_version(kind.group, version)];
        let Some(resource) = served.iter().find(|resource| resource.api.kind == kind.name) else {
            return Ok(Listed::NotServed);
        };
        let read = Read { identity: Identity::new(kind, namespace, "*"), version, labels: None };
        match self.0.list(resource, read.namespace(resource), labels, shape).await {
            Ok(objects) => Ok(Listed::Objects(objects)),
            Err(Failure::Forbidden) => Ok(Listed::Forbidden(read.permission(resource))),
            Err(failure) => Err(self.0.requests.explain(failure, &format!("the list of {kind}"))),
        }
    }
}
