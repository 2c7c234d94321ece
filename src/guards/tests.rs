//! Guards on objects in memory. `tests/replay` has whole upgrades.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Blocked, GUARDS, Guard, GuardContext, Hazard, Judge};
use crate::catalog::{Catalog, no_objects};
use crate::changeset::{Applier, Cause, ChangeSet, HelmSettings, LiveState, Method, Query, Tool};
use crate::config::Config;
use crate::manifest::{Identity, Kind};

/// A Helm upgrade in the namespace `shop`.
#[derive(Default)]
pub struct Scene {
    /// The last revision. These objects are live too.
    pub released: Vec<Value>,
    /// Other live objects.
    pub others: Vec<Value>,
    pub rendered: Vec<Value>,
    /// A kind that may not be read.
    pub forbidden: Option<Kind<'static>>,
}

impl Scene {
    /// Each hazard as a line, such as `error: MESSAGE`, `fix: MESSAGE` or `unknown: CAUSE`.
    pub fn judged_by(&self, guard: &Guard) -> Vec<String> {
        let mut objects = no_objects(Some("shop"));
        self.rendered.iter().for_each(|value| _ = objects.push(value.clone()).unwrap());
        let helm = Tool::Helm(HelmSettings { release: "r".into(), ..HelmSettings::default() });
        let applier = Applier::new(helm, Some(Method::ClientSide));
        let mut state = LiveState::default();
        let release = json!({"namespace": "shop", "serverSide": false, "objects": self.released});
        state
            .learn(ChangeSet::release_query(&applier, Some("shop")).unwrap(), Ok(vec![release]))
            .unwrap();
        self.answer(ChangeSet::queries(&objects, &state), &mut state);
        let mut changes = ChangeSet::new(&objects, applier, state);
        let (catalog, config) = (&Catalog::new(Vec::new()), &Config::default());
        loop {
            let context = GuardContext {
                guard,
                all_guards: GUARDS,
                objects: &objects,
                changes: &changes,
                catalog,
                config,

                hidden_hooks: &[],
                second_render: None,
                third_render: None,
                is_rendered_once: false,
                chart: None,
            };
            let judgements = match guard.judge {
                Judge::Whole(judge) => vec![judge(&context)],
                Judge::EachObject(judge) => {
                    objects.iter().map(|object| judge(&context, object)).collect()
                }
            };
            let missed = changes.state.take_missed();
            if missed.is_empty() {
                return judgements.into_iter().flat_map(lines).collect();
            }
            self.answer(missed, &mut changes.state);
        }
    }

    fn answer(&self, queries: Vec<Query>, state: &mut LiveState) {
        for query in queries {
            let wanted = query.identity().unwrap();
            let is_wanted = |value: &&Value| {
                let own = Identity::of(value).unwrap();
                own.kind() == wanted.kind() && (query.is_list() || own.name == wanted.name)
            };
            let found =
                self.others.iter().chain(&self.released).filter(is_wanted).cloned().collect();
            let answer = if self.forbidden == Some(wanted.kind()) {
                Err(Cause::Forbidden("read it".into()).into())
            } else {
                Ok(found)
            };
            state.learn(query, answer).unwrap();
        }
    }
}

fn lines(judgement: Result<Vec<Hazard>, Blocked>) -> Vec<String> {
    let line = |hazard| match hazard {
        Hazard::Unfixable(harm) => Some(format!("{}: {}", harm.severity, harm.message)),
        Hazard::Fixable { harm, .. } => Some(format!("fix: {}", harm.message)),
        Hazard::Unknown(why, _) => Some(format!("unknown: {}", why.cause)),
        Hazard::Secrets(_) | Hazard::Upkeep { .. } => None,
    };
    judgement.map_or_else(
        |why| vec![format!("unknown: {why}")],
        |hazards| hazards.into_iter().filter_map(line).collect(),
    )
}

/// `rest` is YAML for the other top-level keys.
pub fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}});
    json_patch::merge(&mut object, &serde_yaml::from_str(&format!("{{{rest}}}")).unwrap());
    object
}

pub fn pvc(name: &str, size: &str) -> Value {
    object(
        "v1",
        "PersistentVolumeClaim",
        name,
        &format!("spec: {{storageClassName: slow, resources: {{requests: {{storage: {size}}}}}}}"),
    )
}

/// `container` and `pod` are YAML for more of their fields.
pub fn deployment(name: &str, container: &str, pod: &str) -> Value {
    let spec = format!(
        "spec: {{template: {{spec: {{containers: [{{name: main, {container}}}], {pod}}}}}}}"
    );
    object("apps/v1", "Deployment", name, &spec)
}

#[track_caller]
pub fn assert_one(lines: Vec<String>, start: &str, part: &str) {
    assert!(
        matches!(&lines[..], [line] if line.starts_with(start) && line.contains(part)),
        "{lines:?}"
    );
}

#[test]
fn no_guard_speaks_about_an_unchanged_release() {
    let mount = "image: app, volumeMounts: [{name: data, mountPath: /data}]";
    let volume = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]";
    let released = vec![pvc("data", "1Gi"), deployment("web", mount, volume)];
    let scene = Scene { rendered: released.clone(), released, ..Scene::default() };
    let said: HashSet<_> = GUARDS.iter().flat_map(|guard| scene.judged_by(guard)).collect();
    assert_eq!(said, HashSet::new());
}

#[test]
fn a_claim_that_shrinks_keeps_its_size() {
    let scene = Scene {
        released: vec![pvc("data", "2Gi")],
        rendered: vec![pvc("data", "1Gi")],
        ..Scene::default()
    };
    assert_one(scene.judged_by(&super::bound_claim::GUARD), "fix", "from 2Gi to 1Gi");
}

#[test]
fn a_claim_that_cannot_be_read_is_not_taken_for_deleted_already() {
    let mut scene = Scene { released: vec![pvc("data", "1Gi")], ..Scene::default() };
    assert_one(scene.judged_by(&super::pruned_state::OF_DELETIONS), "error", "PVC data");
    scene.forbidden = Some(Kind::PVC);
    assert_one(scene.judged_by(&super::pruned_state::OF_DELETIONS), "unknown", "forbidden");
}

#[test]
fn a_secret_goes_with_its_owner_unless_a_new_owner_names_it() {
    let external = |name, target| {
        object("example.test/v1", "External", name, &format!("spec: {{target: {target}}}"))
    };
    let owner =
        "metadata: {ownerReferences: [{apiVersion: example.test/v1, kind: External, name: old}]}";
    let web = deployment("web", "envFrom: [{secretRef: {name: db}}]", "");
    let judged = |target| {
        let scene = Scene {
            released: vec![external("old", "db"), web.clone()],
            others: vec![object("v1", "Secret", "db", owner)],
            rendered: vec![external("new", target), web.clone()],
            forbidden: None,
        };
        scene.judged_by(&super::still_in_use::GUARD)
    };
    assert_one(judged("another"), "error", "Secret shop/db");
    assert_eq!(judged("db"), [""; 0]);
}
