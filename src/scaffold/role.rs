//! `role`: the permissions that the guards declare, as ClusterRoles.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use kube::core::{ApiResource, GroupVersionKind};

use crate::catalog::{Row, built_in_rows};
use crate::guards::{GUARDS, Read};
use crate::manifest::Kind;
use crate::yaml;

pub fn role() -> String {
    let mut needs: IndexMap<_, IndexSet<_>> = IndexMap::new();
    for guard in GUARDS {
        for read in guard.reads {
            needs.entry(rules_for(read)).or_default().insert(guard.id);
        }
    }
    let rules =
        needs.iter().map(|(rules, ids)| format!("  # For {}\n{rules}", ids.iter().join(", ")));
    include_str!("role.template").replace("RULES\n", &rules.collect::<String>())
}

fn rules_for(read: &Read) -> String {
    match *read {
        Read::Get(kind, _) => rule([kind.group].into(), [plural(kind)].into(), "get"),
        Read::List(kind, ..) => rule([kind.group].into(), [plural(kind)].into(), "list"),
        // In the core group `*` would take in `pods/exec` and `nodes/proxy`, which run commands.
        Read::Touched(_) => {
            let (core, others): (Vec<_>, Vec<_>) =
                built_in_rows().map(Row::kind).partition(|kind| kind.group.is_empty());
            rule([""].into(), core.into_iter().map(plural).collect(), "get")
                + &rule(others.iter().map(|kind| kind.group).collect(), ["*".into()].into(), "get")
        }
    }
}

fn rule(groups: BTreeSet<&str>, resources: BTreeSet<String>, verb: &str) -> String {
    let rule = serde_json::json!([{"apiGroups": groups, "resources": resources, "verbs": [verb]}]);
    yaml::block(&rule).lines().map(|line| format!("  {line}\n")).collect()
}

fn plural(kind: Kind) -> String {
    ApiResource::from_gvk(&GroupVersionKind::gvk(kind.group, "v1", kind.name)).plural
}
