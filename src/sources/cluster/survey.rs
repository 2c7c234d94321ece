//! Reads from a cluster outside a change set: whole lists, single objects, and what it serves.

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::requests::{Portion, RequestFailure};
use super::{AT_ONCE, ApiRead, Cluster, Connection, ServedResource, api_version, helm_storage};
use crate::changeset::{Cause, Known, Query, Unknown};
use crate::manifest::{Field, Identity, Kind};
use crate::sources::answer::Unreadable;
use crate::sources::release::{self, History};

pub struct Survey(Cluster);

pub struct ListRequest<'a> {
    pub kind: Kind<'a>,
    pub version: &'a str,
    /// `None` is all namespaces.
    pub namespace: Option<&'a str>,
    pub labels: Option<&'a str>,
    pub shape: Portion,
}

pub enum Listed<T> {
    Objects(Vec<T>),
    /// With the permission that is missing.
    Forbidden(String),
    /// The server does not have this kind under this version.
    NotServed,
}

impl<T> Listed<T> {
    /// For a caller that cannot go on without the list.
    pub fn required(self) -> Result<Vec<T>, Unreadable> {
        match self {
            Self::Objects(objects) => Ok(objects),
            Self::NotServed => Ok(Vec::new()),
            Self::Forbidden(permission) => Err(Unknown::from(Cause::Forbidden(permission)).into()),
        }
    }
}

#[derive(Clone)]
pub struct Capabilities {
    /// Such as `1.34.3`.
    pub version: String,
    /// Such as `apps/v1` and `apps/v1/Deployment`.
    pub apis: Vec<String>,
}

impl Survey {
    pub fn connect(connection: &Connection) -> Result<Self, Unreadable> {
        Cluster::connect(connection).map(Self)
    }

    /// Each object goes through `keep` as its page arrives, so a long list need not be held whole.
    pub fn lists<T>(
        &mut self,
        requests: &[ListRequest],
        keep: fn(Value) -> T,
    ) -> Result<Vec<Listed<T>>, Unreadable> {
        self.0
            .discover_all(requests.iter().map(|request| (request.kind.group, request.version)))?;
        let lists =
            stream::iter(requests).map(|request| self.list(request, keep)).buffered(AT_ONCE);
        self.0.runtime.block_on(lists.try_collect())
    }

    /// `None` if the object or its kind does not exist.
    pub fn get(&mut self, identity: &Identity, version: &str) -> Result<Option<Value>> {
        let query = Query::Objects { identity: identity.clone(), version: version.into() };
        let answer = self.0.answer(&[query])?.remove(0);
        Ok(answer.map_err(Unreadable::from)?.pop())
    }

    /// What Helm calls `.Capabilities`.
    pub fn capabilities(&self) -> Result<Capabilities, Unreadable> {
        let Cluster { requests, runtime, .. } = &self.0;
        let get = async |path: &str| {
            requests.get(path).await.map_err(|failure| requests.explain(failure, path))
        };
        runtime.block_on(async {
            let (version, groups) = (get("/version").await?, get("/apis").await?);
            let versions = Field::root(&groups)
                .get("groups")
                .items()
                .flat_map(|group| group.get("versions").items());
            let names =
                versions.filter_map(|version| version.get("groupVersion").str()).chain(["v1"]);
            let discovered = stream::iter(names).map(|name| {
                let (group, version) = Kind::group_and_version(name);
                self.0.discover(group, version)
            });
            // Argo CD too goes on without an aggregated API that is down.
            let is_aggregated = |Unreadable(why): &Unreadable| why.contains("503");
            let mut served = discovered.buffered(AT_ONCE).collect::<Vec<_>>().await;
            served.retain(|answer| !answer.as_ref().is_err_and(is_aggregated));
            let served = served.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter();
            let with_kinds = |(name, resources): (String, Vec<ServedResource>)| {
                Vec::from_iter(
                    resources
                        .iter()
                        .map(|resource| format!("{name}/{}", resource.api.kind))
                        .chain([name.clone()]),
                )
            };
            let release = version["gitVersion"]
                .as_str()
                .unwrap_or_default()
                .trim_start_matches('v')
                .split(['-', '+'])
                .next();
            Ok(Capabilities {
                version: release.unwrap_or_default().into(),
                apis: served.flat_map(with_kinds).collect(),
            })
        })
    }

    async fn list<T>(
        &self,
        request: &ListRequest<'_>,
        keep: fn(Value) -> T,
    ) -> Result<Listed<T>, Unreadable> {
        let ListRequest { kind, version, namespace, labels, shape } = *request;
        let served = &self.0.served[&api_version(kind.group, version)];
        let Some(resource) = served.iter().find(|resource| resource.api.kind == kind.name) else {
            return Ok(Listed::NotServed);
        };
        let read = ApiRead { identity: Identity::new(kind, namespace, "*"), version, labels: None };
        match self.0.list(resource, read.namespace(resource), labels, shape, keep).await {
            Ok(objects) => Ok(Listed::Objects(objects)),
            Err(RequestFailure::Forbidden) => Ok(Listed::Forbidden(read.permission(resource))),
            Err(failure) => Err(self.0.requests.explain(failure, &format!("the list of {kind}"))),
        }
    }
}

impl Connection {
    pub fn find(&self, identity: Identity, version: &str) -> Result<Known<Vec<Value>>> {
        let query = Query::Objects { identity, version: version.into() };
        Ok(Cluster::connect(self)?.answer(&[query])?.remove(0))
    }

    /// Whether Helm has this release, and has not uninstalled it.
    pub fn has_release(&self, name: &str, namespace: &str) -> Result<bool> {
        let labels = format!("owner=helm,name={name}");
        let (namespace, labels) = (Some(namespace), Some(&*labels));
        let request = ListRequest {
            kind: helm_storage()?,
            version: "v1",
            namespace,
            labels,
            shape: Portion::Metadata,
        };
        let records = Survey::connect(self)?
            .lists(&[request], std::convert::identity)?
            .remove(0)
            .required()?;
        let last = History::of(records.iter()).map(|history| history.last);
        Ok(last.is_some_and(|last| release::label(last, "status") != "uninstalled"))
    }
}
