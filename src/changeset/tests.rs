//! The prediction and the comparison, on objects in memory.

use itertools::Itertools;
use serde_json::{Value, json};

use super::transitions::change_set::ChangeSet;
use super::{Applier, LiveState, Method, Query, Tool};
use crate::catalog::no_objects;
use crate::manifest::{Pointer, keys};

/// Each change, as `path: before -> after`, or as `path: ?` if it is uncertain.
fn changes(
    method: Method,
    live: Value,
    wanted: Value,
    crd: Option<Value>,
    is_snapshot: bool,
) -> Vec<String> {
    let mut objects = no_objects(Some("shop"));
    let id = objects.push(wanted).unwrap();
    let mut state = LiveState::default();
    state.is_snapshot = is_snapshot;
    state.learn(Query::of(&objects[id]), Ok(vec![live])).unwrap();
    state.learn(Query::definition_of(&objects[id]), Ok(Vec::from_iter(crd))).unwrap();
    let mut set = ChangeSet::new(&objects, Applier::new(Tool::Kubectl, Some(method)), state);
    set.learn_schemas(&objects);
    let update = set.of(&objects[id]).update(&objects[id]).unwrap().unwrap();
    let line = |change: super::FieldChange| match change.certainty {
        Ok(()) => format!(
            "{}: {} -> {}",
            change.before.pointer(),
            change.before.shape(),
            change.after.shape()
        ),
        Err(_) => format!("{}: ?", change.before.pointer()),
    };
    update.field_changes(Pointer::root()).into_iter().map(line).collect_vec()
}

fn applied_by_kubectl(before: Value, after: Value) -> Vec<String> {
    changes(Method::ClientSide, with_record(before.clone(), &before), after, None, false)
}

fn with_record(mut live: Value, record: &Value) -> Value {
    live["metadata"]["annotations"][keys::LAST_APPLIED] = record.to_string().into();
    live
}

fn object(api_version: &str, kind: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, "spec": spec})
}

fn deployment(mut container: Value) -> Value {
    container["name"] = "main".into();
    object("apps/v1", "Deployment", json!({"template": {"spec": {"containers": [container]}}}))
}

fn plan(spec: Value) -> Value {
    object("example.test/v1", "Plan", spec)
}

#[test]
fn a_dropped_field_falls_back_to_its_own_default() {
    let probe = |probe| deployment(json!({"livenessProbe": probe}));
    assert_eq!(
        applied_by_kubectl(
            probe(json!({"timeoutSeconds": 10, "periodSeconds": 10})),
            probe(json!({}))
        ),
        ["/spec/template/spec/containers/0/livenessProbe/timeoutSeconds: 10 -> 1"]
    );
    assert_eq!(
        applied_by_kubectl(deployment(json!({"restartPolicy": "Always"})), deployment(json!({}))),
        [r#"/spec/template/spec/containers/0/restartPolicy: "Always" -> null"#]
    );
}

#[test]
fn only_a_quantity_has_two_spellings() {
    let memory = |amount| deployment(json!({"resources": {"limits": {"memory": amount}}}));
    assert_eq!(applied_by_kubectl(memory("1Gi"), memory("1024Mi")), [""; 0]);
    let target = |version| plan(json!({"target": {"version": version}}));
    assert_eq!(
        applied_by_kubectl(target("1.2"), target("1.20")),
        [r#"/spec/target/version: "1.2" -> "1.20""#]
    );
}

#[test]
fn a_patch_leaves_list_items_that_others_added() {
    let env = |names: &[&str]| {
        deployment(json!({"env": names.iter().map(|name| json!({"name": name})).collect_vec()}))
    };
    let live = with_record(env(&["BY_HAND", "A", "B"]), &env(&["A", "B"]));
    assert_eq!(
        changes(Method::ClientSide, live, env(&["A"]), None, false),
        [r#"/spec/template/spec/containers/0/env/2: {"name":"B"} -> null"#]
    );
}

#[test]
fn server_side_apply_removes_only_what_nobody_else_owns() {
    let mut live = plan(json!({"ours": 1, "shared": 2, "theirs": 3}));
    let entry = |manager, fields| json!({"manager": manager, "operation": "Apply", "fieldsV1": {"f:spec": fields}});
    live["metadata"]["managedFields"] = json!([
        entry("kubectl", json!({"f:ours": {}, "f:shared": {}})),
        entry("other", json!({"f:shared": {}, "f:theirs": {}})),
    ]);
    assert_eq!(
        changes(Method::ServerSide, live, plan(json!({})), None, false),
        ["/spec/ours: 1 -> null"]
    );
}

#[test]
fn a_replace_keeps_the_addresses_of_a_service() {
    let service = |spec| object("v1", "Service", spec);
    let live = service(
        json!({"type": "NodePort", "clusterIP": "192.0.2.1", "ports": [{"port": 80, "nodePort": 30080}]}),
    );
    let wanted = service(json!({"type": "NodePort", "ports": [{"port": 80}]}));
    assert_eq!(changes(Method::Replace, live, wanted, None, false), [""; 0]);
}

#[test]
fn a_crd_gives_its_defaults_and_drops_unknown_fields() {
    let spec = json!({"type": "object", "properties": {"size": {"type": "integer", "default": 3}}});
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    let versions = json!([{"name": "v1", "schema": {"openAPIV3Schema": schema}}]);
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        json!({"group": "example.test", "names": {"kind": "Plan"}, "versions": versions}),
    );
    let changes_from = |size| {
        changes(
            Method::Replace,
            plan(json!({"size": size})),
            plan(json!({"typo": 1})),
            Some(crd.clone()),
            false,
        )
    };
    assert_eq!(changes_from(3), [""; 0]);
    assert_eq!(changes_from(5), ["/spec/size: 5 -> 3"]);
}

#[test]
fn a_withheld_value_is_never_taken_for_unchanged() {
    let live = plan(json!({"sent": "<withheld>", "dropped": "<withheld>", "left": "<withheld>"}));
    let live = with_record(live, &plan(json!({"sent": "<withheld>", "dropped": "<withheld>"})));
    assert_eq!(
        changes(Method::ClientSide, live, plan(json!({"sent": 1})), None, true),
        ["/spec/sent: ?", "/spec/dropped: ?"]
    );
}
