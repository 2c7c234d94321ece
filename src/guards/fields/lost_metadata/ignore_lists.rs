//! For operators that take a list of the keys to leave on their Services. Listing a key keeps it
//! where a copy could not: the Services of several pods share one map, but not their values.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::copying::{CopyRisk, ID, removed_by_rules, risk_from_operator};
use crate::catalog::{IgnoreListsRow, KeyKind, made_services};
use crate::findings::Finding;
use crate::guards::{Blocked, GuardContext, Hazard, Judgement};
use crate::manifest::{Field, Found, Kind, Object, keys, patch};

pub fn lists<'a>(resource: &'a Object, row: &IgnoreListsRow) -> Vec<(KeyKind, Field<'a>)> {
    let paths = KeyKind::BOTH.into_iter().zip([&row.labels, &row.annotations]);
    paths.filter_map(|(kind, path)| Some((kind, path.fields(&resource.root()).pop()?))).collect()
}

pub fn judge(context: &GuardContext, resource: &Object, row: &IgnoreListsRow) -> Judgement {
    let (update, mut hazards) = (context.update(resource)?, Vec::new());
    let applies = row.applies(&Found::whole(resource.root()));
    for (kind, list) in lists(resource, row).into_iter().filter(|_| applies) {
        let (keys, services): (BTreeSet<_>, BTreeSet<_>) =
            foreign_keys(context, resource, row, kind)?.into_iter().unzip();
        let listed = match &update {
            _ if keys.is_empty() => continue,
            Some(update) => update.after(&list.pointer)?,
            None => list.value,
        };
        let listed = Field::root(listed).items().filter_map(|item| item.str()).collect_vec();
        let lost = keys.into_iter().filter(|key| !listed.contains(key)).collect_vec();
        if lost.is_empty() {
            continue;
        }
        let (keys, services) = (lost.iter().join(", "), services.iter().join(", "));
        let message = format!("its operator would wipe {kind} {keys} from Service {services}");
        let how = format!("lists them under {}", list.key());
        let fix = [patch::set(&list, [listed, lost].concat())];
        hazards.push(Hazard::fixable(Finding::error(ID, message).at(resource, &list), &how, fix));
    }
    Ok(hazards)
}

/// Each key that neither the operator nor the resource has set, with the name of its Service.
fn foreign_keys<'a>(
    context: &GuardContext<'a>,
    resource: &'a Object,
    row: &IgnoreListsRow,
    kind: KeyKind,
) -> Result<Vec<(&'a str, String)>, Blocked> {
    let whole = Found::whole(resource.root());
    let spared = row.except.iter().flat_map(|name| name.names(&whole)).collect_vec();
    let (update, mut found) = (context.update(resource)?, Vec::new());
    for service in made_services(resource, context.catalog) {
        let wipes = service.maps.iter().any(|(_, map)| map.has_content());
        if !wipes {
            continue;
        }
        let Some(map) = service.maps.get(kind) else { continue };
        for name in service.names.iter().filter(|name| !spared.contains(name)) {
            let identity = resource.identity.neighbour(Kind::SERVICE, name);
            let live = if context.allows(&identity) { None } else { context.get(&identity)? };
            let Some(live) = live else { continue };
            let removed = removed_by_rules(context, &identity, resource)?;
            for key in live.root().at(kind.path()).keys()? {
                let is_accounted_for =
                    map.has(key) || removed.contains(&key) || keys::is_bookkeeping(key);
                if !is_accounted_for
                    && risk_from_operator(update.as_ref(), &row.own, key, &map.get(key))?
                        == CopyRisk::Lost
                {
                    found.push((key, name.clone()));
                }
            }
        }
    }
    Ok(found)
}
