//! Live state from an API server.

mod batches;
mod client;
mod connection;
mod credential;
mod dry_run;
mod listing;
mod requests;
mod survey;

use std::collections::{HashMap, HashSet};
use std::convert::identity;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::StatusCode;
use itertools::Itertools;
use kube::api::ListParams;
use kube::core::{ApiResource, DynamicObject, GroupVersionKind, Request, Resource as _};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::answer::{Answer, Unreadable};
use super::release::{self, History};
use crate::changeset::{Cause, Query};
use crate::manifest::{Identity, Kind};
pub use connection::{Connection, Overrides};
pub use requests::Portion;
use requests::{RequestFailure, Requests, path_segment};
pub use survey::{Capabilities, ListRequest, Listed, Survey};

const AT_ONCE: usize = 16;
const PAGE: u32 = 500;

pub struct Cluster {
    requests: Requests,
    runtime: Runtime,
    /// What each `apiVersion` serves. A group that is not installed serves nothing.
    served: HashMap<String, Vec<ServedResource>>,
}

#[derive(Clone)]
struct ServedResource {
    api: ApiResource,
    is_namespaced: bool,
    can_be_pruned: bool,
}

/// One query, as the API knows it.
struct ApiRead<'a> {
    identity: Identity,
    version: &'a str,
    /// Those of a Helm release's records.
    labels: Option<String>,
}

