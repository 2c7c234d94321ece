//! Live state from `kubectl get -o yaml`. What is missing from such a file is absent.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;

use super::answer::{Answer, Unreadable};
use super::release;
use super::snapshot::Snapshot;
use crate::catalog::{is_cluster_scoped, schema};
use crate::changeset::{Cause, Query};
use crate::manifest::{API_VERSION, Identity, Kind, Object, ObjectId, Objects, keys};
use crate::stream::Source;
use crate::{input, yaml};

pub struct ObjectFile {
    objects: Objects,
    by_identity: HashMap<Identity, ObjectId>,
    /// By the identity that a query for their list has.
    lists: HashMap<Identity, Vec<ObjectId>>,
}

/// What a live file turns out to be.
pub enum LiveFile {
    Objects(ObjectFile),
    Snapshot(Snapshot),
}

pub fn open(file: Source) -> Result<LiveFile, Unreadable> {
    let unreadable = |problem: String| Unreadable(format!("{}: {problem}", file.name));
    let with_causes = |error: anyhow::Error| Unreadable(format!("{error:#}"));
    let objects = input::objects_of(std::slice::from_ref(&file), None).map_err(with_causes)?;
    let is_ours =
        |object: &&Object| API_VERSION.starts_with(&format!("{}/", object.identity.group));
    match (objects.iter().find(is_ours), objects.iter().count()) {
        (Some(snapshot), 1) => {
            return Snapshot::from_value(snapshot.value())
                .map(LiveFile::Snapshot)
                .map_err(unreadable);
        }
        (Some(_), _) => {
            return Err(unreadable("a snapshot must be the file's only document".into()));
        }
        (None, 0) if !has_a_document(&file.text) => {
            let advice = "check the command that wrote it; for a cluster that holds nothing, write a `List` with `items: []`";
            return Err(unreadable(format!("the file is empty or cut short; {advice}")));
        }
        (None, _) => {}
    }
    let is_misspelt = |Identity { kind, name, .. }: &&Identity| {
        let is_word = kind.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        name.is_empty() || !is_word || kind.starts_with(char::is_lowercase)
    };
    let built_in = objects.iter().map(|it| &it.identity).filter(|it| it.kind().is_built_in());
    if let Some(identity) = built_in.into_iter().find(is_misspelt) {
        return Err(unreadable(format!("no cluster holds `{identity}`; check its kind and name")));
    }
    let by_identity = objects.iter().map(|object| (object.identity.clone(), object.id)).collect();
    let in_lists = |Object { id, identity, .. }: &Object| {
        [identity.namespace.as_deref(), Some("*")]
            .map(|it| (Identity::new(identity.kind(), it, "*"), *id))
    };
    let lists = objects.iter().flat_map(in_lists).into_group_map();
    Ok(LiveFile::Objects(ObjectFile { objects, by_identity, lists }))
}

fn has_a_document(text: &str) -> bool {
    let is_a_map = |piece: &yaml::Piece| {
        yaml::read(piece.body, piece.syntax).is_ok_and(|reading| reading.value.is_object())
    };
    yaml::split(text).is_ok_and(|pieces| pieces.iter().any(is_a_map))
}

impl ObjectFile {
    pub fn all(&self) -> Vec<serde_json::Value> {
        self.objects.iter().map(|object| object.value().clone()).collect()
    }

    fn has_objects_of(&self, release: &str) -> bool {
        self.objects
            .iter()
            .any(|object| object.annotation(keys::HELM_RELEASE_NAME) == Some(release))
    }

    pub fn answer(&self, query: &Query) -> Result<Answer> {
        let values = |objects: &mut dyn Iterator<Item = &Object>| {
            objects.map(|object| object.value().clone()).collect()
        };
        Ok(Ok(match query {
            Query::Objects { identity, .. } if query.is_list() => values(
                &mut self.lists.get(identity).into_iter().flatten().map(|&id| &self.objects[id]),
            ),
            Query::Objects { identity, .. } => {
                // Only the file can show that a custom kind has no namespace.
                let bare = Identity { namespace: None, ..identity.clone() };
                let found = self.by_identity.get(identity).or_else(|| self.by_identity.get(&bare));
                if found.is_none() && bare == *identity && !is_cluster_scoped(identity.kind()) {
                    return Ok(Err(Cause::NoNamespace(bare).into()));
                }
                values(&mut found.into_iter().map(|&id| &self.objects[id]))
            }
            Query::Definition { group, kind, .. } => {
                let crds = self.objects.of_kind(Kind::CRD);
                values(&mut crds.filter(|crd| schema::defines(crd, Kind::new(group, kind))))
            }
            Query::Release { name, namespace, is_latest } => {
                let is_revision = |object: &&Object| {
                    let labels = &object.value()["metadata"]["labels"];
                    (object.is(Kind::SECRET) || object.is(Kind::CONFIG_MAP))
                        && (labels["owner"] == "helm" && labels["name"] == **name)
                        && (namespace.is_none() || object.identity.namespace == *namespace)
                };
                let history: Vec<_> = values(&mut self.objects.iter().filter(is_revision));
                if history.is_empty() && self.has_objects_of(name) {
                    return Ok(Err(Cause::NoRecord(name.clone()).into()));
                }
                release::summarize(name, *is_latest, &history)?
            }
        }))
    }
}
