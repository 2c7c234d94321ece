//! Sends dry runs, and sorts the answers into verdicts and failures to give one.

use std::collections::HashSet;

use futures_util::{StreamExt, stream};
use http::StatusCode;
use itertools::Itertools;
use serde_json::Value;

use super::requests::{RequestFailure, path_segment};
use super::{AT_ONCE, Cluster, ServedResource, api_version};
use crate::changeset::{Cause, DryRun, Known, Rejection, Reply, Write};
use crate::manifest::Kind;
use crate::sources::answer::Unreadable;

impl Cluster {
    pub fn dry_run(&mut self, runs: &[DryRun]) -> Result<Vec<Known<Reply>>, Unreadable> {
        self.discover_all(runs.iter().map(|run| (&*run.identity.group, &*run.version)))?;
        let this = &*self;
        let sent = runs.iter().filter(|run| run.write.is_some()).filter_map(|run| this.served(run));
        let local = stream::iter(sent.unique_by(|resource| &resource.api.api_version))
            .map(|it| async move { this.is_local(it).await.then_some(&*it.api.api_version) });
        Ok(self.runtime.block_on(async {
            let local: Vec<_> = local.buffered(AT_ONCE).collect().await;
            let local: HashSet<_> = local.into_iter().flatten().collect();
            stream::iter(runs)
                .map(|run| this.try_one(run, &local))
                .buffered(AT_ONCE)
                .collect()
                .await
        }))
    }

    fn served(&self, run: &DryRun) -> Option<&ServedResource> {
        let served = &self.served[&api_version(&run.identity.group, &run.version)];
        served.iter().find(|resource| resource.api.kind == run.identity.kind)
    }

    /// Whether the API server serves this version itself, as its own or by a CRD.
    async fn is_local(&self, ServedResource { api, .. }: &ServedResource) -> bool {
        if api.group.is_empty() {
            return true;
        }
        let name = path_segment(&format!("{}.{}", api.version, api.group));
        let path = format!("/apis/{}/v1/apiservices/{name}", Kind::API_SERVICE.group);
        match self.requests.get(&path).await {
            Ok(service) => service["kind"] == "APIService" && service["spec"]["service"].is_null(),
            Err(RequestFailure::Forbidden) => Kind::new(&api.group, &api.kind).is_built_in(),
            Err(_) => false,
        }
    }

    async fn try_one(&self, run: &DryRun, local: &HashSet<&str>) -> Known<Reply> {
        let Some(resource) = self.served(run) else { return Ok(Reply::NotServed) };
        let Some(write) = run.write else { return Ok(Reply::Unchanged) };
        if !local.contains(&*resource.api.api_version) {
            return Err(Cause::Aggregated.into());
        }
        let namespace =
            if resource.is_namespaced { run.identity.namespace.as_deref() } else { None };
        let mut path = resource.path(namespace);
        if write != Write::Create {
            path = format!("{path}/{}", path_segment(&run.identity.name));
        }
        match self.requests.dry_run(&path, write, run).await {
            Ok(reply) if write == Write::Delete && is_gone(reply.status()) => Ok(Reply::Unchanged),
            Ok(reply) => verdict(reply.status(), reply.into_body().unwrap_or_default()),
            Err(RequestFailure::Timeout) => Err(Cause::NoAnswer("timeout".into()).into()),
            Err(_) => Err(Cause::NoAnswer("the connection failed".into()).into()),
        }
    }
}

fn is_gone(status: StatusCode) -> bool {
    status.is_success() || status == StatusCode::NOT_FOUND
}

fn verdict(status: StatusCode, body: Value) -> Known<Reply> {
    let no_answer = || Cause::NoAnswer(status.to_string()).into();
    if status.is_success() {
        return Reply::accepted(body).ok_or_else(no_answer);
    }
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (reason, message) = (text(&body["reason"]), text(&body["message"]));
    let says = |words| message.contains(words);
    // Whoever applies may well be allowed more than whoever checks.
    let is_about_us = says("User \"") && says("\" cannot ") || says("attempting to grant RBAC");
    let is_verdict = match status.as_u16() {
        403 if is_about_us => return Err(Cause::DryRunForbidden.into()),
        400 => !says("does not support dry run"),
        409 => !says("the object has been modified"),
        403 | 404 | 413 | 422 => true,
        // The server gives no reason for a patch that it cannot merge, nor for a fault of etcd.
        500 => {
            (reason.is_empty() && !says("etcdserver") && !says("rpc error"))
                || says("failed calling webhook")
        }
        _ => false,
    };
    if !is_verdict || body["kind"] != "Status" {
        return Err(no_answer());
    }
    let causes = body["details"]["causes"].as_array().into_iter().flatten();
    let causes = causes.map(|cause| (text(&cause["field"]), text(&cause["message"])));
    let causes = causes.filter(|(field, _)| !field.is_empty()).collect();
    Ok(Reply::Rejected(Rejection { reason, message, causes }))
}
