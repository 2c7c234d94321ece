//! Turns the catalog's YAML into a sorted table, so that no run spends time on it.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Map, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/catalog");
    println!("cargo::rerun-if-changed=src/guards/examples");
    // A document may nest 1,000 deep, and Windows gives the main thread only 1 MiB of stack.
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|env| env == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
    let mut files = vec![PathBuf::from("src/catalog/kubernetes.yaml")];
    for file in fs::read_dir("src/catalog/operators")? {
        files.push(file?.path());
    }
    let mut entries = BTreeMap::new();
    for file in files {
        let rows: Vec<Map<String, Value>> = serde_yaml::from_str(&fs::read_to_string(&file)?)
            .map_err(|error| format!("{}: {error}", file.display()))?;
        entries.extend(rows.into_iter().map(entry));
    }
    let table = format!("[{}]", entries.into_values().collect::<String>());
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("catalog.rs"), table)?)
}

fn entry(mut row: Map<String, Value>) -> ([String; 2], String) {
    let [name, group] =
        ["kind", "group"].map(|key| row[key].as_str().unwrap_or_default().to_owned());
    let mut api = row.remove("api");
    let scope = api.as_mut().and_then(|api| api.as_object_mut()?.remove("clusterScoped"));
    let (is_cluster_scoped, api) = (scope == Some(true.into()), api.map(|api| api.to_string()));
    let row = Value::from(row).to_string();
    let kind = format!("Kind::new({group:?}, {name:?})");
    let fields =
        format!("kind: {kind}, is_cluster_scoped: {is_cluster_scoped}, row: {row:?}, api: {api:?}");
    ([name, group], format!("Entry {{ {fields} }},\n"))
}
