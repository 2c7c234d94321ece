//! The snapshot's file. Users keep these, so every later release reads each revision. No other code
//! knows which revision a snapshot has.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Answers, Snapshot, is_list};
use crate::changeset::{ALWAYS_RECORDED, INCOMPLETE};
use crate::manifest::{API_VERSION, Kind};
use crate::masking::mask::WITHHELD;
use crate::yaml;

const KIND: &str = "Snapshot";
const REVISION: u32 = 4;
const HEADER: &str = "# Written by `unclobber snapshot`. It holds no secret values.\n";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    api_version: String,
    kind: String,
    /// The first snapshots have none.
    revision: Option<u32>,
    #[serde(flatten)]
    contents: Contents,
    /// Last, so that a file that was cut short is not taken for whole.
    complete: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    /// Only on request, since it makes each snapshot differ from the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub taken_at: Option<Timestamp>,
    /// All that was looked for. What was absent has an empty list.
    pub sought: Answers,
    /// The objects with data that the input had, and the cluster did not have yet.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub to_create: BTreeSet<String>,
    /// Those objects, their PVCs and the workloads that use them, as the input had them.
    #[serde(default, skip_serializing_if = "Answers::is_empty")]
    pub as_rendered: Answers,
}

impl Contents {
    pub fn into_text(self) -> Result<String> {
        let (api_version, kind) = (API_VERSION.into(), KIND.into());
        let file =
            File { api_version, kind, revision: Some(REVISION), contents: self, complete: true };
        Ok(yaml::rewrite(HEADER, yaml::Syntax::Yaml, &serde_json::to_value(file)?)?)
    }
}

impl Snapshot {
    pub(in crate::sources) fn from_value(value: &Value) -> Result<Self, String> {
        if value["apiVersion"] != API_VERSION || value["kind"] != KIND {
            return Err(format!(
                "this is not an {API_VERSION} {KIND}; check the path, or upgrade unclobber"
            ));
        }
        let file = File::deserialize(value).ok().filter(|file| file.complete);
        let file = file.ok_or("the snapshot is damaged or cut short; take it again")?;
        let revision = file.revision.unwrap_or(1);
        if revision > REVISION {
            return Err("a later release has written this snapshot; upgrade unclobber".into());
        }
        let Contents { taken_at, mut sought, mut to_create, mut as_rendered } = file.contents;
        let mut undescribed = to_create.clone();
        undescribed.retain(|query| !as_rendered.contains_key(query));
        // There is no `toCreate` yet. These kinds were sought by name only if the input had them.
        if revision < 3 {
            let claims = absent(&sought, Kind::PVC);
            undescribed = absent(&sought, Kind::STATEFUL_SET);
            to_create = &claims | &undescribed;
            if !claims.is_empty() {
                undescribed.extend(absent(&sought, Kind::DEPLOYMENT));
            }
        }
        for (query, found) in sought.iter_mut().chain(&mut as_rendered) {
            for value in found {
                match value.get_mut("objects").filter(|_| query.starts_with("release ")) {
                    Some(Value::Array(objects)) => objects.iter_mut().for_each(mark_gaps),
                    _ if revision == 1 && is_list(query) => mark_gaps_of_first_lists(value),
                    _ => mark_gaps(value),
                }
                if revision < 3 {
                    restore_service_type(value);
                }
            }
        }
        let (has_whole_app, unknown) = (revision > 1, BTreeSet::new());
        Ok(Self { taken_at, sought, to_create, as_rendered, has_whole_app, undescribed, unknown })
    }
}

fn absent(sought: &Answers, kind: Kind) -> BTreeSet<String> {
    let absent = sought.iter().filter(|(query, found)| found.is_empty() && !is_list(query));
    let queries = absent.map(|(query, _)| query.clone());
    queries.filter(|query| query.starts_with(&format!("{kind} "))).collect()
}

/// Before revision 3 the type is withheld, but the keys beside it show it. The server sets the first
/// of these keys on each LoadBalancer, and the second on each NodePort.
fn restore_service_type(object: &mut Value) {
    let spec = &object["spec"];
    if object["kind"] != Kind::SERVICE.name || spec["type"] != WITHHELD {
        return;
    }
    let has = |key| spec.get(key).is_some();
    let service_type = match (has("allocateLoadBalancerNodePorts"), has("externalTrafficPolicy")) {
        (true, _) => "LoadBalancer",
        (false, false) => "ClusterIP",
        (false, true) if has("externalIPs") => return,
        (false, true) => "NodePort",
    };
    object["spec"]["type"] = service_type.into();
}

/// Marks what a snapshot leaves out without saying so.
fn mark_gaps(object: &mut Value) {
    if let Some(map) = object.as_object_mut() {
        map.entry("status").or_insert(json!({ INCOMPLETE: true }));
        mark(object.get_mut("metadata"), &ALWAYS_RECORDED);
    }
}

/// Revision 1 has only these fields of the objects in a list.
fn mark_gaps_of_first_lists(object: &mut Value) {
    let kept = ["storageClassName", "resources", "scaleTargetRef"];
    mark(object.get_mut("spec"), &kept);
    mark(object.get_mut("metadata"), &["namespace", "annotations"]);
    mark(Some(object), &["allowVolumeExpansion"]);
}

/// Says that of the keys that `map` lacks, only the `recorded` ones are really absent.
fn mark(map: Option<&mut Value>, recorded: &[&str]) {
    if let Some(Value::Object(map)) = map {
        recorded.iter().for_each(|key| _ = map.entry(*key).or_insert(Value::Null));
        map.insert(INCOMPLETE.into(), true.into());
    }
}