impl Cluster {
    pub fn connect(connection: &Connection) -> Result<Self, Unreadable> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Unreadable(error.to_string()))?;
        let requests = runtime.block_on(connection.open())?;
        Ok(Self { requests, runtime, served: HashMap::new() })
    }

    pub fn answer(&mut self, queries: &[Query]) -> Result<Vec<Answer>> {
        let reads: Vec<_> = queries.iter().map(ApiRead::of).try_collect()?;
        self.discover_all(reads.iter().map(|read| (&*read.identity.group, read.version)))?;
        let mut prefetched = self.runtime.block_on(self.prefetch(&reads));
        let answers = queries.iter().zip(&reads).map(|(query, read)| {
            let found = prefetched.remove(&(read.identity.clone(), read.version));
            self.answer_one(query, read, found)
        });
        self.runtime.block_on(stream::iter(answers).buffered(AT_ONCE).try_collect())
    }

    fn discover_all<'a>(
        &mut self,
        groups: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<(), Unreadable> {
        // The core group always exists, so it shows that a 404 comes from an API server at all.
        let groups = groups.chain([("", "v1")]).unique();
        let new = groups.filter(|it| !self.served.contains_key(&api_version(it.0, it.1)));
        let discoveries = stream::iter(new).map(|(group, version)| self.discover(group, version));
        let found: Vec<_> = self.runtime.block_on(discoveries.buffered(AT_ONCE).try_collect())?;
        self.served.extend(found);
        Ok(())
    }

    async fn answer_one(
        &self,
        query: &Query,
        read: &ApiRead<'_>,
        prefetched: Option<Value>,
    ) -> Result<Answer> {
        if let Some(object) = prefetched {
            return Ok(Ok(vec![object]));
        }
        let Some(resource) = self.resource(read).await? else { return Ok(Ok(Vec::new())) };
        if let Query::Definition { .. } = query {
            return Ok(self.definition(&resource).await);
        }
        if resource.is_namespaced && read.identity.namespace.is_none() && read.labels.is_none() {
            return Ok(Err(Cause::NoNamespace(read.identity.clone()).into()));
        }
        Ok(match (self.read(read, &resource).await, query) {
            (Ok(history), Query::Release { name, is_latest, .. }) => {
                Ok(release::summarize(name, *is_latest, &history)?)
            }
            (Ok(objects), _) => Ok(objects),
            (Err(RequestFailure::Forbidden), _) => {
                Err(Cause::Forbidden(read.permission(&resource)).into())
            }
            (Err(other), _) => return Err(self.requests.explain(other, &query.to_string()).into()),
        })
    }

    async fn definition(&self, ServedResource { api, .. }: &ServedResource) -> Answer {
        let name = path_segment(&format!("{}.{}", api.plural, api.group));
        let path = format!("/apis/{}/v1/customresourcedefinitions/{name}", Kind::CRD.group);
        // A prediction can do without the schema. It then shows more changes, and never fewer.
        Ok(self.requests.get(&path).await.into_iter().collect())
    }

    async fn discover(
        &self,
        group: &str,
        version: &str,
    ) -> Result<(String, Vec<ServedResource>), Unreadable> {
        let api_version = api_version(group, version);
        let path = format!("/{}/{api_version}", if group.is_empty() { "api" } else { "apis" });
        let listing = match self.requests.get(&path).await {
            Ok(listing) if listing["resources"].is_array() => listing,
            Err(RequestFailure::NotFound { .. }) if api_version != "v1" => Value::Null,
            Ok(_) => return Err(self.requests.explain(RequestFailure::Malformed, &path)),
            Err(failure) => return Err(self.requests.explain(failure, &path)),
        };
        let resource = |entry: &Value| {
            let plural = entry["name"].as_str().filter(|name| !name.contains('/'))?;
            let kind = GroupVersionKind::gvk(group, version, entry["kind"].as_str()?);
            Some(ServedResource {
                api: ApiResource::from_gvk_with_plural(&kind, plural),
                is_namespaced: entry["namespaced"] == true,
                can_be_pruned: ["list", "delete"].iter().all(|verb| {
                    entry["verbs"].as_array().is_some_and(|verbs| verbs.contains(&(*verb).into()))
                }),
            })
        };
        let entries = listing["resources"].as_array().into_iter().flatten();
        Ok((api_version, entries.filter_map(resource).collect()))
    }

    /// The object may exist under another version, if the same apply is to add this one.
    async fn resource(&self, read: &ApiRead<'_>) -> Result<Option<ServedResource>, Unreadable> {
        let Identity { group, kind, .. } = &read.identity;
        let find = |served: &[ServedResource]| {
            served.iter().find(|resource| resource.api.kind == *kind).cloned()
        };
        let found = find(&self.served[&api_version(group, read.version)]);
        if found.is_some() || group.is_empty() {
            return Ok(found);
        }
        let path = format!("/apis/{}", path_segment(group));
        let listing = match self.requests.get(&path).await {
            Err(RequestFailure::NotFound { .. }) => return Ok(None),
            listing => listing.map_err(|failure| self.requests.explain(failure, &path))?,
        };
        let versions = listing["versions"].as_array().into_iter().flatten();
        let versions = versions.filter_map(|entry| entry["version"].as_str());
        for version in versions.filter(|version| *version != read.version) {
            if let found @ Some(_) = find(&self.discover(group, version).await?.1) {
                return Ok(found);
            }
        }
        Ok(None)
    }

    async fn read(
        &self,
        read: &ApiRead<'_>,
        resource: &ServedResource,
    ) -> Result<Vec<Value>, RequestFailure> {
        let namespace = read.namespace(resource);
        if let Some(labels) = &read.labels {
            return self.records(resource, namespace, labels).await;
        }
        if read.is_list() {
            return self.list(resource, namespace, None, Portion::Whole, identity).await;
        }
        let path = format!("{}/{}", resource.path(namespace), path_segment(&read.identity.name));
        match self.requests.get(&path).await {
            Ok(object) if object["metadata"]["name"] == *read.identity.name => Ok(vec![object]),
            Ok(_) => Err(RequestFailure::Malformed),
            Err(RequestFailure::NotFound { from_api_server: true }) => Ok(Vec::new()),
            Err(failure) => Err(failure),
        }
    }

    /// A release can have many large records, so only those that matter are read whole.
    async fn records(
        &self,
        resource: &ServedResource,
        namespace: Option<&str>,
        labels: &str,
    ) -> Result<Vec<Value>, RequestFailure> {
        let all = self.list(resource, namespace, Some(labels), Portion::Metadata, identity).await?;
        if all.is_empty() {
            return Ok(all);
        }
        // If the name is in several namespaces, the caller must learn of each.
        let histories = all.iter().into_group_map_by(|it| it["metadata"]["namespace"].as_str());
        let revisions = (histories.into_values().filter_map(|it| History::of(it.into_iter())))
            .flat_map(|History { last, deployed }| deployed.into_iter().chain([last]))
            .map(|record| release::label(record, "version"))
            .unique()
            .join(",");
        let labels = format!("{labels},version in ({revisions})");
        self.list(resource, namespace, Some(&labels), Portion::Whole, identity).await
    }

    async fn list<T>(
        &self,
        resource: &ServedResource,
        namespace: Option<&str>,
        labels: Option<&str>,
        shape: Portion,
        keep: fn(Value) -> T,
    ) -> Result<Vec<T>, RequestFailure> {
        let mut parameters = ListParams::default().limit(PAGE);
        parameters.label_selector = labels.map(Into::into);
        let (mut objects, mut tokens) = (Vec::new(), HashSet::new());
        loop {
            let request = Request::new(resource.path(namespace)).list(&parameters);
            let uri = request.map_err(|_| RequestFailure::Malformed)?.uri().to_string();
            let mut page = match self.requests.get_as(shape, &uri).await {
                // The token has expired, so the list is read again in one piece.
                Err(RequestFailure::Status(StatusCode::GONE)) if parameters.limit.is_some() => {
                    (parameters.limit, parameters.continue_token) = (None, None);
                    objects.clear();
                    tokens.clear();
                    continue;
                }
                page => page?,
            };
            let items = match page.get_mut("items").map(Value::take) {
                Some(Value::Array(items)) => items,
                Some(Value::Null) if shape == Portion::Metadata => Vec::new(),
                _ => return Err(RequestFailure::Malformed),
            };
            let items = items.into_iter().filter(Value::is_object);
            objects.extend(items.map(|item| keep(resource.completed(item))));
            let token = page["metadata"]["continue"].as_str();
            parameters.continue_token = token.filter(|token| !token.is_empty()).map(Into::into);
            let Some(token) = &parameters.continue_token else { return Ok(objects) };
            if !tokens.insert(token.clone()) {
                return Err(RequestFailure::RepeatedPage);
            }
        }
    }
}

