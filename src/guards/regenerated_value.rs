use std::time::SystemTime;

use serde_json::Value;

use super::*;
use crate::catalog::{Catalog, SecretValue, ca_bundles, pods, references};
use crate::changeset::{Live, Role};
use crate::config::covering;
use crate::generated::{self, Generated, Keeping, Standing, Usage};
use crate::manifest::names::MAX_NAME_BYTES;
use crate::manifest::{Objects, Severity, keys};

pub const ID: Id = Id::Guard(&About {
    name: "regenerated-value",
    summary: "A password, key or certificate that is new in each render would replace the live one",
    explanation: "That locks an application out of its own database. The filter compares two \
        renders, and keeps the live value wherever it, or a digest of it, stands. For that it needs \
        Secret data, which a snapshot lacks. To rotate a value with all that is linked to it, allow \
        this for its Secret.",
});
const READS: &[Read] = &[Read::Touched(&[])];
pub const GUARD: Guard =
    Guard { since: 2, ..Guard::new(ID, Stage::Fix, Judge::Whole(judge), READS) };

const WAYS_OUT: [&str; 2] = [
    "read from the cluster, with --context or `unclobber helm`, so that the live value is kept",
    "or set it in the chart's values, or name an existing Secret there; under Argo CD, `unclobber export argocd` prints the `ignoreDifferences` that keep it",
];

/// Whether a second render could change the outcome.
pub fn depends_on_a_second_render(context: &GuardContext) -> bool {
    context.objects.iter().any(|object| {
        let Ok(Some(live)) = context.changes.of(object).live() else { return false };
        let annotations =
            pods(object, context.catalog).into_iter().flat_map(|it| it.annotations.children());
        let differs = |field: Field| {
            let live = live.root().trace(object.value(), &field.pointer);
            field.has_content()
                && live.has_content().unwrap_or(false)
                && !live.equals(field.value).unwrap_or(true)
        };
        annotations.chain(ca_bundles(object)).any(differs)
            || secret_keys(object).any(|key| {
                let live = live.secret_value(key).unwrap_or_default();
                live.is_some() && live != SecretValue::of(&object.root(), key).bytes()
            })
    }) || context.objects.iter().any(|it| is_newly_lifted(context, it))
}

fn is_newly_lifted(context: &GuardContext, secret: &Object) -> bool {
    let is_lifted = secret.annotation(keys::ENV_OF).is_some();
    let differs = |key| {
        literal_before_lifting(context, secret, key)
            .is_some_and(|it| Some(it.into_bytes()) != SecretValue::of(&secret.root(), key).bytes())
    };
    is_lifted && secret_keys(secret).any(differs)
}

fn judge(context: &GuardContext) -> Judgement {
    let Some(second) = context.second_render else { return Ok(Vec::new()) };
    let mut found = generated::find(context.objects, second, context.catalog);
    found.retain(|it| context.changes.of(it.object).role != Role::Idle);
    let (mut fields, mut hazards) = (Vec::new(), Vec::new());
    for generated in found {
        let (object, identity) = (generated.object, &generated.object.identity);
        // That flag has rotated such values since before this guard.
        let is_rotated = context.allows(identity)
            || context.config.allows(kept_value::ID, identity)
                && !covering(&context.config.keep, object)?.is_empty();
        match live_text(context, &generated) {
            Ok(live) => fields.push(Standing { generated, live, is_rotated }),
            Err(_) if is_rotated || generated.usage == Usage::Other => {}
            Err(_) => hazards.push(unkept(&generated, Severity::Error).into()),
        }
    }
    // Keeping the rest would make a mixture.
    if !hazards.is_empty() {
        return Ok(hazards);
    }
    let keeping = Keeping::new(&fields, &passwords(context), SystemTime::now());
    let texts = fields.iter().map(|it| keeping.text_of(&it.generated)).collect_vec();
    for (Standing { generated, live, is_rotated }, text) in fields.iter().zip(&texts) {
        let is_same_sum = generated.usage == Usage::Checksum
            && !is_rotated
            && !covers_a_change(context, generated.object, &fields, &texts);
        let text =
            live.as_ref().filter(|_| is_same_sum && *text == generated.text()).unwrap_or(text);
        if *text != generated.text() {
            let harm =
                Finding::error(ID, "it is new in each render, and would replace the live one");
            let fix = [patch::replace(&generated.field, generated.written(text))];
            hazards.push(Hazard::fixable(
                harm.at(generated.object, &generated.field),
                "keeps the live value",
                fix,
            ));
        }
    }
    let at = |index: usize, finding: Finding| {
        finding.at(fields[index].generated.object, &fields[index].generated.field).into()
    };
    for &(index, why) in &keeping.renewals {
        hazards.push(at(
            index,
            Finding::note(
                ID,
                format!(
                    "its certificates are replaced, with their CA, keys and bundles, since {why}"
                ),
            ),
        ));
    }
    let set_it = "set the live value in the chart's values";
    for &(index, why) in &keeping.conflicts {
        hazards.push(at(
            index,
            Finding::error(ID, format!("it is new in each render, and cannot be kept: {why}"))
                .advise(set_it),
        ));
    }
    let hooks = context
        .hidden_hooks
        .iter()
        .map(|&id| &context.objects[id])
        .filter(|it| context.changes.of(it).role != Role::Idle);
    let is_at_odds = |hook: &&Object| {
        let mut texts = hook.root().descendants().filter_map(|field| field.str());
        !context.allows(&hook.identity) && texts.any(|text| keeping.contradicts(text))
    };
    for hook in hooks.filter(is_at_odds) {
        let message = "this hook would get a new value where the live one is kept, since Helm 3 lets no filter change a hook";
        hazards.push(Finding::error(ID, message).on(hook).advise(set_it).into());
    }
    hazards.push(Hazard::Secrets(keeping.secrets().map(Into::into).collect()));
    Ok(hazards)
}

