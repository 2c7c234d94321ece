//! Argo CD does not tell a plugin which cluster an app goes to, and all apps share the sidecar's
//! kubeconfig. In another cluster every guard would pass.

use anyhow::Result;
use serde_json::Value;

use crate::changeset::DoWithout;
use crate::changeset::live::tracking;
use crate::findings::{Finding, Id};
use crate::manifest::{Identity, Kind};
use crate::sources::{Connection, LiveSource, Location, Unreadable};

const APPLICATION: Kind = Kind::new("argoproj.io", "Application");

/// `snapshot` has just been taken through `connection`.
pub fn verify(app: &str, connection: &Connection, snapshot: &Location) -> Result<Option<Finding>> {
    let live = LiveSource::open(snapshot)?.listing(&Default::default())?.objects;
    let live = Vec::from_iter(&live);
    if !tracking::tracked(app, &live).is_empty() {
        return Ok(None);
    }
    let (namespace, name) = app.split_once('_').unwrap_or(("*", app));
    let applications =
        connection.find(Identity::new(APPLICATION, Some(namespace), "*"), "v1alpha1")?;
    let applications =
        applications.if_known("the objects in the cluster then decide").unwrap_or_default();
    let application =
        applications.iter().find(|application| application["metadata"]["name"] == name);
    let other = live.iter().find_map(|object| tracking::app_of(object));
    let context = connection.context.as_deref().unwrap_or_default();
    let why = match (application, other) {
        (Some(application), _) if stays_in_its_cluster(application) => return Ok(None),
        (Some(_), _) => "the Application there names another destination".into(),
        (None, Some(other)) => format!("the objects there belong to app {other}"),
        (None, None) if live.iter().any(|object| object["metadata"]["namespace"].is_string()) => {
            let message = format!(
                "unclobber assumes that context {context} is the app's cluster, though the objects there do not belong to the app yet"
            );
            return Ok(Some(Finding::note(Id::NotChecked, message)));
        }
        (None, None) => "it has neither the app's objects nor its Application".into(),
    };
    let advice =
        "name the right one in `live.context`; for a first sync, use a snapshot in `live.file`";
    Err(Unreadable(format!(
        "context {context} may not be the cluster of app {app}, since {why}; {advice}"
    ))
    .into())
}

fn stays_in_its_cluster(application: &Value) -> bool {
    let destination = &application["spec"]["destination"];
    destination["server"] == "https://kubernetes.default.svc" || destination["name"] == "in-cluster"
}
