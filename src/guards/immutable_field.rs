//! `immutable-field`: the server would reject one object, after others have been applied.

use itertools::Itertools;
use serde_json::Value;

use super::{Judgement, Scene};
use crate::apply::{Fate, Method, Update};
use crate::live::Halt;
use crate::manifest::{Field, Kind, Object, PointerBuf, Quantity, Trace, WITHHELD};
use crate::outcome::{Finding, Id};
use crate::places::{Filling, Immutable, SecretValue, immutable_fields};

/// The server drops these when they are false or 0, so that is no change.
const ZERO_IS_UNSET: [&str; 9] = [
    "hostNetwork",
    "hostPID",
    "hostIPC",
    "hostPort",
    "readOnly",
    "stdin",
    "stdinOnce",
    "tty",
    "initialDelaySeconds",
];
/// What a Pod lets an update change, and a suspended Job.
const FREE_IN_POD: [&str; 3] = ["image", "tolerations", "activeDeadlineSeconds"];
const FREE_WHILE_SUSPENDED: [&str; 5] =
    ["metadata", "affinity", "nodeSelector", "tolerations", "schedulingGates"];

pub fn judge(scene: &Scene, object: &Object) -> Judgement {
    let may_have_some = object.is(Kind::CONFIG_MAP) || !immutable_fields(object).is_empty();
    let update = if may_have_some { scene.update(object)? } else { None };
    let Some(update) = update else { return Ok(Vec::new()) };
    let refusal = |message: String, path| {
        let advice = "set it back, or delete the object first so that it is made anew";
        Finding { path, ..Finding::error(Id::ImmutableField, message).on(object).advise(advice) }
            .into()
    };
    if update.method == Method::Replace
        && object.identity.kind().runs_once()
        && object.value()["spec"]["manualSelector"] != true
    {
        return Ok(vec![refusal(
            "a replace would drop what the server added to it, which is immutable".into(),
            PointerBuf::root(),
        )]);
    }
    let mut hazards = Vec::new();
    for fixed in immutable_fields(update.live) {
        if let Some(path) = change_to(&update, fixed)? {
            hazards.push(refusal(
                format!("the server would reject the change to {}, which is immutable", fixed.path),
                path,
            ));
        }
    }
    Ok(hazards)
}

fn change_to(
    update: &Update,
    Immutable { path, filling }: Immutable,
) -> Result<Option<PointerBuf>, Halt> {
    let field = update.object.root().at(path);
    let (live, after) = (update.live_at(&field.pointer).field, update.after(&field.pointer));
    let is_changed = match filling {
        Filling::Default(default) => {
            let or_default = |value: &Value| {
                value.as_str().filter(|text| !text.is_empty()).unwrap_or(default).to_owned()
            };
            or_default(live.value) != or_default(after)
        }
        Filling::Allocated => field.has_content() && live.has_content() && live.value != after,
        _ if update.object.is(Kind::SECRET) && path == "data" => return secret_data(update),
        _ => {
            return Comparison { update, filling, free: free_keys(update) }
                .first_change(&field, &live);
        }
    };
    Ok(is_changed.then_some(field.pointer))
}

fn free_keys(update: &Update) -> &'static [&'static str] {
    match update.object.identity.kind.as_str() {
        "Pod" => &FREE_IN_POD,
        "Job" if update.live.value()["spec"]["suspend"] == true => &FREE_WHILE_SUSPENDED,
        _ => &[],
    }
}

fn secret_data(update: &Update) -> Result<Option<PointerBuf>, Halt> {
    let (wanted, live) = (update.object.root(), update.live.root());
    let live_data = Halt::unless_known(update.live, live.get("data"))?;
    let keys = [wanted.get("data"), wanted.get("stringData"), live_data]
        .into_iter()
        .flat_map(|map| map.entries());
    let is_changed = |key: &&str| match SecretValue::of(&wanted, key).bytes() {
        None => update.fate(&wanted.get("data").get(key).pointer) == Fate::Removed,
        bytes => bytes != SecretValue::of(&live, key).bytes(),
    };
    Ok(keys.map(|(key, _)| key).find(is_changed).map(|key| wanted.get("data").get(key).pointer))
}

