//! The request that the applier would send for an object, and what the API server says to it.

use serde_json::{Value, json};

use super::change_set::ChangeSet;
use super::patch_request;
use super::reply::Reply;
use crate::catalog::Type;
use crate::changeset::live::unknown::DoWithout;
use crate::changeset::{Action, HelmVerb, Known, Method, Role, Tool, Transition};
use crate::manifest::{Field, Identity, Object, ObjectId, keys};

pub struct DryRun {
    pub identity: Identity,
    pub version: String,
    /// `None` if the object would not change. Its version must still be served.
    pub write: Option<Write>,
    pub body: Value,
    pub field_manager: String,
    /// Whether an unknown field is an error.
    pub is_strict: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Write {
    Create,
    Replace,
    StrategicPatch,
    MergePatch,
    Apply { force: bool },
    Delete,
}

impl ChangeSet {
    /// `None` if the applier passes the object over. `namespace` is the release's.
    pub fn dry_run(&self, object: &Object, namespace: Option<&str>) -> Known<Option<DryRun>> {
        let transition = self.of(object);
        let (action, method) = (transition.action.clone()?, transition.method.clone()?);
        if action == Action::Skip {
            return Ok(None);
        }
        let applier = &transition.applier;
        let stored = self.state.release()?.map(|release| &*release.namespace);
        let mut body = transition.as_sent(object, namespace.or(stored))?;
        // Argo CD applies a hook that exists. Helm 3 would create it.
        let update = match (&applier.tool, action) {
            (Tool::ArgoCd, Action::Update) => transition.laid_over_live(object)?,
            _ => transition.update(object)?,
        };
        let write = match (&update, method) {
            _ if action == Action::Recreate => Write::Create,
            (_, Method::ServerSide) if !object.identity.name.is_empty() => {
                // An upgrade takes over client-side fields only when the release changes its method.
                let keeps_its_method = applier.verb() == Some(HelmVerb::Upgrade)
                    && self.state.is_released_server_side();
                let takes_over = applier.is_helm()
                    && !keeps_its_method
                    && update.as_ref().is_some_and(|update| update.takes_over());
                let is_helm_hook = applier.is_helm() && transition.role != Role::Ordinary;
                Write::Apply { force: (applier.force_conflicts && !is_helm_hook) || takes_over }
            }
            (None, _) => Write::Create,
            (Some(update), Method::Replace) => {
                let version = &update.live.object.value()["metadata"]["resourceVersion"];
                body["metadata"]["resourceVersion"] = version.clone();
                Write::Replace
            }
            (Some(update), _) => {
                // Helm takes an object that it adopts for its own previous record.
                let is_adopted = applier.is_helm() && !update.previous.is_set()?;
                let previous = if is_adopted { &body } else { update.previous.shape() };
                let live =
                    if update.sends_differences() { previous } else { update.live.object.value() };
                let (write, its_type) = match update.is_strategic() {
                    true => (Write::StrategicPatch, update.its_type),
                    false => (Write::MergePatch, Type::Custom(&Value::Null)),
                };
                body = patch_request::patch(its_type, previous, &Field::root(&body), live).into();
                write
            }
        };
        // Only the server knows what a replace leaves of the fields that it filled in.
        let is_unchanged =
            update.is_some_and(|update| method != Method::Replace && update.is_a_repeat());
        let field_manager = match (&applier.tool, write) {
            (Tool::Kubectl, Write::Replace) => "kubectl-replace",
            (Tool::Kubectl, _) if method != Method::ServerSide => "kubectl-client-side-apply",
            _ => &applier.field_manager,
        };
        Ok(Some(DryRun {
            identity: object.identity.clone(),
            version: object.version().into(),
            write: (!is_unchanged).then_some(write),
            body,
            field_manager: field_manager.into(),
            is_strict: transition.is_strict(),
        }))
    }

    pub fn hear(&mut self, object: ObjectId, reply: Known<Reply>) {
        let transition = &mut self.rendered[&object];
        if let Ok(Reply::Accepted(_)) = reply {
            transition.outcome.take();
        }
        transition.reply = Some(reply);
    }

    /// Makes the update of `object` a recreation, if its dry run was invalid and the applier forces it.
    pub fn force_if_rejected(&mut self, object: ObjectId) {
        let transition = &mut self.rendered[&object];
        if matches!(transition.reply.take(), Some(Ok(Reply::Rejected(rejection))) if rejection.reason == "Invalid")
        {
            transition.action = Ok(Action::Recreate);
        }
        transition.outcome.take();
    }

    /// The request for each object that the applier deletes because it has left the render.
    pub fn dry_runs_of_deletions(&self) -> Vec<DryRun> {
        let dry_run = |transition: &Transition| {
            let live = &transition.live().if_known("the guards report that")??.object;
            Some(DryRun {
                identity: transition.identity.clone(),
                version: live.version().into(),
                write: Some(Write::Delete),
                body: Value::Null,
                field_manager: transition.applier.field_manager.clone(),
                is_strict: false,
            })
        };
        self.deleted.values().filter_map(dry_run).collect()
    }

    pub fn hear_of_deletion(&mut self, identity: &Identity, reply: Known<Reply>) {
        self.deleted[identity].reply = Some(reply);
    }
}

impl Transition {
    /// Client-side, Helm and Argo CD let the server drop an unknown field.
    pub fn is_strict(&self) -> bool {
        match (&self.applier.tool, &self.method) {
            (Tool::Kubectl, _) | (_, Ok(Method::ServerSide)) => true,
            (Tool::Helm(helm), Ok(Method::Replace)) => helm.is_version(4),
            _ => false,
        }
    }

    /// With the keys that the applier adds, and without those that a host will take away.
    fn as_sent(&self, object: &Object, namespace: Option<&str>) -> Known<Value> {
        let mut body = object.value().clone();
        let Some(metadata) = body.get_mut("metadata").filter(|metadata| metadata.is_object())
        else {
            return Ok(body);
        };
        if let Some(Value::Object(annotations)) = metadata.get_mut("annotations") {
            annotations.retain(|key, _| !keys::tracks_document(key) && key != keys::LAST_APPLIED);
        }
        if let Some(live) = self.live()?.map(|live| &live.object) {
            for map in ["labels", "annotations"] {
                let marks = live
                    .root()
                    .get("metadata")
                    .get(map)
                    .entries()
                    .filter(|(key, _)| self.applier.is_own_mark(key, live));
                marks.for_each(|(key, mark)| {
                    json_patch::merge(metadata, &json!({map: {key: mark.value}}))
                });
            }
        }
        let added = match (self.applier.helm(), self.method.clone()?) {
            (Some(_), _) if object.is_hook() || object.is_in_chart_crds => return Ok(body),
            (Some(helm), _) => json!({
                "labels": {keys::MANAGED_BY: "Helm"},
                "annotations": {keys::HELM_RELEASE_NAME: helm.release, keys::HELM_RELEASE_NAMESPACE: namespace},
            }),
            (None, Method::ClientSide) => {
                json!({"annotations": {keys::LAST_APPLIED: body.to_string()}})
            }
            (None, _) => return Ok(body),
        };
        json_patch::merge(&mut body["metadata"], &added);
        Ok(body)
    }
}

impl DryRun {
    /// As a new object of another namespace, so that the server validates it though its own is
    /// still to come.
    pub fn elsewhere(mut self, namespace: &str) -> Self {
        if let Some(Value::Object(metadata)) = self.body.get_mut("metadata") {
            metadata.remove("namespace");
        }
        self.identity.namespace = Some(namespace.into());
        Self { write: Some(Write::Create), ..self }
    }
}