/// With no live state it is unknown whether there is anything to replace.
pub fn without_live_state(objects: &Objects, second: &Objects, catalog: &Catalog) -> Vec<Finding> {
    generated::fields(objects, second, catalog)
        .iter()
        .map(|it| unkept(it, Severity::Warning))
        .collect()
}

fn unkept(generated: &Generated, severity: Severity) -> Finding {
    let finding = Finding::new(
        ID,
        severity,
        "it is new in each render, and without Secret data no live value can be kept",
    );
    WAYS_OUT.into_iter().fold(finding.at(generated.object, &generated.field), Finding::advise)
}

fn live_text(context: &GuardContext, generated: &Generated) -> Known<Option<String>> {
    let (object, field) = (generated.object, &generated.field);
    let at = |live: &Live| match field.pointer.as_str().strip_prefix("/stringData/") {
        Some(_) if object.is(Kind::SECRET) => {
            live.root().get("data").get(&field.key()).read().map(|it| it.value.clone())
        }
        _ => live.root().trace(object.value(), &field.pointer).read().map(|it| it.value.clone()),
    };
    let live = context.changes.of(object).live()?.map_or(Ok(Value::Null), at)?;
    Ok(generated.read(&live).or_else(|| literal_before_lifting(context, object, &field.key())))
}

/// The live `value` of the variable that now refers to this key of a lifted Secret.
fn literal_before_lifting(context: &GuardContext, secret: &Object, key: &str) -> Option<String> {
    secret.annotation(keys::ENV_OF)?;
    let name = &secret.identity.name;
    // The Secret is named after its workload, unless that name is too long.
    let may_be_it =
        |it: &&Object| name.starts_with(&it.identity.name) || name.len() == MAX_NAME_BYTES;
    context.objects.iter().filter(may_be_it).find_map(|workload| {
        let is_it =
            |it: &Field| it.value["key"] == key && it.value["name"] == *secret.identity.name;
        let reference = references(workload, context.catalog)
            .into_iter()
            .find(|it| it.target == secret.identity && is_it(&it.field))?;
        let value = reference.field.pointer.parent()?.parent()?.with_trailing_token("value");
        let live =
            context.changes.of(workload).live().ok()??.root().trace(workload.value(), &value);
        Some(live.str().ok()??.replace("$$", "$"))
    })
}

/// Whether anything that a checksum of `workload` may cover will change, once values are kept.
fn covers_a_change(
    context: &GuardContext,
    workload: &Object,
    fields: &[Standing],
    texts: &[String],
) -> bool {
    let credentials = fields.iter().filter(|it| it.generated.usage == Usage::Credential);
    let holders =
        credentials.map(|it| it.generated.object).filter(|it| it.id != workload.id).collect_vec();
    let read = references(workload, context.catalog)
        .into_iter()
        .filter_map(|it| context.rendered(&it.target))
        .collect_vec();
    let reads_one = read.iter().any(|it| holders.iter().any(|holder| holder.id == it.id));
    let is_changed = |object: &&Object| {
        let Ok(Some(live)) = context.changes.of(object).live() else { return true };
        let root = object.root();
        let is_changed = |field: Field| match fields.iter().position(|it| {
            it.generated.object.id == object.id && it.generated.field.pointer == field.pointer
        }) {
            Some(index) => fields[index].live.as_ref() != Some(&texts[index]),
            None if object.is(Kind::SECRET) => {
                live.secret_value(&field.key()).ok()
                    != Some(SecretValue::of(&root, &field.key()).bytes())
            }
            None => !live.root().follow(&field.pointer).equals(field.value).unwrap_or(false),
        };
        let loses_a_key = |update: Update| {
            update.field_changes(&root.get("data").pointer).iter().any(|it| !it.wanted.is_set())
        };
        ["data", "stringData", "binaryData"]
            .into_iter()
            .flat_map(|map| root.get(map).children())
            .any(is_changed)
            || context.update(object).ok().flatten().is_some_and(loses_a_key)
    };
    read.iter().chain(holders.iter().filter(|_| !reads_one)).any(is_changed)
}

fn passwords(context: &GuardContext) -> Vec<String> {
    let mut named = Vec::new();
    for object in context.objects.iter() {
        let stored = secret_keys(object).filter_map(|key| {
            Some((key, String::from_utf8(SecretValue::of(&object.root(), key).bytes()?).ok()?))
        });
        let variables = pods(object, context.catalog)
            .into_iter()
            .flat_map(|it| it.containers)
            .flat_map(|it| it.env.items());
        let literals = variables.filter_map(|it| it.get("name").str().zip(it.get("value").text()));
        named.extend(
            stored.chain(literals.filter(|(name, _)| name.to_lowercase().contains("pass"))),
        );
    }
    named
        .into_iter()
        .sorted_by_key(|(name, _)| !name.to_lowercase().contains("pass"))
        .map(|(_, value)| value)
        .collect()
}

fn secret_keys(object: &Object) -> impl Iterator<Item = &str> {
    let maps = ["data", "stringData"].into_iter().filter(|_| object.is(Kind::SECRET));
    maps.flat_map(|map| object.root().get(map).entries()).map(|(key, _)| key)
}
