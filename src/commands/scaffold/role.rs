//! `role`: the permissions that the guards declare, as ClusterRoles.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::catalog::{known_kinds, plural};
use crate::guards::{GUARDS, Read};
use crate::yaml;

pub fn role() -> String {
    let mut needs: IndexMap<_, IndexSet<_>> = IndexMap::new();
    for guard in GUARDS {
        for rules in guard.reads().into_iter().filter_map(rules_for) {
            needs.entry(rules).or_default().insert(guard.id);
        }
    }
    let ids = |ids: &IndexSet<_>| {
        ids.iter().chunks(4).into_iter().map(|mut it| it.join(", ")).join(",\n  # ")
    };
    let reads = needs.iter().map(|(rules, guards)| format!("  # For {}\n{rules}", ids(guards)));
    include_str!("role.template")
        .replace("READS\n", &reads.collect::<String>())
        .replace("LISTS\n", &on_every_kind(&["list"]))
        .replace("WRITES\n", &on_every_kind(&["create", "patch", "update", "delete"]))
}

fn rules_for(read: &Read) -> Option<String> {
    match *read {
        Read::Get(kind, _) => Some(rule([kind.group].into(), [plural(kind)].into(), &["get"])),
        Read::List(kind, ..) => Some(rule([kind.group].into(), [plural(kind)].into(), &["list"])),
        Read::Touched(_) => Some(on_every_kind(&["get"])),
        Read::All(_) | Read::Resources | Read::DryRun | Read::SecondRender(_) => None,
    }
}

/// In the core group `*` would take in `pods/exec` and `nodes/proxy`, which run commands.
fn on_every_kind(verbs: &[&str]) -> String {
    let (core, others): (Vec<_>, Vec<_>) = known_kinds().partition(|kind| kind.group.is_empty());
    rule([""].into(), core.into_iter().map(plural).collect(), verbs)
        + &rule(others.iter().map(|kind| kind.group).collect(), ["*".into()].into(), verbs)
}

fn rule(groups: BTreeSet<&str>, resources: BTreeSet<String>, verbs: &[&str]) -> String {
    let rule = serde_json::json!([{"apiGroups": groups, "resources": resources, "verbs": verbs}]);
    yaml::block(&rule).lines().map(|line| format!("  {line}\n")).collect()
}
