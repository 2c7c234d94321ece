//! kustomize, which runs us as a KRM function or as a legacy exec plugin.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::link_to_self;
use crate::manifest::{API_VERSION, Field};
use crate::stream::Source;
use crate::support::environment::{self, home};
use crate::{input, yaml};

/// Takes the config out of a legacy plugin's arguments, where it is the first file.
pub fn legacy_config(inputs: &mut Vec<PathBuf>) -> Option<Source> {
    std::env::var_os("KUSTOMIZE_PLUGIN_CONFIG_ROOT")?;
    let source = input::read_file(inputs.first()?).ok().filter(input::is_ours)?;
    inputs.remove(0);
    Some(Source { name: "the transformer config".into(), is_file: false, ..source })
}

/// The `functionConfig`, if `stdin` is a `ResourceList` with one.
pub fn function_config(stdin: &Source) -> Option<Source> {
    let text = &stdin.text;
    memchr::memmem::find(text.as_bytes(), b"functionConfig")?;
    let text = block_under_key(text).or_else(|| {
        let [piece] = yaml::split(text).ok()?.try_into().ok()?;
        let list = yaml::read(piece.body, piece.syntax).ok()?.value;
        let config = &list["functionConfig"];
        (list["kind"] == "ResourceList" && config.is_object()).then(|| yaml::block(config))
    })?;
    Some(Source { name: "functionConfig".into(), text, is_file: false })
}

/// Spares a long list a second parse, where it is laid out as kustomize does it.
fn block_under_key(list: &str) -> Option<String> {
    let (before, after) = list.split_once("\nfunctionConfig:\n")?;
    let is_indented = |line: &&str| line.starts_with([' ', '\n']);
    let block: String = after.split_inclusive('\n').take_while(is_indented).collect();
    (before.contains("\nkind: ResourceList\n") && !block.is_empty()).then_some(block)
}

/// kustomize re-writes the config before we see it: a bare `1.10` arrives as `1.1`, and a date
/// as a timestamp. So such a label can no longer be taken as typed.
pub fn refuse_respelt_values(source: &Source) -> Result<()> {
    let value =
        yaml::read(&source.text, yaml::Syntax::Yaml).map_or(Value::Null, |reading| reading.value);
    let rules = ["namespaces", "services"].map(|section| Field::root(&value).get(section));
    let rules = rules.iter().flat_map(Field::items);
    let maps = rules.flat_map(|rule| [rule.get("labels"), rule.get("annotations")]);
    for (key, field) in maps.flat_map(|map| map.entries()) {
        let message = format!(
            "{}: kustomize may have changed the spelling of the value of `{key}`",
            source.name
        );
        ensure!(!field.value.is_number() && field.is_set(), "{message}; put it in quotes");
        ensure!(
            !field.str().is_some_and(|text| text.ends_with("T00:00:00Z")),
            "{message}; put a date in quotes, and move a timestamp into a config that this one `extends`"
        );
    }
    Ok(())
}

/// Puts the legacy plugin where kustomize looks for it, and returns that path.
pub fn install() -> Result<PathBuf> {
    let path = plugin_root()?.join(API_VERSION).join(format!("unclobber/Unclobber{EXE_SUFFIX}"));
    link_to_self(&path)?;
    Ok(path)
}

/// kustomize takes the first of these that exists. Making an earlier one would hide the
/// plugins in a later one, unless the user has named it.
fn plugin_root() -> Result<PathBuf> {
    if let Some(named) = environment::path("KUSTOMIZE_PLUGIN_HOME") {
        return Ok(named);
    }
    let bases =
        environment::path("XDG_CONFIG_HOME").into_iter().chain([home()?.join(".config"), home()?]);
    let roots: Vec<_> = bases.map(|base| base.join("kustomize/plugin")).collect();
    Ok(roots.iter().find(|root| root.is_dir()).unwrap_or(&roots[0]).clone())
}