/// Compares a part of a manifest with the live part, which the server has filled in.
struct Comparison<'a> {
    update: &'a Update<'a>,
    filling: Filling,
    free: &'static [&'static str],
}

impl Comparison<'_> {
    /// A difference that is certain counts before one that a snapshot may hide.
    fn first_change(&self, wanted: &Field, live: &Field) -> Result<Option<PointerBuf>, Halt> {
        let mut differences = Vec::new();
        self.collect(wanted, live, &mut differences);
        match differences.iter().find_or_first(|(_, live)| *live.value != WITHHELD) {
            Some((_, live)) if *live.value == WITHHELD => {
                Err(Halt::withheld(self.update.live, live))
            }
            found => Ok(found.map(|(pointer, _)| pointer.clone())),
        }
    }

    fn collect<'a>(
        &self,
        wanted: &Field,
        live: &Field<'a>,
        differences: &mut Vec<(PointerBuf, Field<'a>)>,
    ) {
        let key = wanted.pointer.last().map(|key| key.decoded().into_owned()).unwrap_or_default();
        let differs = match (wanted.value, live.value) {
            _ if self.free.contains(&&*key) => false,
            (Value::Object(_), Value::Object(_) | Value::Null) => {
                for key in wanted.entries().chain(live.entries()).map(|(key, _)| key).unique() {
                    self.collect(&wanted.get(key), &live.get(key), differences);
                }
                false
            }
            (Value::Array(_), Value::Array(_)) => self.list_differs(wanted, live, differences),
            _ if !wanted.has_content() && !live.has_content() => false,
            (Value::Null, _) if self.filling == Filling::Nothing => {
                self.update.fate(&wanted.pointer) == Fate::Removed
            }
            (Value::Null, _) => self.loses_something(live),
            (_, Value::Null) => {
                !(ZERO_IS_UNSET.contains(&&*key) && (*wanted.value == false || *wanted.value == 0))
            }
            _ if *wanted.value == "" && self.filling == Filling::Parts && key != "value" => false,
            _ => wanted.value != live.value && !is_same_quantity(wanted, live),
        };
        if differs {
            differences.push((wanted.pointer.clone(), live.clone()));
        }
    }

    fn list_differs<'a>(
        &self,
        wanted: &Field,
        live: &Field<'a>,
        differences: &mut Vec<(PointerBuf, Field<'a>)>,
    ) -> bool {
        let mut positions = Vec::new();
        for (index, item) in wanted.items().enumerate() {
            let found = Trace::new(wanted.value, &PointerBuf::from_tokens([index]), live.value);
            if found.lacks_item {
                return true;
            }
            let live_item = live.follow(&found.field.pointer);
            self.collect(&item, &live_item, differences);
            positions.extend(live.items().position(|item| item.pointer == live_item.pointer));
        }
        // Named items are merged, and admission may have added some.
        let is_lost = |item: Field| !item.has("name") || self.update.withdraws(&item.pointer);
        !positions.is_sorted()
            || live
                .items()
                .enumerate()
                .any(|(index, item)| !positions.contains(&index) && is_lost(item))
    }

    /// A withdrawn field is no change if the server fills in the same value again.
    fn loses_something(&self, live: &Field) -> bool {
        if live.value.is_object() {
            return live.children().any(|child| self.loses_something(&child));
        }
        let usual = [
            "TCP",
            "ClusterFirst",
            "File",
            "/dev/termination-log",
            "default-scheduler",
            "rbac.authorization.k8s.io",
            "v1",
        ];
        !usual.iter().any(|default| live.value == default) && self.update.withdraws(&live.pointer)
    }
}

fn is_same_quantity(wanted: &Field, live: &Field) -> bool {
    let is_amount = ["/resources/", "/sizeLimit", "/divisor"]
        .iter()
        .any(|part| wanted.pointer.as_str().contains(part));
    is_amount && Quantity::of(wanted).is_some_and(|amount| Some(amount) == Quantity::of(live))
}