impl ServedResource {
    /// The items of a list may lack these two keys.
    fn completed(&self, mut item: Value) -> Value {
        item["apiVersion"] = self.api.api_version.as_str().into();
        item["kind"] = self.api.kind.as_str().into();
        item
    }
    fn path(&self, namespace: Option<&str>) -> String {
        DynamicObject::url_path(&self.api, namespace.map(path_segment).as_deref())
    }
}

impl<'a> ApiRead<'a> {
    fn of(query: &'a Query) -> Result<Self, Unreadable> {
        Ok(match query {
            Query::Objects { identity, version } => {
                Self { identity: identity.clone(), version, labels: None }
            }
            Query::Definition { group, kind, version } => Self {
                identity: Identity::new(Kind::new(group, kind), None, ""),
                version,
                labels: None,
            },
            Query::Release { name, namespace, .. } => Self {
                identity: Identity::new(helm_storage()?, namespace.as_deref(), "*"),
                version: "v1",
                labels: Some(format!("owner=helm,name={name}")),
            },
        })
    }

    fn is_list(&self) -> bool {
        self.identity.name == "*"
    }

    fn namespace(&self, resource: &ServedResource) -> Option<&str> {
        self.identity.namespace.as_deref().filter(|name| resource.is_namespaced && *name != "*")
    }

    fn permission(&self, resource: &ServedResource) -> String {
        let ApiResource { plural, group, .. } = &resource.api;
        let verb = if self.is_list() { "list" } else { "get" };
        let scope = match self.namespace(resource) {
            Some(namespace) => format!("in namespace {namespace}"),
            None => "at the cluster scope".into(),
        };
        format!("{verb} {} {scope}", Kind::new(group, plural))
    }
}

pub fn helm_storage() -> Result<Kind<'static>, Unreadable> {
    match std::env::var("HELM_DRIVER").unwrap_or_default().as_str() {
        "" | "secret" | "secrets" => Ok(Kind::SECRET),
        "configmap" | "configmaps" => Ok(Kind::CONFIG_MAP),
        other => {
            Err(Unreadable(format!("releases under HELM_DRIVER={other} are not in the cluster")))
        }
    }
}

fn api_version(group: &str, version: &str) -> String {
    let version = path_segment(version);
    if group.is_empty() { version } else { format!("{}/{version}", path_segment(group)) }
}
