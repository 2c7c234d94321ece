//! An Argo CD Application: how it is synced, and what it prunes.

use anyhow::Result;
use itertools::Itertools;

use super::resource::Resource;
use super::{Deployment, Gate, Judged, argo_sources};
use crate::changeset::{
    Applier, IgnoreRule, IgnoredPath, Inventory, InventoryMode, Method, Owner, Pruning, Query, Tool,
};
use crate::manifest::{Field, Finding, Identity, Kind};

const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

pub fn judge(gate: &Gate, app: &Resource) -> Result<Judged> {
    let destination = app.spec().get("destination");
    let (server, name) = (destination.get("server").str(), destination.get("name").str());
    if server != Some("https://kubernetes.default.svc") && name != Some("in-cluster") {
        return Ok(Judged::not_checked(
            app,
            format!("it deploys to another cluster, {}", server.or(name).unwrap_or_default()),
        ));
    }
    let live = gate.live(app)?;
    let applier = applier(app, &Field::root(&live));
    let namespace = destination.get("namespace").str();
    if app.is_deleted {
        return gate.apply(app, &Deployment::of_nothing(namespace, applier), "");
    }
    let sources = argo_sources::Sources::of(gate, app)?;
    let may_generate = sources.may_generate();
    let mut deployment = Deployment {
        may_generate,
        ..Deployment::new(namespace, applier, std::rc::Rc::new(move || sources.render()))
    };
    deployment.ignored = app
        .spec()
        .get("ignoreDifferences")
        .items()
        .map(|rule| ignore_rule(app, &rule, &mut deployment.findings))
        .collect();
    let manifests = (deployment.render)()?;
    let judged = gate.apply(app, &deployment, &manifests)?;
    // Without this option the ignored fields start no sync, but any sync overwrites them.
    if judged.section.diff.objects.is_empty()
        || deployment.ignored.is_empty()
        || has_option(app, "RespectIgnoreDifferences=true")
    {
        return Ok(judged);
    }
    deployment.ignored.clear();
    gate.apply(app, &deployment, &manifests)
}

fn has_option(app: &Resource, option: &str) -> bool {
    app.spec().at("syncPolicy.syncOptions").items().any(|own| own.str() == Some(option))
}

fn applier(app: &Resource, live: &Field) -> Applier {
    let method = match (has_option(app, "Replace=true"), has_option(app, "ServerSideApply=true")) {
        (true, _) => Method::Replace,
        (false, true) => Method::ServerSide,
        (false, false) => Method::ClientSide,
    };
    let has_finalizer = live
        .at("metadata.finalizers")
        .items()
        .any(|name| name.str().is_some_and(|name| name.starts_with(FINALIZER)));
    // Whoever syncs by hand may well prune.
    let automated = app.spec().at("syncPolicy.automated");
    let prunes = !automated.is_set()
        || automated.value["enabled"] == false
        || automated.value["prune"] == true;
    let mode = match app.is_deleted {
        true if has_finalizer && !has_option(app, "Delete=false") => InventoryMode::DeletesAll,
        false if prunes && !has_option(app, "Prune=false") && !has_option(app, "Prune=confirm") => {
            InventoryMode::Prunes
        }
        _ => InventoryMode::Keeps,
    };
    let query = |entry: Field| {
        let text = |key| entry.get(key).str().filter(|text| !text.is_empty());
        let identity = Identity::new(
            Kind::new(text("group").unwrap_or_default(), text("kind")?),
            text("namespace"),
            text("name")?,
        );
        Some(Query::Objects { identity, version: text("version").unwrap_or("v1").into() })
    };
    let objects = live.at("status.resources").items().filter_map(query).collect();
    Applier {
        pruning: Some(Pruning::Inventory(Inventory {
            owner: Owner::Application(app.identity.clone()),
            objects,
            mode,
        })),
        recreates_on_rejection: has_option(app, "Force=true"),
        ..Applier::new(Tool::ArgoCd, Some(method))
    }
}

fn ignore_rule(app: &Resource, rule: &Field, findings: &mut Vec<Finding>) -> IgnoreRule {
    let texts = |key| rule.get(key).items().filter_map(|item| item.str());
    let mut paths = texts("jsonPointers").filter_map(IgnoredPath::from_pointer).collect_vec();
    for expression in texts("jqPathExpressions") {
        match IgnoredPath::from_jq(expression) {
            Some(path) => paths.push(path),
            None => findings.push(app.not_checked(format!("unclobber cannot evaluate the jq expression `{expression}`, so it checks those fields as if they were not ignored"))),
        }
    }
    let text = |key| rule.get(key).text().filter(|text| !text.is_empty());
    IgnoreRule {
        group: text("group").unwrap_or_default(),
        kind: text("kind").unwrap_or_default(),
        name: text("name"),
        namespace: text("namespace"),
        paths,
        managers: texts("managedFieldsManagers").map(Into::into).collect(),
    }
}
