//! What makes two documents the same object.

use std::fmt;

use serde_json::Value;

use super::Kind;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Identity {
    pub group: String,
    pub kind: String,
    /// `None` if the kind has no namespace, or if neither the object nor `-n` names one.
    pub namespace: Option<String>,
    pub name: String,
}

#[derive(Debug, thiserror::Error)]
pub enum NotAnObject {
    #[error("this is not a Kubernetes object, which is a map with `apiVersion` and `kind`")]
    NotAMap,
    #[error("this is not a Kubernetes object: `{0}` is missing or is not text")]
    Lacks(&'static str),
    #[error("`{0}` is not text; put it in quotes")]
    NotText(&'static str),
}

impl Identity {
    pub fn new(kind: Kind, namespace: Option<&str>, name: &str) -> Self {
        Self {
            group: kind.group.into(),
            kind: kind.name.into(),
            namespace: namespace.map(Into::into),
            name: name.into(),
        }
    }

    /// As the object is written, whether or not its kind has a namespace.
    pub fn of(value: &Value) -> Result<Self, NotAnObject> {
        if !value.is_object() {
            return Err(NotAnObject::NotAMap);
        }
        let required = |key| {
            value[key].as_str().filter(|text| !text.is_empty()).ok_or(NotAnObject::Lacks(key))
        };
        let optional = |key, path| match &value["metadata"][key] {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.as_str()).filter(|text| !text.is_empty())),
            _ => Err(NotAnObject::NotText(path)),
        };
        let kind = required("kind")?;
        let (group, _) = Kind::group_and_version(required("apiVersion")?);
        let namespace = optional("namespace", "metadata.namespace")?;
        let name = optional("name", "metadata.name")?.unwrap_or_default();
        Ok(Self::new(Kind::new(group, kind), namespace, name))
    }

    pub fn kind(&self) -> Kind<'_> {
        Kind::new(&self.group, &self.kind)
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind() == kind
    }

    /// A text that no other object has.
    pub fn key(&self) -> String {
        format!("{} {self}", self.group)
    }

    /// Another object in the same namespace.
    pub fn neighbour(&self, kind: Kind, name: &str) -> Self {
        Self::new(kind, self.namespace.as_deref(), name)
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = if self.name.is_empty() { "(no name)" } else { &self.name };
        match &self.namespace {
            Some(namespace) => write!(formatter, "{} {namespace}/{name}", self.kind),
            None => write!(formatter, "{} {name}", self.kind),
        }
    }
}
