use serde_json::Value;

use super::*;
use crate::catalog::{Condition, Filled, Immutable, SecretValue, api, runs_once};
use crate::changeset::{LiveField, Method};
use crate::manifest::{Found, PointerBuf, Quantity};

const ID: Id = Id::Guard(&About {
    name: "immutable-field",
    summary: "A field that Kubernetes lets no update change would change",
    explanation: "The API server would reject that object after others have been applied, so the \
        filter refuses first. Set the field back, or delete the object so that it is created \
        again.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::Found("immutable fields", immutable_fields)])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

/// The server drops these when they are false or 0, so that is no change.
const ZERO_IS_UNSET: &str =
    "hostNetwork hostPID hostIPC hostPort readOnly stdin stdinOnce tty initialDelaySeconds";
const USUAL_DEFAULTS: &str =
    "TCP ClusterFirst File /dev/termination-log default-scheduler rbac.authorization.k8s.io v1";

fn rows(object: &Object) -> &'static [Immutable] {
    api(object.identity.kind()).map_or(&[], |api| &api.immutable)
}

fn immutable_fields<'a>(_: &GuardContext<'a>, object: &'a Object) -> Vec<Field<'a>> {
    let (mut fields, place) = (Vec::new(), Found::whole(object.root()));
    for row in rows(object) {
        let conditions = row.when.iter().chain(&row.except_when).map(|condition| &condition.path);
        let own = Condition::all_hold(&row.when, &[], &place).then_some(&row.path);
        fields.extend(conditions.chain(own).flat_map(|path| place.all_beside(path)));
    }
    fields
}

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let update = if rows(object).is_empty() { None } else { context.update(object)? };
    let Some(update) = update else { return Ok(Vec::new()) };
    let refusal = |message: String, path| {
        let advice = "set it back, or delete the object first so that it is made anew";
        Finding { path, ..Finding::error(ID, message).on(object).advise(advice) }.into()
    };
    if update.method == Method::Replace
        && runs_once(object.identity.kind())
        && object.value()["spec"]["manualSelector"] != true
    {
        let message = "a replace would drop what the server added to it, which is immutable";
        return Ok(vec![refusal(message.into(), PointerBuf::root())]);
    }
    let mut hazards = Vec::new();
    for row in rows(object) {
        if update.live.meets(&row.when)?
            && let Some(path) = change_to(&update, row)?
        {
            let message =
                format!("the server would reject the change to {}, which is immutable", row.path);
            hazards.push(refusal(message, path));
        }
    }
    Ok(hazards)
}

fn change_to(update: &Update, row: &Immutable) -> Known<Option<PointerBuf>> {
    let Some(field) = row.path.fields(&update.object.root()).pop() else { return Ok(None) };
    let live = update.live_at(&field.pointer);
    let is_changed = if let Some(default) = &row.default {
        let or_default =
            |text: Option<&str>| text.filter(|text| !text.is_empty()).unwrap_or(default).to_owned();
        or_default(live.str()?) != or_default(update.after(&field.pointer)?.as_str())
    } else if row.filled == Some(Filled::Allocated) {
        field.has_content() && live.has_content()? && update.changes(&field.pointer)?
    } else if update.object.is(Kind::SECRET) && field.key() == "data" {
        return secret_data(update);
    } else {
        return Comparison { update, row }.first_change(&field, &live);
    };
    Ok(is_changed.then_some(field.pointer))
}

fn secret_data(update: &Update) -> Known<Option<PointerBuf>> {
    let wanted = update.object.root();
    let maps =
        [wanted.get("data"), wanted.get("stringData"), update.live.root().get("data").read()?];
    for (key, _) in maps.iter().flat_map(Field::entries) {
        let pointer = wanted.get("data").get(key).pointer;
        let is_changed = match SecretValue::of(&wanted, key).bytes() {
            None => update.outcome(&pointer)? == FieldOutcome::Removed,
            bytes => bytes != update.live.secret_value(key)?,
        };
        if is_changed {
            return Ok(Some(pointer));
        }
    }
    Ok(None)
}

