//! Withholds the values that must not be shown or committed, wherever they stand.

use serde_json::Value;

use crate::manifest::{Field, Pointer, PointerBuf, keys};

/// What a plan or a snapshot holds in place of a value, or of a whole part of an object.
pub const WITHHELD: &str = "<withheld>";
/// In place of a second masked value, which would look the same as the first.
pub const CHANGED: &str = "<withheld, changed>";

/// Keys inside env settings that hold names and references, not values.
const REFERENCES: [&str; 4] = ["name", "valueFrom", "secretRef", "configMapRef"];
const SECRET_WORDS: [&str; 12] = [
    "PASSWORD",
    "PASSWORDS",
    "PASSWD",
    "PASS",
    "PASSPHRASE",
    "PWD",
    "SECRET",
    "TOKEN",
    "KEY",
    "CREDENTIALS",
    "DSN",
    "SALT",
];
/// A name that ends so tells where a secret is, and is not one.
const POINTER_WORDS: [&str; 9] =
    ["FILE", "PATH", "DIR", "NAME", "NAMESPACE", "ID", "TYPE", "TTL", "ENABLED"];

/// Whether a variable, key or flag of this name is likely to hold a secret.
pub fn looks_secret(name: &str) -> bool {
    let words = words_of(name);
    let is_secret = |word: &String| SECRET_WORDS.iter().any(|secret| word.ends_with(secret));
    words.iter().any(is_secret)
        && !words.last().is_some_and(|last| POINTER_WORDS.contains(&&**last))
}

/// The words of `DB_HOST`, `db-host` or `dbHost`, in upper case.
pub fn words_of(name: &str) -> Vec<String> {
    let parts = name.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    let is_one_word =
        |before: &u8, after: &u8| !(before.is_ascii_lowercase() && after.is_ascii_uppercase());
    let words = parts.flat_map(|part| part.chunk_by(is_one_word));
    words.map(|word| String::from_utf8_lossy(word).to_uppercase()).collect()
}

pub fn masked(value: &Value) -> Value {
    let mut masked = value.clone();
    object(&mut masked);
    masked
}

/// What `mask` makes of the field at `pointer`, at the cost of that part alone. `-` is a list's last item.
pub fn masked_at(
    mut value: &Value,
    pointer: &Pointer,
    mask: impl Fn(&Value) -> Value,
) -> Option<Value> {
    let (mut way, mut place) = (Value::Null, PointerBuf::root());
    for token in pointer.tokens() {
        // Of what stands beside the way, only these decide what is secret.
        let signs =
            ["kind", "name"].into_iter().filter_map(|key| Some((key, value.get(key)?.clone())));
        let (holder, step) = (place.resolve_mut(&mut way).ok()?, token.decoded());
        if let Value::Array(items) = value {
            value =
                if step == "-" { items.last() } else { items.get(step.parse::<usize>().ok()?) }?;
            *holder = vec![Value::Null].into();
            place.push_back(0);
        } else {
            *holder = signs.chain([(&*step, Value::Null)]).collect();
            value = value.get(&*step)?;
            place.push_back(token);
        }
    }
    place.assign(&mut way, value.clone()).ok()?;
    place.resolve_mut(&mut mask(&way)).ok().map(Value::take)
}

pub fn object(value: &mut Value) {
    if value["kind"] == "Secret" {
        for field in ["data", "stringData"] {
            value.get_mut(field).into_iter().for_each(everything);
        }
    }
    let Value::Object(map) = value else { return };
    let has_name = map.contains_key("name");
    for (key, child) in map {
        let key = key.to_ascii_lowercase();
        match key.as_str() {
            // `env: prod` is a common label.
            _ if key.ends_with("labels") || key.ends_with("selector") => {}
            _ if key.ends_with("annotations") => annotations(child),
            "value" if has_name => everything(child),
            // A plain word there is the name of an environment.
            _ if is_env(&key) && child.as_str().is_none_or(|text| text.contains(['=', ':'])) => {
                env(child)
            }
            _ => descend(child),
        }
    }
}

/// Each value that [`object`] withholds.
pub fn secrets(value: &Value) -> Vec<String> {
    let masked = masked(value);
    let withheld = Field::root(&masked).descendants().filter(|field| *field.value == WITHHELD);
    withheld.filter_map(|field| Field::root(value).follow(&field.pointer).text()).collect()
}

fn descend(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(descend),
        _ => object(value),
    }
}

pub(super) fn is_env(key: &str) -> bool {
    let key = key.replace(['_', '-'], "");
    let stem = ["vars", "variables", "config", "s"].iter().find_map(|it| key.strip_suffix(it));
    ["env", "environment"].iter().any(|ending| stem.unwrap_or(&key).ends_with(ending))
}

fn env(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(env),
        Value::Object(map) => map
            .iter_mut()
            .filter(|(key, _)| !REFERENCES.contains(&key.as_str()))
            .for_each(|(_, child)| env(child)),
        _ => everything(value),
    }
}

/// Tools keep whole objects in annotations, and charts keep checksums of their Secrets there.
fn annotations(map: &mut Value) {
    let marks = [keys::RENDERED_KEYS, keys::ARGO_TRACKING_ID];
    for (key, value) in
        map.as_object_mut().into_iter().flatten().filter(|(key, _)| !marks.contains(&&***key))
    {
        let key = key.to_ascii_lowercase();
        let text = value.as_str().unwrap_or_default();
        let signs = ["\"value\"", "value:", "\"data\"", "ringData"];
        let is_copy = text.starts_with("H4sI") || signs.iter().any(|sign| text.contains(sign));
        // `hashicorp` is no hash.
        let is_digest = key.contains("checksum")
            || key.split(|it: char| !it.is_alphabetic()).any(|word| word.ends_with("hash"))
            || (text.len() >= 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit()));
        if is_copy
            || is_digest
            || ["applied", "original", "change-cause"].iter().any(|it| key.contains(it))
        {
            everything(value);
        }
    }
}

/// Keeps the keys, and whether a value is empty.
fn everything(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(everything),
        Value::Object(map) => map.values_mut().for_each(everything),
        Value::Null => {}
        _ if *value == "" => {}
        _ => *value = WITHHELD.into(),
    }
}
