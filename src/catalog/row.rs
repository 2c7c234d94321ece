//! The format of the catalog, for the built-in files and users alike.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::condition::Condition;
use super::template::NameTemplate;
use crate::manifest::{FieldPath, Found, Glob, Kind};

/// What is known about one kind of custom resource.
#[serde_with::apply(Vec => #[serde(default)])]
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Row {
    /// The API group, such as `minio.min.io`.
    pub group: String,
    /// The kind, such as `Tenant`.
    pub kind: String,
    /// The version of the operator's source that the row was checked against.
    #[expect(dead_code, reason = "it is for the row's readers")]
    pub source: Option<String>,
    /// It has no effect. Stored configs have it in rows that were copied from `unclobber operators`.
    #[serde(rename = "since")]
    #[schemars(skip)]
    _since: Option<u32>,
    /// Storage fields that the general rule misses, or that have conditions.
    pub claims: Vec<ClaimRow>,
    /// Paths at and below which nothing is a claim, whatever it looks like.
    pub not_claims: Vec<FieldPath>,
    /// Paths at and below which claims are made anew for each pod or run, and so may change.
    pub temporary: Vec<FieldPath>,
    /// A glob on the provisioners that this resource itself runs. Its own claims never get one
    /// of their classes.
    pub provisions: Option<Glob>,
    /// The default for the `resizes` of each claim. Default: false.
    pub resizes: Option<Resizes>,
    /// The Services that the operator makes, and the fields that reach them.
    pub services: Vec<ServiceRow>,
    /// For an operator that wipes other keys from a Service once its maps hold any.
    pub ignore_lists: Option<IgnoreListsRow>,
    /// The fields that reach the Namespace, for an operator that rewrites its own.
    pub namespace: Option<NamespaceRow>,
    /// Pods whose env lists the operator passes on unchanged.
    pub pods: Vec<PodRow>,
    /// For an operator that takes its variables from a file in a Secret.
    pub env_file: Option<EnvFileRow>,
    /// Fields that name a Secret which must exist. A map such as `passwordSecretRef` needs no entry.
    pub secrets: Vec<FieldPath>,
    /// The parts of the resource whose PVCs the operator deletes when the part shrinks or goes.
    pub deletes_claims: Vec<DeletionRow>,
    /// The operator's source shows that it deletes no PVC when a part shrinks or goes.
    pub keeps_claims: Option<bool>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "true, false or a list of conditions")]
pub enum Resizes {
    Always(bool),
    When(Vec<Switch>),
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum Switch {
    Plain(Condition),
    /// One that another can outrank.
    Outranked {
        when: Condition,
        unless: Condition,
    },
}

impl Resizes {
    pub fn holds(&self, place: &Found) -> bool {
        let is_on = |switch: &Switch| match switch {
            Switch::Plain(when) => when.holds(place),
            Switch::Outranked { when, unless } => when.holds(place) && !unless.holds(place),
        };
        match self {
            Self::Always(resizes) => *resizes,
            Self::When(switches) => switches.iter().any(is_on),
        }
    }
}

/// Adds `when` and `unless`. `#[serde(flatten)]` would accept unknown keys.
macro_rules! conditional {
    ($(#[$attribute:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$attribute])*
        #[serde_with::apply(Vec => #[serde(default)], bool => #[serde(default)])]
        #[derive(Debug, Clone, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name {
            $($fields)*
            /// Conditions that must all hold: `PATH` (set, and not false) or `PATH=VALUE`.
            pub when: Vec<Condition>,
            /// Conditions of which none may hold.
            pub unless: Vec<Condition>,
        }

        impl $name {
            pub fn applies(&self, place: &Found) -> bool {
                Condition::all_hold(&self.when, &self.unless, place)
            }
        }
    };
}

conditional! {
    pub struct ClaimRow {
        /// The field that names the storage class. It is set only where its parent exists.
        pub class: FieldPath,
        /// A weaker field that can name the class too. Where it is set, the two are kept equal.
        pub alias: Option<FieldPath>,
        /// The field that holds the size. Default: `resources.requests.storage` beside `class`.
        pub size: Option<FieldPath>,
        /// The size that the operator takes where none is set.
        pub default_size: Option<String>,
        /// Whether the operator grows the volumes when the size grows: `true`, or conditions of
        /// which one must hold.
        pub resizes: Option<Resizes>,
        /// The operator makes this claim even if the parent of `class` is missing.
        pub create: bool,
        /// What that parent must then hold beside the class, so that nothing else changes.
        pub defaults: Option<Map<String, Value>>,
        /// The claim's name, for a storage rule's `claim`.
        pub name: Option<NameTemplate>,
        /// The names of the PVCs that are made from it, so that leftovers are found.
        pub pvcs: Vec<NameTemplate>,
        /// The field that holds the first number in those names. Default: 0.
        pub first_ordinal: Option<FieldPath>,
    }
}

conditional! {
    pub struct DeletionRow {
        /// Each part. A list item is known by its `name` or `id`, so a rename removes the old part.
        pub each: FieldPath,
        /// The field that holds the part's number of replicas. Default: 1.
        pub replicas: Option<FieldPath>,
        /// The operator deletes the PVCs only if the resource has one of these finalizers.
        pub finalizers: Vec<String>,
        /// It deletes them only if all of these conditions hold.
        pub deletes_if: Vec<Condition>,
        /// It keeps them if one of these conditions holds.
        pub keeps_if: Vec<Condition>,
        /// The other replicas have the data by then, or the operator moves it to them first.
        pub keeps_the_data: bool,
    }
}

conditional! {
    pub struct ServiceRow {
        /// The Services' names. `{PATH}` is a field's value, and `{#PATH}` each number below it.
        #[serde_with(skip_apply)]
        pub names: Vec<NameTemplate>,
        /// A list with one item for each Service, by `name`. `labels` and `annotations` are then
        /// paths inside an item, and a missing item is added.
        pub list: Option<FieldPath>,
        /// The map that becomes the Services' labels.
        pub labels: Option<FieldPath>,
        /// The map that becomes the Services' annotations.
        pub annotations: Option<FieldPath>,
        /// Set if the operator wipes other keys from the Services: globs on those that it sets itself.
        pub wipes_all_but: Option<Vec<Glob>>,
        /// The operator creates the Services, and never updates them.
        pub never_updated: bool,
    }
}

conditional! {
    pub struct IgnoreListsRow {
        /// The list of label keys that the operator leaves alone.
        pub labels: FieldPath,
        /// The list of annotation keys that the operator leaves alone.
        pub annotations: FieldPath,
        /// Globs on the keys that the operator sets itself.
        pub own: Vec<Glob>,
        /// The Services from which it wipes nothing.
        pub except: Vec<NameTemplate>,
    }
}

#[serde_with::apply(Vec => #[serde(default)])]
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NamespaceRow {
    /// The map that becomes the Namespace's labels.
    pub labels: FieldPath,
    /// The map that becomes the Namespace's annotations.
    pub annotations: FieldPath,
    /// Globs on the keys that the operator sets itself, which are never copied.
    pub own: Vec<Glob>,
}

conditional! {
    /// Takes `template`, or `env` and `annotations`.
    pub struct PodRow {
        /// A plain pod template.
        pub template: Option<FieldPath>,
        /// The pod's env lists. A `name` beside a list is its container's.
        pub env: Vec<FieldPath>,
        /// The map that becomes the pod's annotations, so that a change to it rolls the pod.
        pub annotations: Option<FieldPath>,
        /// The pod runs once, so it is left alone without `includeJobs`.
        pub job: bool,
    }
}

#[serde_with::apply(Vec => #[serde(default)])]
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EnvFileRow {
    /// The list of variables.
    pub env: FieldPath,
    /// The field that names the Secret.
    pub secret: FieldPath,
    /// The Secret's key that holds `export NAME="value"` lines.
    pub key: String,
    /// The annotations whose change restarts the pods.
    pub annotations: FieldPath,
    /// Variables that the operator reads only from the list.
    pub stay: Vec<String>,
}

impl Row {
    pub fn kind(&self) -> Kind<'_> {
        Kind::new(&self.group, &self.kind)
    }

