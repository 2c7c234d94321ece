//! The settings of each kind of rule.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::own_namespace::OwnNamespace;
use super::{PatchBody, Scope, Selector};
use crate::findings::Origin;
use crate::manifest::names::{
    AnnotationKey, ClassName, LabelKey, LabelValue, NamespaceName, ObjectName,
};
use crate::manifest::{FieldPath, Glob};

/// What all rules share.
pub trait Rule {
    fn scope(&self) -> Scope<'_>;
    /// `select` and `exclude`.
    fn selectors_mut(&mut self) -> [&mut Option<Selector>; 2];
    fn is_optional(&self) -> bool;
    fn origin(&self) -> Origin;
    fn set_origin(&mut self, origin: Origin);
}

/// Adds the shared keys to a rule. `#[serde(flatten)]` would accept unknown keys, and would
/// turn `1.10` into a number before a label could take it as typed.
macro_rules! rule {
    ($(#[$attribute:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        #[derive(Debug, Default, Deserialize, JsonSchema)]
        $(#[$attribute])*
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name {
            $($fields)*
            /// Only objects that match this.
            pub select: Option<Selector>,
            /// No objects that match this.
            pub exclude: Option<Selector>,
            /// It is no error if the rule matches nothing.
            pub optional: bool,
            #[serde(skip)]
            pub origin: Origin,
        }

        impl Rule for $name {
            fn scope(&self) -> Scope<'_> {
                Scope { select: self.select.as_ref(), exclude: self.exclude.as_ref() }
            }

            fn selectors_mut(&mut self) -> [&mut Option<Selector>; 2] {
                [&mut self.select, &mut self.exclude]
            }

            fn is_optional(&self) -> bool {
                self.optional
            }

            fn origin(&self) -> Origin {
                self.origin
            }

            fn set_origin(&mut self, origin: Origin) {
                self.origin = origin;
            }
        }
    };
}

rule! {
    /// Removes the selected objects from the output, but never a Namespace.
    #[schemars(extend("required" = ["select"]))]
    pub struct DropRule {}
}

rule! {
    /// Patches each selected object. Takes `json` or `merge`.
    pub struct PatchRule {
        /// RFC 6902 operations, except that `add` creates missing parent maps.
        #[serde(rename = "json")]
        #[schemars(with = "Option<Vec<serde_json::Map<String, serde_json::Value>>>")]
        _json: Option<IgnoredAny>,
        /// An RFC 7386 merge patch, except that lists of named items merge by name.
        #[serde(rename = "merge")]
        #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
        _merge: Option<IgnoredAny>,
        #[serde(skip)]
        pub body: PatchBody,
    }
}

rule! {
    /// Sets labels and annotations on each Namespace whose name matches. Its other keys stay.
    pub struct NamespaceRule {
        /// A glob on the Namespace's name. Default: those in `from`, or else all.
        pub name: Option<Glob>,
        /// In place of `name`: the namespace of the release, as `-n` gives it.
        pub of_release: bool,
        /// Labels to set. Values are taken as typed.
        #[schemars(with = "super::KeysAsTyped")]
        pub labels: IndexMap<LabelKey, LabelValue>,
        /// Annotations to set. Values are taken as typed.
        #[schemars(with = "super::KeysAsTyped")]
        pub annotations: IndexMap<AnnotationKey, String>,
        /// Label and annotation keys to remove, and no longer to copy from the cluster.
        pub remove: Vec<AnnotationKey>,
        /// Your own Namespace manifest, whose keys are set first.
        pub from: Option<PathBuf>,
        /// Also write the keys into the resource of an operator that rewrites the Namespace.
        /// Default: true.
        pub into_operators: Option<bool>,
        /// Add the Namespace if it is missing. Needs a literal name, and live state or `from`.
        pub create: bool,
        #[serde(skip)]
        pub own: Vec<OwnNamespace>,
    }
}

rule! {
    /// Sets labels and annotations on each Service whose name matches, or in the field that reaches it.
    pub struct ServiceRule {
        /// A glob on the Service's name. Default: all.
        pub name: Option<Glob>,
        /// Labels to set. Values are taken as typed.
        #[schemars(with = "super::KeysAsTyped")]
        pub labels: IndexMap<LabelKey, LabelValue>,
        /// Annotations to set. Values are taken as typed.
        #[schemars(with = "super::KeysAsTyped")]
        pub annotations: IndexMap<AnnotationKey, String>,
        /// Label and annotation keys to remove, and no longer to copy from the cluster.
        pub remove: Vec<AnnotationKey>,
    }
}

rule! {
    /// Sets the storage class of claims. Takes `class` or `inherit`.
    pub struct StorageRule {
        /// The class to set.
        pub class: Option<ClassName>,
        /// Give an object's unset claims the one class that its other claims name.
        pub inherit: bool,
        /// A glob on the claim's name. Default: all.
        pub claim: Option<Glob>,
        /// Leave the claims that name a class.
        pub only_unset: bool,
    }
}

rule! {
    /// Moves literal env values into a Secret.
    pub struct EnvRule {
        /// Globs on the names to lift, in any letter case.
        pub lift: Vec<Glob>,
        /// Globs on names that this rule does not lift.
        pub except: Vec<Glob>,
        /// Globs on container names. Default: all.
        pub containers: Vec<Glob>,
                /// Also lift in Jobs and bare Pods that may exist. An existing one rejects the change.
        pub include_jobs: bool,
        /// How the pod template's checksum is made. Default: a counter with a cluster, and else a
        /// slow password hash.
        pub checksum: Option<Checksum>,
        /// A Secret that something else provides, so that no value is in the output.
        pub into: Option<Provider>,
        /// What to do with a placeholder for a later tool, such as `vault:...`. Default: lift.
        pub placeholders: Placeholders,
    }
}

rule! {
    /// Restarts pods when a Secret or a ConfigMap changes that they read only at start.
    pub struct RestartRule {}
}

rule! {
    /// Marks objects so that no applier deletes them. With no `select`, those that hold data.
    pub struct ProtectRule {}
}

rule! {
    /// Pins fields to their live values, where those exist. Needs live state.
    #[schemars(extend("required" = ["paths"]))]
    pub struct KeepRule {
        /// JSON Pointers, in which `*` is any one segment. `/data/KEY` covers `stringData` too.
        pub paths: Vec<FieldPath>,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Checksum {
    /// SHA-256. Anyone who can read pods can test guesses against it.
    Plain,
    /// HMAC-SHA-256 under `$UNCLOBBER_CHECKSUM_KEY`.
    Keyed,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Placeholders {
    /// Lift it into the Secret's `stringData`, where that tool finds it.
    #[default]
    Lift,
    /// Leave it in place.
    Leave,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub enum Provider {
    /// The name of a Secret that has a key for each variable.
    Secret(ObjectName),
    /// An ExternalSecret is printed in place of the Secret.
    ExternalSecret(RemoteKey),
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RemoteKey {
    /// The name of the store.
    pub store: ObjectName,
    /// Default: SecretStore.
    #[serde(default)]
    pub store_kind: StoreKind,
    /// The store's key that has a property for each variable.
    pub key: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, JsonSchema, strum::Display)]
pub enum StoreKind {
    #[default]
    SecretStore,
    ClusterSecretStore,
}

/// The keys that a `namespaces` or `services` rule sets and removes.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub labels: &'a IndexMap<LabelKey, LabelValue>,
    pub annotations: &'a IndexMap<AnnotationKey, String>,
    pub remove: &'a [AnnotationKey],
}

impl Keys<'_> {
    fn problem(self) -> Option<String> {
        const MAX_BYTES: usize = 256 << 10;
        let bytes: usize =
            self.annotations.iter().map(|(key, value)| key.len() + value.len()).sum();
        (bytes > MAX_BYTES)
            .then(|| "an object's annotations cannot exceed 256 KiB; shorten them".into())
    }

    fn is_empty(self) -> bool {
        self.labels.is_empty() && self.annotations.is_empty() && self.remove.is_empty()
    }
}

impl DropRule {
    pub(super) fn problem(&self) -> Option<String> {
        let advice = "say which objects in `select`, by their kind, name, namespace or labels";
        (self.select.as_ref().is_none_or(Selector::is_empty))
            .then(|| format!("this rule would drop everything; {advice}"))
    }
}

impl NamespaceRule {
    pub fn keys(&self) -> Keys<'_> {
        Keys { labels: &self.labels, annotations: &self.annotations, remove: &self.remove }
    }

    pub fn is_for(&self, name: &str) -> bool {
        match &self.name {
            Some(glob) => glob.matches(name),
            None => self.own.is_empty() || self.own.iter().any(|own| own.name == name),
        }
    }

    /// The manifest in `from` with this name, or else the only one.
    pub fn own_manifest(&self, name: &str) -> Option<&OwnNamespace> {
        match self.own.as_slice() {
            [only] => Some(only),
            several => several.iter().find(|own| own.name == name),
        }
    }

    /// The Namespaces that must exist.
    pub fn creates(&self) -> Vec<&str> {
        match &self.name {
            _ if !self.create => Vec::new(),
            Some(glob) => glob.literal().into_iter().collect(),
            None => self.own.iter().map(|own| own.name.as_str()).collect(),
        }
    }

    pub(super) fn problem(&self) -> Option<String> {
        if self.of_release && self.name.is_some() {
            return Some("give either `name` or `ofRelease: true`".into());
        }
        if self.create && !self.of_release && self.creates().is_empty() {
            return Some("`create` needs a `name` with no wildcard".into());
        }
        for name in self.creates() {
            if let Err(problem) = name.parse::<NamespaceName>() {
                return Some(problem);
            }
            if self.from.is_some() && !self.own.iter().any(|own| own.name == name) {
                return Some(format!(
                    "`from` holds no Namespace `{name}`, so `create` could wipe it"
                ));
            }
        }
        let has_effect = self.from.is_some() || self.create || self.into_operators.is_some();
        if self.keys().is_empty() && !has_effect {
            let advice = "add `labels`, `annotations`, `remove` or `from`";
            return Some(format!("this rule does nothing; {advice}"));
        }
        self.keys().problem()
    }
}

impl ServiceRule {
    pub fn keys(&self) -> Keys<'_> {
        Keys { labels: &self.labels, annotations: &self.annotations, remove: &self.remove }
    }

    pub fn is_for(&self, name: &str) -> bool {
        self.name.as_ref().is_none_or(|glob| glob.matches(name))
    }

    pub(super) fn problem(&self) -> Option<String> {
        if self.keys().is_empty() {
            return Some("this rule does nothing; add `labels`, `annotations` or `remove`".into());
        }
        self.keys().problem()
    }
}

impl StorageRule {
    pub fn is_for_claim(&self, name: &str) -> bool {
        self.claim.as_ref().is_none_or(|glob| glob.matches(name))
    }

    pub(super) fn problem(&self) -> Option<String> {
        (self.class.is_some() == self.inherit)
            .then(|| "give either `class` or `inherit: true`".into())
    }
}

impl EnvRule {
    pub(super) fn problem(&self) -> Option<String> {
        match &self.into {
            Some(Provider::ExternalSecret(remote)) if remote.key.is_empty() => {
                Some("`key` is empty".into())
            }
            Some(_) if self.checksum.is_some() => {
                Some("with `into` there is no checksum; remove `checksum`".into())
            }
            _ => None,
        }
    }

    pub fn lifts(&self, variable: &str) -> bool {
        let any = |globs: &[Glob]| globs.iter().any(|glob| glob.matches_in_any_case(variable));
        any(&self.lift) && !any(&self.except)
    }

    pub fn is_for_container(&self, name: &str) -> bool {
        self.containers.is_empty() || self.containers.iter().any(|glob| glob.matches(name))
    }
}

impl KeepRule {
    pub(super) fn problem(&self) -> Option<String> {
        let Some(path) = self.paths.iter().find(|path| !path.is_pointer()) else {
            return self.paths.is_empty().then(|| "`paths` is empty".into());
        };
        Some(format!("`{path}` is not a JSON Pointer such as /data/password"))
    }
}
