//! The user's own Namespace manifests, which a rule names in `from`.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use indexmap::IndexMap;

use crate::catalog::KeyKind;
use crate::input;
use crate::manifest::names::{AnnotationKey, LabelKey, LabelValue};
use crate::manifest::{Field, Kind, Object, keys};

#[derive(Debug)]
pub struct OwnNamespace {
    pub name: String,
    pub labels: IndexMap<LabelKey, LabelValue>,
    pub annotations: IndexMap<AnnotationKey, String>,
}

impl OwnNamespace {
    pub fn load(path: &Path) -> Result<Vec<Self>> {
        let objects = input::objects_of(&[input::read_file(path)?], None)?;
        let namespaces: Result<Vec<_>> = objects.of_kind(Kind::NAMESPACE).map(Self::of).collect();
        let namespaces = namespaces.with_context(|| path.display().to_string())?;
        ensure!(!namespaces.is_empty(), "{} holds no Namespace", path.display());
        Ok(namespaces)
    }

    fn of(object: &Object) -> Result<Self> {
        let [labels, annotations] = KeyKind::BOTH.map(|kind| kind.of(&object.root()));
        Ok(Self {
            name: object.identity.name.clone(),
            labels: checked(&labels)?,
            annotations: checked(&annotations)?,
        })
    }
}

/// The file may come from `kubectl get`, so the cluster's own records are left out.
fn checked<K, V>(map: &Field) -> Result<IndexMap<K, V>>
where
    K: std::str::FromStr<Err = String> + std::hash::Hash + Eq,
    V: std::str::FromStr<Err: std::fmt::Display>,
{
    let entry = |(key, field): (&str, Field)| {
        let not_text = || format!("{} is not text; put it in quotes", field.pointer);
        let value = field.str().with_context(not_text)?.parse().map_err(|error| anyhow!("{error}"));
        Ok((key.parse().map_err(anyhow::Error::msg)?, value?))
    };
    map.entries().filter(|(key, _)| !keys::is_bookkeeping(key)).map(entry).collect()
}
