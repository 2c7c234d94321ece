//! The `restart` rule.

use std::collections::BTreeMap;

use anyhow::Result;

use super::View;
use super::by_name::ByName;
use super::checksum::{Watch, Watched};
use crate::catalog::{data_keys, data_value, pods, read_at_start};
use crate::config::{MatchTracker, RestartRule, covering};
use crate::findings::{Finding, Id};
use crate::manifest::{Kind, Object, keys};

/// Also gives the refusal for each rule that selects no workload.
pub fn watches<'a>(
    rules: &[RestartRule],
    view: View<'a>,
) -> Result<(Vec<Watch<'a>>, Vec<Finding>)> {
    let [secrets, config_maps] =
        [Kind::SECRET, Kind::CONFIG_MAP].map(|kind| ByName::of(view.objects, kind));
    let (mut watches, mut matches) = (Vec::new(), MatchTracker::default());
    for workload in view.objects.iter() {
        for pod in pods(workload, view.catalog).iter().filter(|pod| !pod.runs_once) {
            matches.saw(&workload.identity.name);
            let rules = covering(rules, workload)?;
            rules.iter().for_each(|&rule| matches.matched(rule));
            let Some(rule) = rules.last() else { continue };
            let mut reads = Vec::new();
            for (target, key) in read_at_start(workload, pod, view.catalog) {
                let holders = if target.is(Kind::SECRET) { &secrets } else { &config_maps };
                let holder =
                    holders.referred_to(workload, &target.name).map(|id| &view.objects[id]);
                reads.extend(
                    holder.filter(|it| !is_lifted(it)).map(|holder| Watched { holder, key }),
                );
            }
            if !reads.is_empty() {
                watches.push(Watch {
                    workload,
                    annotation: pod.annotations.get(keys::RESTART_CHECKSUM),
                    template: pod.sources.clone(),
                    content: content_of(&reads),
                    reads,
                    own_values: Vec::new(),
                    kind: None,
                    id: Id::RestartChecksum,
                    origin: rule.origin,
                });
            }
        }
    }
    Ok((
        watches,
        rules.iter().filter_map(|rule| matches.unmatched(rule, "workload", None)).collect(),
    ))
}

/// The env rule has a checksum of its own.
fn is_lifted(holder: &Object) -> bool {
    holder.annotation(keys::ENV_OF).is_some()
}

fn content_of(reads: &[Watched]) -> BTreeMap<String, Vec<u8>> {
    let mut content = BTreeMap::new();
    for Watched { holder, key: wanted } in reads {
        for key in data_keys(holder).filter(|key| wanted.is_none_or(|wanted| wanted == *key)) {
            let name = format!("{} {} {key}", holder.identity.kind, holder.identity.name);
            content.insert(name, data_value(holder, key).unwrap_or_default());
        }
    }
    content
}