    pub fn problem(&self) -> Option<&'static str> {
        let is_whole = |pod: &PodRow| match pod.template {
            Some(_) => pod.env.is_empty() && pod.annotations.is_none(),
            None => !pod.env.is_empty() && pod.annotations.is_some(),
        };
        if !self.kind().is_custom() || self.group.contains('/') {
            Some("`group` must be a custom resource's API group, without a version")
        } else if !self.pods.iter().all(is_whole) {
            Some("each of `pods` takes either `template`, or `env` and `annotations`")
        } else if self
            .services
            .iter()
            .any(|service| service.labels.is_none() && service.annotations.is_none())
        {
            Some("each of `services` needs `labels` or `annotations`")
        } else {
            None
        }
    }

    /// This row, with all that `base` says about other fields.
    pub fn over(mut self, mut base: Self) -> Self {
        base.not_claims
            .retain(|path| !self.claims.iter().any(|claim| claim.class.starts_with(path)));
        self.not_claims.extend(base.not_claims);
        let own = self.claims.len();
        for known in base.claims {
            match self.claims[..own].iter_mut().find(|claim| claim.class == known.class) {
                Some(claim) => *claim = claim.clone().over(known),
                None => self.claims.push(known),
            }
        }
        base.services.retain(|known| !self.services.iter().any(|service| service.replaces(known)));
        self.services.extend(base.services);
        base.pods.retain(|known| !self.pods.iter().any(|pod| pod.anchor() == known.anchor()));
        self.pods.extend(base.pods);
        self.temporary.extend(base.temporary);
        self.secrets.extend(base.secrets);
        self.deletes_claims.extend(base.deletes_claims);
        Self {
            ignore_lists: self.ignore_lists.or(base.ignore_lists),
            keeps_claims: self.keeps_claims.or(base.keeps_claims),
            provisions: self.provisions.or(base.provisions),
            resizes: self.resizes.or(base.resizes),
            namespace: self.namespace.or(base.namespace),
            env_file: self.env_file.or(base.env_file),
            ..self
        }
    }
}

impl ClaimRow {
    fn over(self, base: Self) -> Self {
        let has_conditions = !self.when.is_empty() || !self.unless.is_empty();
        let (when, unless) =
            if has_conditions { (self.when, self.unless) } else { (base.when, base.unless) };
        let pvcs = if self.pvcs.is_empty() { base.pvcs } else { self.pvcs };
        Self {
            class: self.class,
            alias: self.alias.or(base.alias),
            size: self.size.or(base.size),
            default_size: self.default_size.or(base.default_size),
            resizes: self.resizes.or(base.resizes),
            defaults: self.defaults.or(base.defaults),
            create: self.create || base.create,
            name: self.name.or(base.name),
            pvcs,
            first_ordinal: self.first_ordinal.or(base.first_ordinal),
            when,
            unless,
        }
    }
}

impl PodRow {
    /// The path that has one place for each pod.
    pub fn anchor(&self) -> Option<&FieldPath> {
        self.template.as_ref().or(self.annotations.as_ref())
    }
}

impl ServiceRow {
    fn replaces(&self, other: &Self) -> bool {
        self.names == other.names
            || (&self.list, &self.labels, &self.annotations)
                == (&other.list, &other.labels, &other.annotations)
    }
}
