//! An ApplicationSet: the Applications that it generates, and those that it no longer does.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use glob::{MatchOptions, Pattern};
use itertools::Itertools;
use regex_lite::Regex;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::resource::Resource;
use super::{Gate, Judged, programs};
use crate::manifest::{Field, Kind};
use crate::sources::{ListRequest, Listed, Shape, Unreadable};

/// The values for one Application, by their dotted names, such as `path.basename`.
type Parameters = BTreeMap<String, String>;

/// Something in the set that unclobber cannot evaluate.
#[derive(Debug, thiserror::Error)]
#[error("unclobber cannot evaluate {0}, so it has not checked the Applications of this set")]
struct Unsupported(String);

pub fn judge(gate: &Gate, set: &Resource) -> Result<Judged> {
    let generated = if set.is_deleted { Ok(Vec::new()) } else { generate(gate, set) };
    let mut children = match generated {
        Err(error) if error.is::<Unsupported>() => {
            return Ok(Judged::not_checked(set, error.to_string()));
        }
        generated => generated?,
    };
    let policy = set.spec().at("syncPolicy.applicationsSync").str();
    if set.is_deleted || !matches!(policy, Some("create-only" | "create-update")) {
        let names: HashSet<_> = children.iter().map(|app| app.identity.clone()).collect();
        children
            .extend(owned_by(gate, set)?.into_iter().filter(|app| !names.contains(&app.identity)));
    }
    Ok(Judged { children, ..Judged::saying(set, Vec::new()) })
}

/// Its live Applications, each as if it were deleted.
fn owned_by(gate: &Gate, set: &Resource) -> Result<Vec<Resource>> {
    let kind = Kind::new("argoproj.io", "Application");
    let request = ListRequest {
        kind,
        version: "v1alpha1",
        namespace: set.identity.namespace.as_deref(),
        labels: None,
        shape: Shape::Whole,
    };
    let applications = match gate.survey().lists(&[request])?.remove(0) {
        Listed::Objects(applications) => applications,
        Listed::NotServed => Vec::new(),
        Listed::Forbidden(permission) => {
            return Err(Unreadable(format!("this needs permission to {permission}")).into());
        }
    };
    let is_owned = |app: &Value| {
        Field::root(app).at("metadata.ownerReferences").items().any(|owner| {
            owner.value["kind"] == "ApplicationSet" && owner.value["name"] == *set.identity.name
        })
    };
    Ok(applications.into_iter().filter(is_owned).filter_map(Resource::deleted).collect())
}

fn generate(gate: &Gate, set: &Resource) -> Result<Vec<Resource>> {
    anyhow::ensure!(
        !set.spec().get("templatePatch").has_content(),
        Unsupported("its `templatePatch`".into())
    );
    let mut applications = Vec::new();
    for generator in set.spec().get("generators").items() {
        let (settings, all) = match generator.entries().exactly_one() {
            Ok(("list", list)) if !list.has("elementsYaml") => (
                list.clone(),
                list.get("elements").items().map(|element| flattened(&element)).collect(),
            ),
            Ok(("git", git)) => (git.clone(), from_git(gate, &git)?),
            _ => {
                return Err(Unsupported(format!(
                    "its generator `{}`",
                    generator.entries().map(|(key, _)| key).join("` with `")
                ))
                .into());
            }
        };
        let mut template = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application"});
        for layer in [set.spec().get("template"), settings.get("template")]
            .iter()
            .filter(|layer| layer.is_set())
        {
            json_patch::merge(&mut template, layer.value);
        }
        for mut parameters in all {
            for (key, value) in settings.get("values").entries() {
                let value = filled(value.str().unwrap_or_default(), &parameters, set)?;
                parameters.insert(format!("values.{key}"), value);
            }
            let mut application = fill_all(&template, &parameters, set)?;
            application["metadata"]["namespace"] = set.identity.namespace.clone().into();
            applications.extend(Resource::new(application, None, set.settings.clone()));
        }
    }
    Ok(applications)
}

fn flattened(map: &Field) -> Parameters {
    let entry = |field: Field| {
        Some((
            field
                .pointer
                .tokens()
                .skip(map.pointer.count())
                .map(|token| token.decoded().into_owned())
                .join("."),
            field.text()?,
        ))
    };
    map.descendants().filter_map(entry).collect()
}

