//! Choosing objects, apart from changing them.

use anyhow::{Result, bail};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::catalog::is_cluster_scoped;
use crate::manifest::{Globs, Identity, Kind, Object};
use crate::support::wording::Setting;

/// Matches an object when every key that is given matches.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Selector {
    /// Globs on the API group, such as `apps`. The core group is `""`.
    pub group: Option<Globs>,
    /// Globs on the kind.
    pub kind: Option<Globs>,
    /// Globs on the name.
    pub name: Option<Globs>,
    /// Globs on the namespace. A Namespace is in itself.
    pub namespace: Option<Globs>,
    /// Globs on the Helm release. A rule for another release is skipped.
    pub(super) release: Option<Globs>,
    /// Labels that the object has, with these values.
    #[schemars(with = "super::KeysAsTyped")]
    pub labels: IndexMap<String, String>,
}

impl Selector {
    /// Whether it takes in every object of a release.
    pub(super) fn is_empty(&self) -> bool {
        let globs = [&self.group, &self.kind, &self.name, &self.namespace];
        globs.iter().all(|globs| globs.is_none()) && self.labels.is_empty()
    }

    fn may_match(&self, kind: Kind) -> bool {
        self.group.as_ref().is_none_or(|glob| glob.matches(kind.group))
            && self.kind.as_ref().is_none_or(|glob| glob.matches(kind.name))
    }

    fn matches(&self, identity: &Identity, labels: &Value) -> Result<bool> {
        let rest_matches = self.may_match(identity.kind())
            && self.name.as_ref().is_none_or(|glob| glob.matches(&identity.name))
            && self.labels.iter().all(|(key, value)| labels[key] == *value);
        if !rest_matches {
            return Ok(false);
        }
        let Some(glob) = self.namespace.as_ref() else {
            return Ok(true);
        };
        Ok(match &identity.namespace {
            Some(namespace) => glob.matches(namespace),
            None if identity.is(Kind::NAMESPACE) => glob.matches(&identity.name),
            None if is_cluster_scoped(identity.kind()) => false,
            None => bail!(
                "it selects by namespace, but {identity} names none; {}, or set \
                 `namespace:` in the config",
                Setting::Namespace.pass()
            ),
        })
    }
}

/// A rule's `select` and `exclude`.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub select: Option<&'a Selector>,
    pub exclude: Option<&'a Selector>,
}

impl Scope<'_> {
    /// Whether an object of `kind` could be covered.
    pub fn may_cover(self, kind: Kind) -> bool {
        self.select.is_none_or(|select| select.may_match(kind))
    }

    /// For a config that has not been narrowed to one release.
    pub fn covers_in(self, object: &Object, release: Option<&str>) -> Result<bool> {
        let matches = |selector: &Selector| {
            let globs = selector.release.as_ref();
            let is_its_release =
                globs.is_none_or(|it| release.is_some_and(|name| it.matches(name)));
            let labels = &object.value()["metadata"]["labels"];
            anyhow::Ok(is_its_release && selector.matches(&object.identity, labels)?)
        };
        Ok(self.select.map_or(Ok(true), matches)? && !self.exclude.map_or(Ok(false), matches)?)
    }

    pub fn covers(self, object: &Object) -> Result<bool> {
        self.covers_any(&[(&object.identity, &object.value()["metadata"]["labels"])])
    }

    /// For what goes by several names, such as an operator's Service and the custom resource
    /// behind it: one must be selected, and none excluded.
    pub fn covers_any(self, faces: &[(&Identity, &Value)]) -> Result<bool> {
        let any = |selector: &Selector| {
            let matches = faces.iter().map(|(identity, labels)| selector.matches(identity, labels));
            itertools::process_results(matches, |mut matches| matches.any(|hit| hit))
        };
        Ok(self.select.map_or(Ok(true), any)? && !self.exclude.map_or(Ok(false), any)?)
    }
}