/// Compares a part of a manifest with the live part, which the server has filled in.
struct Comparison<'a> {
    update: &'a Update<'a>,
    row: &'a Immutable,
}

impl Comparison<'_> {
    fn first_change(&self, wanted: &Field, live: &LiveField) -> Known<Option<PointerBuf>> {
        let change = match wanted.value {
            _ if !wanted.has_content() && !live.has_content()? => None,
            Value::Object(_) => {
                let keys = wanted.entries().map(|(key, _)| key).chain(live.keys()?).unique();
                first_certain(keys.map(|key| self.first_change(&wanted.get(key), &live.get(key))))
                    .transpose()
            }
            Value::Array(_) if live.is_set()? => self.change_in_list(wanted, live).transpose(),
            _ => {
                self.differs(wanted, live).map(|it| it.then(|| wanted.pointer.clone())).transpose()
            }
        };
        let may_change = change.is_some() && self.row.except.contains(&wanted.key());
        if may_change && self.update.live.meets(&self.row.except_when)? {
            Ok(None)
        } else {
            change.transpose()
        }
    }

    fn differs(&self, wanted: &Field, live: &LiveField) -> Known<bool> {
        let (key, has_defaults) = (wanted.key(), self.row.filled == Some(Filled::Parts));
        let is_zero = *wanted.value == false || *wanted.value == 0;
        Ok(match wanted.value {
            Value::Null if has_defaults => self.loses_something(live)?,
            Value::Null => self.update.outcome(&wanted.pointer)? == FieldOutcome::Removed,
            _ if !live.is_set()? => !(is_zero && ZERO_IS_UNSET.split(' ').contains(&*key)),
            _ if *wanted.value == "" && has_defaults && key != "value" => false,
            _ => !live.equals(wanted.value)? && !is_same_quantity(wanted, &live.read()?),
        })
    }

    fn change_in_list(&self, wanted: &Field, live: &LiveField) -> Known<Option<PointerBuf>> {
        let live_items = live.children()?;
        let position = |item: &Field| {
            let found = live.trace(wanted.value, &PointerBuf::from_tokens([item.key()]));
            live_items.iter().position(|item| item.pointer() == found.pointer())
        };
        let positions: Option<Vec<_>> = wanted.items().map(|item| position(&item)).collect();
        let Some(positions) = positions.filter(|positions| positions.is_sorted()) else {
            return Ok(Some(wanted.pointer.clone()));
        };
        // Named items are merged, and admission may have added some.
        let loss = |item: &LiveField| {
            let is_lost = !item.get("name").is_set()? || self.update.withdraws(item)?;
            Ok(is_lost.then(|| wanted.pointer.clone()))
        };
        let others = live_items.iter().enumerate().filter(|(index, _)| !positions.contains(index));
        let changes = wanted
            .items()
            .zip(&positions)
            .map(|(item, &index)| self.first_change(&item, &live_items[index]));
        first_certain(changes.chain(others.map(|(_, item)| loss(item))))
    }

    /// A withdrawn field is no change if the server fills in the same value again.
    fn loses_something(&self, live: &LiveField) -> Known<bool> {
        let keys = live.keys().unwrap_or_default();
        if !keys.is_empty() {
            return keys
                .iter()
                .try_fold(false, |any, key| Ok(any || self.loses_something(&live.get(key))?));
        }
        let is_default =
            live.str().is_ok_and(|text| USUAL_DEFAULTS.split(' ').any(|it| Some(it) == text));
        Ok(live.has_content()? && !is_default && self.update.withdraws(live)?)
    }
}

/// A change that is certain counts before one that a snapshot may hide.
fn first_certain<T>(changes: impl Iterator<Item = Known<Option<T>>>) -> Known<Option<T>> {
    changes.filter_map(Result::transpose).find_or_first(Result::is_ok).transpose()
}

fn is_same_quantity(wanted: &Field, live: &Field) -> bool {
    let is_amount = ["/resources/", "/sizeLimit", "/divisor"]
        .iter()
        .any(|part| wanted.pointer.as_str().contains(part));
    is_amount && Quantity::of(wanted).is_some_and(|amount| Some(amount) == Quantity::of(live))
}
