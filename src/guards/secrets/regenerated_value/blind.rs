//! A password changes under a database, where nothing can put the current one back: in a rollback,
//! with only one render, or in a host that cannot read Secrets.

use itertools::Itertools;

use super::{ID, labels};
use crate::catalog::{Slot, ValueSource, View, bindings, data_keys, data_value, opens_data};
use crate::changeset::{HelmVerb, Known, Role};
use crate::config::{Allow, Config};
use crate::findings::Finding;
use crate::generated::{self, Generated, Mismatch, Usage};
use crate::guards::shared::data_map::{DATA_MAP, Workload, rendered_workloads};
use crate::guards::shared::passwords::{is_a_password, password_keys, passwords_read};
use crate::guards::shared::volumes::is_unbound;
use crate::guards::{Guard, GuardContext, Hazard, Judge, Judgement, Stage};
use crate::manifest::{Object, Objects};
use crate::masking::is_secret;
use crate::support::wording::Setting;

pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::Whole(judge), &[DATA_MAP]);

fn judge(context: &GuardContext) -> Judgement {
    let is_rollback = context.changes.verb() == Some(HelmVerb::Rollback);
    // No snapshot has a password, so each run from one would fail.
    let is_blind = context.is_rendered_once && !context.changes.state.is_snapshot;
    if !is_rollback && !is_blind {
        return Ok(Vec::new());
    }
    let mut findings = Vec::new();
    for workload in rendered_workloads(context).iter().filter(|workload| workload.has_claims()) {
        let changed = changed_passwords(context, workload)?;
        if changed.is_empty() || workload.claims(context)?.iter().all(|pvc| is_unbound(pvc)) {
            continue;
        }
        let reader = workload.identity();
        for (holder, key) in changed {
            let finding = if is_rollback {
                let message = format!(
                    "the rollback would bring back an older `{key}`, but the data of {reader} may need the current one"
                );
                Finding::error(ID, message).advise(
                    "upgrade to the old chart and values in place of a rollback, which keeps generated values",
                )
            } else {
                let message = format!(
                    "`{key}` would change, but the data of {reader} may need the current value"
                );
                Finding::error(ID, message).advise(
                    "if the chart generates it, set it in the chart's values, or pass another render as --second-render",
                )
            };
            findings.push(finding.on(holder));
        }
    }
    Ok(findings.into_iter().map(Hazard::from).collect())
}

/// Each password of `workload` that would change, with the Secret or the workload that holds it.
fn changed_passwords<'a>(
    context: &GuardContext<'a>,
    workload: &Workload<'a>,
) -> Known<Vec<(&'a Object, String)>> {
    let mut changed = Vec::new();
    for (secret, key) in password_keys(context, workload.object) {
        let Some(secret) = context.rendered(secret) else { continue };
        let transition = context.changes.of(secret);
        if context.allows(&secret.identity) || transition.role == Role::Idle {
            continue;
        }
        let current = transition.live()?.map(|live| live.secret_value(key)).transpose()?.flatten();
        // `lost-key` speaks for one that becomes empty.
        let next = data_value(secret, key)
            .filter(|value| !value.is_empty() || opens_data(key, None).is_none());
        if current.zip(next).is_some_and(|(current, next)| !current.is_empty() && current != next) {
            changed.push((secret, key.into()));
        }
    }
    let update = context.update(workload.object)?;
    if context.allows(workload.identity()) {
        return Ok(changed);
    }
    let Some(update) = update else {
        return Ok(changed);
    };
    for binding in bindings(workload.object, context.catalog) {
        if let (Slot::Variable(name), ValueSource::Literal(value)) = (binding.place, binding.source)
            && is_a_password(&name)
            && value.has_content()
            && update.live_at(&value.pointer).str()?.is_some_and(|old| is_secret(&name, old))
            && update.changes(&value.pointer)?
        {
            changed.push((workload.object, name));
        }
    }
    Ok(changed)
}

/// A refusal for each generated password that a workload with claims reads. This needs no live
/// state, and is for a host that renders again at each sync.
pub fn replaced_at_each_sync(
    first: View,
    second: &Objects,
    config: &Config,
) -> Result<Vec<Finding>, Mismatch> {
    let workloads = first.objects.iter().filter(|object| !object.is_hook());
    let workloads = workloads.map(|object| Workload::rendered(object, first.catalog));
    let workloads = workloads.filter(Workload::has_claims).collect_vec();
    if workloads.is_empty() || config.allows_everywhere(ID) {
        return Ok(Vec::new());
    }
    let reader_of = |generated: &Generated| {
        let (holder, key) = (generated.object, generated.field.key());
        let keys = data_keys(holder).filter(|own| *own == key).collect_vec();
        workloads.iter().find(|workload| match holder.id == workload.object.id {
            true => is_a_password(&generated.label),
            false => {
                !passwords_read(workload.object, &holder.identity, &keys, first.catalog).is_empty()
            }
        })
    };
    let mut fields = generated::fields(first.objects, second, first.catalog)?;
    fields.retain(|generated| {
        generated.usage == Usage::Credential && !config.allows(ID, &generated.object.identity)
    });
    let read = fields.iter().filter_map(|generated| Some((generated, reader_of(generated)?)));
    let read = read.collect_vec();
    let refusal = |group: &[(&Generated, &Workload)]| {
        let (holder, reader) = (&group[0].0.object.identity, group[0].1.identity());
        let labels = labels(group.iter().map(|(generated, _)| *generated));
        let message = format!(
            "the chart generates a new {labels} at each sync, but the data of {reader} needs the same value each time"
        );
        Finding::error(ID, message)
            .about(holder)
            .advise("set it in the chart's values, or name an existing Secret there")
            .advise(format!(
                "or apply the settings that `unclobber export argocd` prints, and {}",
                Setting::Allow(&Allow::value_for(ID, holder)).pass()
            ))
    };
    Ok(read.chunk_by(|one, other| one.0.object.id == other.0.object.id).map(refusal).collect())
}
