//! The `patches` rule.

use anyhow::Result;
use itertools::Itertools;
use json_patch::PatchOperation;
use serde_json::{Map, Value};

use super::View;
use super::pass::RulePass;
use crate::config::{MatchTracker, PatchBody, PatchRule, Rule, covering};
use crate::findings::{Edit, Finding, Id, Outcome};
use crate::manifest::{Identity, Object, Pointer, PointerBuf, patch};

/// The API server has the same limit on a JSON Patch.
const MAX_COPIED_MIB: usize = 3;

/// One rule at a time, since each works on the result of the last.
pub struct PatchPass<'a> {
    rule: &'a PatchRule,
    matches: MatchTracker,
}

impl<'a> PatchPass<'a> {
    pub fn new(rule: &'a PatchRule) -> Self {
        Self { rule, matches: MatchTracker::default() }
    }
}

impl RulePass for PatchPass<'_> {
    fn visit(&mut self, object: &Object, _: View) -> Result<Outcome> {
        let Self { rule, ref mut matches } = *self;
        if rule.scope().may_cover(object.identity.kind()) {
            matches.saw(format!("{}/{}", object.identity.kind, object.identity.name));
        }
        if covering([rule], object)?.is_empty() {
            return Ok(Outcome::default());
        }
        matches.matched(rule);
        Ok(match operations(&rule.body, object) {
            Ok(operations) => {
                let paths = operations.iter().map(PatchOperation::path).unique().join(", ");
                let patch = Edit::patch(object, operations);
                patch.because(Id::Patch, rule.origin, format!("changes {paths}"))
            }
            Err(patch::PatchFailure { path, why }) => {
                let message = format!("{} cannot be applied: {why}", rule.origin);
                let refusal = Finding::error(Id::PatchFailed, message)
                    .on(object)
                    .by(rule.origin)
                    .advise("correct the patch, or narrow its `select`");
                Outcome::from_iter([Finding { path, ..refusal }])
            }
        })
    }

    fn finish(self) -> Outcome {
        self.matches.unmatched(self.rule, "object", None).into_iter().collect()
    }
}

/// Tries the patch on a copy, and returns what it did.
fn operations(
    body: &PatchBody,
    object: &Object,
) -> Result<Vec<PatchOperation>, patch::PatchFailure> {
    let mut patched = object.value().clone();
    let mut done = Vec::new();
    match body {
        PatchBody::Json(operations) => {
            let mut copied = 0;
            for operation in operations {
                if let PatchOperation::Copy(copy) = operation {
                    copied += copy.from.resolve(&patched).map_or(0, |it| it.to_string().len());
                    if copied > MAX_COPIED_MIB << 20 {
                        let why =
                            format!("its `copy` operations add more than {MAX_COPIED_MIB} MiB");
                        return Err(patch::PatchFailure::at(&copy.path, why));
                    }
                }
                refuse_index_of_missing_list(&patched, operation)?;
                done.extend(patch::apply(&mut patched, vec![operation.clone()])?);
            }
        }
        PatchBody::Merge(changes) => {
            merge(&mut patched, changes, &PointerBuf::root())?;
            done = json_patch::diff(object.value(), &patched).0;
        }
    }
    match Identity::of(&patched) {
        Ok(_) => Ok(done),
        Err(problem) => {
            Err(patch::PatchFailure::at(Pointer::root(), format!("afterwards, {problem}")))
        }
    }
}

/// `add` makes missing maps, but `/tolerations/0` must not become `{"0": ...}`.
fn refuse_index_of_missing_list(
    root: &Value,
    operation: &PatchOperation,
) -> Result<(), patch::PatchFailure> {
    let PatchOperation::Add(add) = operation else { return Ok(()) };
    for place in std::iter::successors(Some(&*add.path), |pointer| pointer.parent()) {
        let Some((parent, key)) = place.split_back() else { break };
        let is_missing = !parent.resolve(root).is_ok_and(|value| !value.is_null());
        let name = parent.as_str().to_lowercase();
        let takes_any_key = ["labels", "annotations", "data"].iter().any(|it| name.ends_with(it));
        if is_missing && !takes_any_key && key.encoded().parse::<usize>().is_ok() {
            let why = "there is no list above it; end the path with `/-` to start one";
            return Err(patch::PatchFailure::at(place, why));
        }
    }
    Ok(())
}

/// RFC 7386, except that lists of named items merge by name and keep their order.
fn merge(target: &mut Value, changes: &Value, place: &Pointer) -> Result<(), patch::PatchFailure> {
    match (&mut *target, changes) {
        (Value::Object(map), Value::Object(changes)) => {
            for (key, change) in changes {
                if change.is_null() {
                    map.shift_remove(key);
                } else {
                    let place = place.with_trailing_token(key.as_str());
                    merge(map.entry(key).or_insert(Value::Null), change, &place)?;
                }
            }
        }
        (_, Value::Object(_)) => {
            *target = Map::new().into();
            merge(target, changes, place)?;
        }
        (Value::Array(items), Value::Array(changes))
            if !changes.is_empty()
                && items.iter().chain(changes).all(|item| name(item).is_some()) =>
        {
            for change in changes {
                let found = items.iter().positions(|item| name(item) == name(change)).at_most_one();
                let why = "several items of the list have one name; use a `json` patch";
                let index =
                    found.map_err(|_| patch::PatchFailure::at(place, why))?.unwrap_or(items.len());
                items.resize(items.len().max(index + 1), Value::Null);
                merge(&mut items[index], change, &place.with_trailing_token(index))?;
            }
        }
        // Item by item, so that the nulls in them mean on the first run what they will on the next.
        (_, Value::Array(items))
            if !items.is_empty()
                && items.iter().map(name).all_unique()
                && items.iter().all(|item| name(item).is_some()) =>
        {
            *target = Value::Array(Vec::new());
            merge(target, changes, place)?;
        }
        _ => target.clone_from(changes),
    }
    Ok(())
}

fn name(item: &Value) -> Option<&str> {
    item["name"].as_str().or(item["metadata"]["name"].as_str())
}
