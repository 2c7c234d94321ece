use itertools::Itertools;

use crate::catalog::{Pod, data_keys, data_value, pods, read_at_start, rolling_fields};
use crate::changeset::{DoWithout, Known, any_is_true};
use crate::findings::{About, Finding, Id};
use crate::guards::{Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{Identity, Object};

const ID: Id = Id::Guard(&About {
    name: "stale-pods",
    summary: "A value changes that pods read only at start, and they do not restart",
    explanation: "Pods read env, and a file with a `subPath`, only when they start. They go on with the \
        old value until something else restarts them, perhaps weeks later. Add a `restart` rule, \
        or pass `--restart-on-change`. This is only a note, and it needs live state that has the \
        values.",
});
const READS: &[Read] = &[Read::Touched(&[])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

/// Controllers that restart pods for this reason, by a part of their annotations.
const RESTARTERS: [&str; 2] = ["reloader.stakater.com/", "wave.pusher.com/"];

fn judge(context: &GuardContext, workload: &Object) -> Judgement {
    let found = stale_values(context, workload).if_readable("this guard only gives notes")?;
    let values = found.unwrap_or_default().into_iter().unique().join(", ");
    let note = Finding::note(ID, format!("its pods do not restart, so they keep the old {values}"))
        .on(workload)
        .advise("to restart pods when such a value changes, add `restart: [{}]` to the config");
    Ok(Vec::from_iter((!values.is_empty()).then(|| note.into())))
}

fn stale_values(context: &GuardContext, workload: &Object) -> Known<Vec<String>> {
    let rolling = rolling_fields(workload, context.catalog);
    let update = if rolling.is_empty() { None } else { context.update(workload)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    let mut values = Vec::new();
    for pod in pods(workload, context.catalog).iter().filter(|pod| !has_a_restarter(workload, pod))
    {
        for (holder, key) in read_at_start(workload, pod, context.catalog) {
            let keys = changing_keys(context, &holder, key)?;
            values
                .extend(keys.iter().map(|key| format!("{key} of {} {}", holder.kind, holder.name)));
        }
    }
    let is_fresh = values.is_empty() || any_is_true(rolling.iter().map(|it| update.changes(it)))?;
    Ok(if is_fresh { Vec::new() } else { values })
}

fn changing_keys<'a>(
    context: &GuardContext<'a>,
    holder: &Identity,
    wanted: Option<&str>,
) -> Known<Vec<&'a str>> {
    let Some(rendered) = context.rendered(holder) else { return Ok(Vec::new()) };
    let Some(update) = context.update(rendered)? else { return Ok(Vec::new()) };
    let live = update.live.whole()?;
    let keys = data_keys(rendered).filter(|key| wanted.is_none_or(|wanted| wanted == *key));
    Ok(keys.filter(|key| data_value(rendered, key) != data_value(live, key)).collect())
}

fn has_a_restarter(workload: &Object, pod: &Pod) -> bool {
    let annotations = workload.root().at("metadata.annotations").entries();
    let mut keys = annotations.chain(pod.annotations.entries()).map(|(key, _)| key);
    keys.any(|key| RESTARTERS.iter().any(|part| key.contains(part)))
}
