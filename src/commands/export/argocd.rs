//! The settings with which Argo CD itself leaves alone what the cluster holds.

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use serde_json::{Value, json};

use super::set_in_the_cluster;
use crate::catalog::{Type, View};
use crate::config::{Allow, Config, covering};
use crate::generated;
use crate::guards::{REGENERATED_VALUE, spellings};
use crate::manifest::{Field, Kind, Object, Objects, Pointer, PointerBuf};

/// `second` is the same chart rendered again, after the same rules.
pub fn argocd(view: View, second: Option<&Objects>, config: &Config) -> Result<String> {
    let generated = second.map(|second| generated::fields(view.objects, second, view.catalog));
    let generated = generated.transpose()?.into_iter().flatten();
    let mut fields = Vec::from_iter(generated.map(|found| (found.object, found.field.pointer)));
    let allows = fields.iter().filter(|(object, _)| !object.is_hook());
    let allows = allows.map(|(object, _)| Allow::value_for(REGENERATED_VALUE, &object.identity));
    let allows = Value::from_iter(allows.unique());
    let for_the_plugin = Field::root(&allows).has_content().then(|| {
        format!("The plugin cannot see these settings, so add this to its config: allow: {allows}")
    });
    fields.extend(set_in_the_cluster(view));
    for object in view.objects.iter() {
        let paths = covering(&config.keep, object)?.into_iter().flat_map(|rule| &rule.paths);
        let paths = paths.flat_map(|path| spellings(path, object));
        let kept = paths.flat_map(|path| path.fields(&object.root())).filter(Field::is_set);
        fields.extend(kept.map(|field| (object, field.pointer)));
    }
    let mut by_object: IndexMap<_, IndexSet<_>> = IndexMap::new();
    // A hook is made anew at each sync.
    for (object, pointer) in fields.into_iter().filter(|(object, _)| !object.is_hook()) {
        let stored = if object.is(Kind::SECRET) {
            pointer.as_str().strip_prefix("/stringData/")
        } else {
            None
        };
        let stored = stored.and_then(|key| PointerBuf::parse(format!("/data/{key}")).ok());
        by_object.entry(object.id).or_default().extend([pointer].into_iter().chain(stored));
    }
    let rules = by_object.iter().map(|(&id, pointers)| rule(&view.objects[id], pointers));
    let spec = json!({"spec": {
        "ignoreDifferences": Value::from_iter(rules),
        "syncPolicy": {"syncOptions": ["RespectIgnoreDifferences=true"]},
    }});
    let blind = if second.is_some() {
        ""
    } else {
        " Generated values are found only with --second-render."
    };
    let frozen = by_object.iter().map(|(&id, pointers)| {
        let object = &view.objects[id];
        format!(
            "{}: {}",
            object.identity,
            pointers.iter().map(|pointer| frozen_with(object, pointer)).unique().join(", ")
        )
    });
    let warning = "Argo CD then keeps the whole live value of each of these fields, even if you change a part of it in Git:";
    let lines = [format!("Add these to the Application.{blind}")]
        .into_iter()
        .chain((!by_object.is_empty()).then(|| warning.into()))
        .chain(frozen)
        .chain(for_the_plugin);
    let comments: String = lines.map(|line| crate::yaml::comment(&line)).collect();
    Ok(comments + &crate::yaml::rewrite("", crate::yaml::Syntax::Yaml, &spec)?)
}

/// Argo CD takes a list that has no merge key from the cluster as a whole, if one item is ignored.
fn frozen_with(object: &Object, pointer: &Pointer) -> String {
    let mut ancestors = (1..pointer.count()).filter_map(|depth| pointer.get(..depth));
    let is_whole_list = |list: &&Pointer| {
        object.root().follow(list).value.is_array()
            && Type::of(object).at(list).patch_key().is_none()
    };
    ancestors
        .find(is_whole_list)
        .map_or(pointer.to_string(), |list| format!("all of the list {list}"))
}

fn rule(object: &Object, pointers: &IndexSet<PointerBuf>) -> Value {
    let identity = &object.identity;
    let mut rule = json!({"group": identity.group, "kind": identity.kind, "name": identity.name});
    // A custom kind may have no namespace, whatever -n says.
    let is_certain =
        !identity.kind().is_custom() || object.root().at("metadata.namespace").is_set();
    if let Some(namespace) = identity.namespace.as_deref()
        && is_certain
    {
        rule["namespace"] = namespace.into();
    }
    let (mut plain, mut by_name) = (Vec::new(), Vec::new());
    for pointer in pointers {
        match jq_path(object, pointer) {
            Some(path) => by_name.push(path),
            None => plain.push(pointer.to_string()),
        }
    }
    for (key, paths) in [("jsonPointers", plain), ("jqPathExpressions", by_name)] {
        if !paths.is_empty() {
            rule[key] = paths.into();
        }
    }
    rule
}

/// For a place in a named item, whose index may change.
fn jq_path(object: &Object, pointer: &Pointer) -> Option<String> {
    let (mut path, mut field, mut has_name) = (String::from("."), object.root(), false);
    for token in pointer.tokens() {
        let (key, is_list) = (token.decoded(), field.value.is_array());
        field = field.follow(&PointerBuf::from_tokens([&*key]));
        path += &match field.value.get("name") {
            Some(name) if is_list => {
                has_name = true;
                format!("[]? | select(.name == {name}) | .")
            }
            _ if is_list => format!("[{key}]"),
            _ => format!("[{}]", Value::from(key)),
        };
    }
    has_name.then(|| path.trim_end_matches(" | .").into())
}
