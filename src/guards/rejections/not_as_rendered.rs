use itertools::Itertools;
use serde_json::Value;

use crate::catalog::Type;
use crate::changeset::{DoWithout, Known, LiveField, Method, Update, any_is_true};
use crate::findings::{About, Finding, Id};
use crate::guards::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{Field, ItemKey, Kind, Object};

const ID: Id = Id::Guard(&About {
    name: "not-as-rendered",
    summary: "The apply would succeed, but the object would differ from the manifest",
    explanation: "A client-side patch finds a list item by one key, such as the number of a port or the \
        name of a variable. If two items have the same key, the patch changes the wrong one, or \
        loses one. For ports, use server-side apply, which also compares the protocol. For other \
        lists, remove the duplicate, and apply that change with a replace.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::Found(lists)])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

fn lists<'a>(_: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let kind = object.identity.kind();
    let (mut found, mut pending) = (Vec::new(), vec![object.root().get("spec")]);
    while let Some(field) = pending.pop().filter(|_| !kind.is_custom() && kind != Kind::CRD) {
        if !field.value.is_array() || Type::of(object).at(&field.pointer).patch_key().is_some() {
            pending.extend(
                field.children().filter(|child| child.value.is_array() || child.value.is_object()),
            );
            found.extend(
                (field.value.is_array()
                    && Type::of(object).at(&field.pointer).may_repeat_its_key())
                .then_some(field),
            );
        }
    }
    found
}

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let transition = context.changes.of(object);
    let is_patched = transition.method.clone()? == Method::ClientSide;
    let lists = if is_patched { lists(context, object) } else { Vec::new() };
    let update = if lists.is_empty() { None } else { context.update(object)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    let mut hazards = Vec::new();
    for list in &lists {
        let Some(ItemKey::Fields(keys)) = update.its_type.at(&list.pointer).patch_key() else {
            continue;
        };
        let key = keys[0];
        let live = update.live_at(&list.pointer).children()?;
        let live_names: Known<Vec<_>> = live.iter().map(|item| item.get(key).read()).collect();
        let live_names = live_names.if_known("a digest in place of a name is compared below");
        let live_counts = live_names.map(|names| names.iter().map(|name| name.value).counts());
        for (name, wanted) in list
            .items()
            .into_group_map_by(|item| item.get(key).value)
            .into_iter()
            .sorted_by_key(|group| group.1[0].pointer.clone())
        {
            let live_count = match &live_counts {
                Some(counts) => counts.get(name).copied().unwrap_or(0),
                None => count_with(&live, key, name)?,
            };
            if live.is_empty() || wanted.len().max(live_count) < 2 {
                continue;
            }
            let is_wrong = match transition.accepted() {
                Some(stored) => {
                    let items = stored.root().trace(object.value(), &list.pointer).children()?;
                    let mut is_wrong = count_with(&items, key, name)? < wanted.len();
                    for rendered in &wanted {
                        is_wrong |= !any_is_true(items.iter().map(|item| holds(item, rendered)))?;
                    }
                    is_wrong
                }
                None => live_count != wanted.len() || changes_a_later_one(&update, list, &wanted)?,
            };
            let message = format!(
                "two of its {} share the {key} {name}, so a patch would lose one, or change the wrong one",
                list.key()
            );
            let advice = match key {
                "name" | "ip" => {
                    "remove the duplicate, and apply that change with a replace (Helm's --force)"
                }
                _ => "apply it with `kubectl apply --server-side`, or Helm 4's --server-side=true",
            };
            let finding = Finding::error(ID, message).at(object, &wanted[0]).advise(advice);
            hazards.extend(is_wrong.then(|| finding.into()));
        }
    }
    Ok(hazards)
}

fn count_with(items: &[LiveField], key: &str, name: &Value) -> Known<usize> {
    items.iter().map(|item| item.get(key).equals(name).map(usize::from)).sum()
}

fn holds(stored: &LiveField, wanted: &Field) -> Known<bool> {
    let mut scalars = wanted
        .entries()
        .filter(|(_, field)| field.has_content() && field.text().is_some() && *field.value != 0);
    scalars.try_fold(true, |all, (key, field)| Ok(all && stored.get(key).equals(field.value)?))
}

/// Every patch lands on the first item of a key.
fn changes_a_later_one(update: &Update, list: &Field, sharing: &[Field]) -> Known<bool> {
    let changes = update.field_changes(&list.pointer).into_iter();
    let later = changes.filter(|change| {
        sharing[1..].iter().any(|item| change.wanted.pointer.starts_with(&item.pointer))
    });
    any_is_true(later.map(|change| change.certainty.map(|()| true)))
}
