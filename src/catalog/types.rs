//! The type of each field: how it is merged, and what its default is.
//!
//! For Kubernetes' own kinds this comes from `types.json`, which `scripts/generate-types` writes.
//! For a custom resource it comes from the schema in its CRD.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::manifest::{ItemKey, Kind, Object, Pointer};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_json::from_str(include_str!("types.json")).expect("a test reads the table")
});

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Table {
    /// From `Kind.group/version` to an index into `types`.
    kinds: BTreeMap<&'static str, usize>,
    types: Vec<TypeNode>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct TypeNode {
    r#type: TypeForm,
    /// A struct's name in Kubernetes' API reference.
    name: &'static str,
    fields: HashMap<&'static str, usize>,
    items: Option<usize>,
    default: Option<Value>,
    zero_is_unset: bool,
    patch_keys: Option<Vec<&'static str>>,
    apply_keys: Option<Vec<&'static str>>,
    is_atomic: bool,
    retains_keys: bool,
    is_replaced: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TypeForm {
    Struct,
    /// Its keys are the user's own, as those of `labels` are.
    Map,
    List,
    Quantity,
    #[serde(alias = "string", alias = "integer", alias = "boolean", alias = "intOrString")]
    Scalar,
    /// The schema inside a CRD.
    JsonSchema,
    #[default]
    #[serde(alias = "any")]
    Unknown,
}

#[derive(Clone, Copy)]
pub enum Type<'a> {
    BuiltIn(&'static TypeNode),
    /// A whole custom resource, with its schema. That is null where the CRD is not at hand.
    Resource(&'a Value),
    /// A field of a custom resource. Null is a type that nobody has told us.
    Custom(&'a Value),
}

const UNKNOWN: Type = Type::Custom(&Value::Null);

impl<'a> Type<'a> {
    /// The type of `object`, without the help of a CRD.
    pub fn of(object: &Object) -> Self {
        Self::built_in(object.identity.kind(), object.version())
            .unwrap_or(Self::Resource(&Value::Null))
    }

    /// A version that the table lacks is taken to be like the newest one that it has.
    fn built_in(kind: Kind, version: &str) -> Option<Self> {
        let prefix = format!("{}.{}/", kind.name, kind.group);
        let newest = || TABLE.kinds.iter().rfind(|(name, _)| name.starts_with(&prefix));
        let (_, index) =
            TABLE.kinds.get_key_value(&*format!("{prefix}{version}")).or_else(newest)?;
        Some(Self::BuiltIn(&TABLE.types[*index]))
    }

    /// The type of one key's value.
    pub fn field(self, key: &str) -> Self {
        match self {
            Self::BuiltIn(node) => Self::node(node.fields.get(key).copied().or(node.items)),
            Self::Resource(_) if key == "metadata" => {
                Self::built_in(Kind::SECRET, "v1").map_or(UNKNOWN, |any_kind| any_kind.field(key))
            }
            Self::Custom(schema) if key == "metadata" && is_embedded(schema) => UNKNOWN,
            Self::Resource(schema) | Self::Custom(schema) => Self::Custom(
                schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]),
            ),
        }
    }

    /// The type of a list's items.
    pub fn item(self) -> Self {
        match self {
            Self::BuiltIn(node) => Self::node(node.items),
            Self::Resource(schema) | Self::Custom(schema) => Self::Custom(&schema["items"]),
        }
    }

    pub fn at(self, pointer: &Pointer) -> Self {
        pointer.tokens().fold(self, |parent, token| match parent.form() {
            TypeForm::List => parent.item(),
            _ => parent.field(&token.decoded()),
        })
    }

    fn node(index: Option<usize>) -> Self {
        index.map_or(UNKNOWN, |index| Self::BuiltIn(&TABLE.types[index]))
    }

    pub fn form(self) -> TypeForm {
        match self {
            Self::BuiltIn(node) => node.r#type,
            Self::Resource(_) => TypeForm::Struct,
            Self::Custom(schema) => match schema["type"].as_str() {
                Some("object") if schema["additionalProperties"].is_object() => TypeForm::Map,
                Some("object") => TypeForm::Struct,
                Some("array") => TypeForm::List,
                Some(_) => TypeForm::Scalar,
                None => TypeForm::Unknown,
            },
        }
    }

    /// Whether the server may fill in or drop fields here in ways that we cannot foresee.
    pub fn lacks_schema(self) -> bool {
        matches!(self, Self::Resource(Value::Null) | Self::Custom(Value::Null))
    }

    /// The name of one of Kubernetes' own structs, such as `Container`.
    pub fn name(self) -> &'static str {
        if let Self::BuiltIn(node) = self { node.name } else { "" }
    }

    /// Whether the server drops `key` from this map, because the CRD's schema lacks it.
    pub fn prunes(self, key: &str) -> bool {
        let (Self::Resource(schema) | Self::Custom(schema)) = self else { return false };
        let is_an_object = matches!(self, Self::Resource(_)) || is_embedded(schema);
        let is_known = schema["properties"].get(key).is_some()
            || schema.get("additionalProperties").is_some()
            || (is_an_object && matches!(key, "apiVersion" | "kind" | "metadata"));
        schema["type"] == "object"
            && schema["x-kubernetes-preserve-unknown-fields"] != true
            && !is_known
    }

    /// Each field of this struct that has a default, with that default.
    pub fn defaults(self) -> Vec<(&'a str, &'a Value)> {
        match self {
            Self::BuiltIn(node) => {
                let default = |(key, index): (&&'static str, &usize)| {
                    Some((*key, TABLE.types[*index].default.as_ref()?))
                };
                let mut defaults = Vec::from_iter(node.fields.iter().filter_map(default));
                defaults.sort_by_key(|(key, _)| *key);
                defaults
            }
            Self::Resource(schema) | Self::Custom(schema) => {
                let fields = schema["properties"].as_object().into_iter().flatten();
                fields.filter_map(|(key, field)| Some((&**key, field.get("default")?))).collect()
            }
        }
    }

    /// Whether the server stores `value` here as it would store no value at all.
    pub fn is_unset(self, value: &Value) -> bool {
        let Self::BuiltIn(node) = self else { return value.is_null() };
        match value {
            Value::Null => true,
            Value::Array(items) => items.is_empty(),
            Value::Object(map) => map.is_empty() && node.r#type == TypeForm::Map,
            _ => node.zero_is_unset && (*value == "" || *value == 0 || *value == false),
        }
    }

    /// How a strategic merge patch pairs this list's items. `None` if it replaces the list.
    pub fn patch_key(self) -> Option<ItemKey<'a>> {
        let Self::BuiltIn(node) = self else { return None };
        node.patch_keys.clone().map(key_of)
    }

    /// Whether the server accepts two items of this list with the same patch key.
    pub fn may_repeat_its_key(self) -> bool {
        matches!(
            self.item().name(),
            "ContainerPort" | "ServicePort" | "EnvVar" | "HostAlias" | "TopologySpreadConstraint"
        )
    }

    /// How server-side apply pairs this list's items. `None` if it replaces the list.
    pub fn apply_key(self) -> Option<ItemKey<'a>> {
        match self {
            Self::BuiltIn(node) => node.apply_keys.clone().map(key_of),
            Self::Resource(schema) | Self::Custom(schema) => {
                let names = schema["x-kubernetes-list-map-keys"].as_array().into_iter().flatten();
                matches!(schema["x-kubernetes-list-type"].as_str(), Some("map" | "set"))
                    .then(|| key_of(names.filter_map(Value::as_str).collect()))
            }
        }
    }

    /// Whether server-side apply replaces this map as a whole.
    pub fn is_atomic(self) -> bool {
        match self {
            Self::BuiltIn(node) => node.is_atomic,
            Self::Resource(schema) | Self::Custom(schema) => {
                schema["x-kubernetes-map-type"] == "atomic"
            }
        }
    }

    /// Whether a strategic merge patch clears the keys of this map that the manifest lacks.
    pub fn retains_keys(self) -> bool {
        matches!(self, Self::BuiltIn(node) if node.retains_keys)
    }

    /// Whether a strategic merge patch replaces this map as a whole.
    pub fn is_replaced(self) -> bool {
        matches!(self, Self::BuiltIn(node) if node.is_replaced)
    }

    /// Whether the struct at `pointer` holds alternatives, of which only one may be set.
    pub fn holds_alternatives(self, pointer: &Pointer) -> bool {
        let its_type = self.at(pointer);
        if let Self::BuiltIn(node) = its_type {
            return node.retains_keys
                || node.name.ends_with("Strategy")
                || matches!(node.name, "EnvVar" | "Probe" | "LifecycleHandler");
        }
        // A CRD's schema does not say so, but operators reuse Kubernetes' structs under their usual keys.
        let key = pointer.tokens().filter(|token| token.to_index().is_err()).last();
        let key = key.map(|key| key.decoded().to_lowercase()).unwrap_or_default();
        matches!(&*key, "env" | "volumes" | "poststart" | "prestop")
            || key.ends_with("probe")
            || key.ends_with("strategy")
    }
}

fn key_of(names: Vec<&str>) -> ItemKey<'_> {
    if names.is_empty() { ItemKey::WholeValue } else { ItemKey::Fields(names) }
}

fn is_embedded(schema: &Value) -> bool {
    schema["x-kubernetes-embedded-resource"] == true
}
