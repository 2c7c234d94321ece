//! A patch's values, which mean what they would mean in a manifest.

use json_patch::PatchOperation;
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug)]
pub enum PatchBody {
    Json(Vec<PatchOperation>),
    Merge(Value),
}

impl Default for PatchBody {
    fn default() -> Self {
        Self::Json(Vec::new())
    }
}

impl PatchBody {
    /// `rule` is the whole rule, as the manifest reader has read it. No error quotes a value.
    pub(super) fn of(rule: &Value) -> Result<Self, String> {
        match (&rule["json"], &rule["merge"]) {
            (Value::Array(operations), Value::Null) => Ok(Self::Json(
                operations.iter().enumerate().map(operation).collect::<Result<_, _>>()?,
            )),
            (Value::Null, changes @ Value::Object(_)) => Ok(Self::Merge(changes.clone())),
            _ => Err("give either `json`, a list of operations, or `merge`, a map".into()),
        }
    }
}

fn operation((index, value): (usize, &Value)) -> Result<PatchOperation, String> {
    let mut keys = value.as_object().into_iter().flat_map(|map| map.keys());
    if let Some(unknown) = keys.find(|key| !["op", "path", "from", "value"].contains(&key.as_str()))
    {
        return Err(format!(
            "json[{index}]: unknown key `{unknown}`; expected `op`, `path`, `from` or `value`"
        ));
    }
    PatchOperation::deserialize(value).map_err(|_| {
        format!(
            "json[{index}] needs an `op` (add, remove, replace, move, copy or test), a `path` that \
             starts with `/`, and the `value` or `from` that its op takes"
        )
    })
}