fn from_git(gate: &Gate, git: &Field) -> Result<Vec<Parameters>> {
    anyhow::ensure!(!git.has("pathParamPrefix"), Unsupported("its `pathParamPrefix`".into()));
    let root = gate.checkouts.place(git.get("repoURL").str().unwrap_or_default(), ".")?.root;
    let is_for_files = git.get("files").has_content();
    let rules = git.get(if is_for_files { "files" } else { "directories" }).items();
    let rules: Vec<_> = rules
        .map(|rule| {
            Pattern::new(rule.get("path").str().unwrap_or_default())
                .map(|glob| (glob, rule.value["exclude"] == true))
        })
        .try_collect()?;
    // In the pattern for a file, `*` matches a `/` too.
    let options = MatchOptions { require_literal_separator: !is_for_files, ..MatchOptions::new() };
    let is_visible =
        |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut all = Vec::new();
    for entry in
        WalkDir::new(&root).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_visible)
    {
        let entry = entry?;
        let path = entry.path().strip_prefix(&root)?;
        let excludes = rules
            .iter()
            .filter(|(glob, _)| glob.matches_path_with(path, options))
            .map(|(_, excludes)| *excludes)
            .collect_vec();
        if excludes.is_empty()
            || excludes.contains(&true)
            || entry.file_type().is_file() != is_for_files
        {
            continue;
        }
        if !is_for_files {
            all.push(of_folder(path));
            continue;
        }
        let content = programs::read_yaml(entry.path())?;
        for element in content.as_array().map_or(std::slice::from_ref(&content), Vec::as_slice) {
            let mut parameters = flattened(&Field::root(element));
            parameters.extend(of_folder(path.parent().unwrap_or(path)));
            parameters.insert("path.filename".into(), entry.file_name().display().to_string());
            all.push(parameters);
        }
    }
    Ok(all)
}

fn of_folder(folder: &Path) -> Parameters {
    let steps = folder.iter().map(|step| step.display().to_string()).collect_vec();
    let (path, name) = (steps.join("/"), steps.last().cloned().unwrap_or_default());
    let normalized = name.to_lowercase().replace(
        |character: char| !character.is_ascii_alphanumeric() && !"-.".contains(character),
        "-",
    );
    let named = [
        ("path", &path),
        ("path.path", &path),
        ("path.basename", &name),
        ("path.basenameNormalized", &normalized),
    ];
    let numbered = steps.iter().enumerate().flat_map(|(index, step)| {
        [format!("path[{index}]"), format!("index .path.segments {index}")]
            .map(|key| (key, step.clone()))
    });
    named.into_iter().map(|(key, value)| (key.into(), value.clone())).chain(numbered).collect()
}

fn fill_all(template: &Value, parameters: &Parameters, set: &Resource) -> Result<Value> {
    Ok(match template {
        Value::String(text) => filled(text, parameters, set)?.into(),
        Value::Array(items) => {
            items.iter().map(|item| fill_all(item, parameters, set)).collect::<Result<_>>()?
        }
        Value::Object(map) => {
            let entry = |(key, value): (&String, _)| {
                Ok((filled(key, parameters, set)?, fill_all(value, parameters, set)?))
            };
            Value::Object(map.iter().map(entry).collect::<Result<_>>()?)
        }
        other => other.clone(),
    })
}

/// Fills in `{{name}}`, or `{{.name}}` in a Go template. Without `goTemplate`, an unknown name stays as it is.
fn filled(text: &str, parameters: &Parameters, set: &Resource) -> Result<String> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{\s*(.*?)\s*\}\}").expect("it is valid"));
    let is_go_template = set.spec().value["goTemplate"] == true;
    let mut unknown = None;
    let filled = PLACEHOLDER.replace_all(text, |found: &regex_lite::Captures| {
        let name = if is_go_template { found[1].trim_start_matches('.') } else { &found[1] };
        parameters.get(name).cloned().unwrap_or_else(|| unknown.insert(found[0].to_owned()).clone())
    });
    match unknown.filter(|_| is_go_template) {
        Some(expression) => {
            Err(Unsupported(format!("the template expression `{expression}`")).into())
        }
        None => Ok(filled.into()),
    }
}
