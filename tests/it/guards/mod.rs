//! The guards from files and from servers that misbehave. `cluster::upgrades` has the real server.

mod appliers;
mod cases;
mod check;
mod keep;
mod many;
mod operators;
mod properties;
mod snapshot;
mod unreadable;

use crate::support::*;

const EMPTY_CLUSTER: &str = "---\napiVersion: v1\nkind: List\nitems: []\n";

/// `unclobber ARGS` with `live` as its live file, and `kubectl` as its applier unless `args` differ.
fn against(live: &str, args: &str) -> Call {
    with_config("{}", live, args)
}

fn with_config(config: &str, live: &str, args: &str) -> Call {
    let sandbox = Sandbox::new();
    sandbox.write("live.yaml", live).write("unclobber.yaml", config);
    sandbox.command("unclobber --live-file live.yaml --applier kubectl").args(args)
}

fn pvc(name: &str, class: &str, size: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {{name: {name}, namespace: orchard}}\n\
         spec: {{storageClassName: {class}, resources: {{requests: {{storage: {size}}}}}}}\n"
    )
}

fn class(name: &str) -> String {
    format!("---\napiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {{name: {name}}}\n")
}
