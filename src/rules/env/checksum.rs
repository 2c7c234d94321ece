//! The lifted values whose change must restart pods.

use std::collections::BTreeMap;

use anyhow::Result;

use super::draft::Draft;
use super::file::EnvFile;
use crate::catalog::{EnvFileRow, Pod, SecretValue, View, pods_with_env};
use crate::config::{EnvRule, covering};
use crate::findings::{Id, Origin};
use crate::manifest::{Field, Kind, Object, keys};
use crate::rules::by_name::ByName;
use crate::rules::checksum::{Watch, Watched};

pub fn watches<'a>(rules: &[EnvRule], view: View<'a>) -> Result<Vec<Watch<'a>>> {
    let (secrets, mut watches) = (ByName::of(view.objects, Kind::SECRET), Vec::new());
    for object in view.objects.iter() {
        let mut targets = of_pods(object, &secrets, view);
        if let Some(row) = view.catalog.env_file(object.identity.kind()) {
            targets.extend(of_env_file(object, row, &secrets, view));
        }
        // Only a rule that could have lifted something here has a say.
        let has_say = |rule: &&EnvRule| {
            rule.into.is_none() && targets.iter().any(|target| target.concerns(rule))
        };
        let rules = covering(rules.iter().filter(has_say), object)?;
        let Some(last) = rules.last() else { continue };
        let kind = rules.iter().rev().find_map(|rule| rule.checksum);
        watches.extend(targets.into_iter().map(|it| Watch {
            kind,
            origin: last.origin,
            ..it.watch
        }));
    }
    Ok(watches)
}

struct ChecksumTarget<'a> {
    watch: Watch<'a>,
    /// The variables that come from our Secret; `None` for an env file, which every rule concerns.
    variables: Option<Vec<&'a str>>,
}

impl ChecksumTarget<'_> {
    fn concerns(&self, rule: &EnvRule) -> bool {
        self.variables.as_ref().is_none_or(|names| names.iter().any(|name| rule.lifts(name)))
    }
}

fn empty_watch<'a>(workload: &'a Object, annotations: &Field<'a>) -> Watch<'a> {
    Watch {
        workload,
        annotation: annotations.get(keys::ENV_CHECKSUM),
        template: Vec::new(),
        reads: Vec::new(),
        own_values: Vec::new(),
        content: BTreeMap::new(),
        kind: None,
        id: Id::EnvChecksum,
        origin: Origin::BuiltIn,
    }
}

fn of_pods<'a>(workload: &'a Object, secrets: &ByName, view: View<'a>) -> Vec<ChecksumTarget<'a>> {
    let pods = pods_with_env(workload, view.catalog);
    if pods.is_empty() {
        return Vec::new();
    }
    let name = Draft::name_for(workload);
    let secret = secrets.beside(workload, &name).map(|id| &view.objects[id]);
    let Some(secret) = secret.filter(|secret| Draft::serves(secret, workload)) else {
        return Vec::new();
    };
    let target = |pod: &Pod<'a>| {
        let mut watch =
            Watch { template: pod.sources.clone(), ..empty_watch(workload, &pod.annotations) };
        let mut variables = Vec::new();
        for (variable, item) in
            pod.containers.iter().flat_map(|container| super::variables(&container.env))
        {
            let reference = &item.value["valueFrom"]["secretKeyRef"];
            if let Some(key) = reference["key"].as_str()
                && reference["name"] == *name
            {
                variables.push(variable);
                let bytes = SecretValue::of(&secret.root(), key).bytes();
                watch.content.insert(key.to_owned(), bytes.unwrap_or_default());
                watch.reads.push(Watched { holder: secret, key: Some(key) });
            }
        }
        (!variables.is_empty()).then_some(ChecksumTarget { watch, variables: Some(variables) })
    };
    pods.iter().filter_map(target).collect()
}

fn of_env_file<'a>(
    resource: &'a Object,
    row: &'a EnvFileRow,
    secrets: &ByName,
    view: View<'a>,
) -> Vec<ChecksumTarget<'a>> {
    let root = resource.root();
    let lists = row.env.fields(&root);
    // Sorted, since kustomize sorts keys and other hosts do not.
    let mut env = serde_json::Value::from_iter(
        lists.iter().flat_map(Field::items).map(|item| item.value.clone()),
    );
    env.sort_all_objects();
    let file = EnvFile::of(resource, row, secrets, view.objects).ok();
    let text = file.as_ref().map(|file| file.text.clone()).unwrap_or_default();
    let content =
        BTreeMap::from([("env".into(), env.to_string().into()), ("file".into(), text.into())]);
    let target = |annotations| {
        let watch = Watch {
            reads: file
                .iter()
                .map(|it| Watched { holder: it.secret, key: Some(&row.key) })
                .collect(),
            own_values: lists.clone(),
            content: content.clone(),
            ..empty_watch(resource, &annotations)
        };
        ChecksumTarget { watch, variables: None }
    };
    row.annotations.fields(&root).into_iter().map(target).collect()
}
