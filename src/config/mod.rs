//! The config file, and the rules in it.

mod allow;
mod as_typed;
mod deserializer;
mod error;
mod layers;
mod live;
mod load;
mod matching;
mod own_namespace;
mod patch_body;
mod release;
mod rules;
mod schema;
mod selector;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::catalog::{Database, Row};
use crate::findings::{Id, RulePlace};
use crate::manifest::names::NamespaceName;
use crate::manifest::{Glob, Identity};
pub use allow::Allow;
use as_typed::KeysAsTyped;
pub use layers::Layers;
pub use live::{ApplierName, AskServer, LiveConfig, MaxAge};
pub use matching::{MatchTracker, covering, is_kept_from_operator, reaching_operator};
pub use patch_body::PatchBody;
pub use rules::{
    Checksum, DropRule, EnvRule, KeepRule, Keys, NamespaceRule, PatchRule, Placeholders,
    ProtectRule, Provider, RemoteKey, RestartRule, Rule, ServiceRule, StorageRule,
};
pub use schema::schema;
pub use selector::{Scope, Selector};

/// What unclobber changes. Sections run in the order given here; within one, a later rule wins.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    /// Optional, except under kustomize.
    #[serde(rename = "apiVersion")]
    _api_version: Option<ApiVersion>,
    /// Optional, except under kustomize.
    #[serde(rename = "kind")]
    _kind: Option<ConfigKind>,
    /// Optional, except under kustomize.
    #[serde(rename = "metadata")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    _metadata: Option<IgnoredAny>,
    /// Flags, for kustomize's legacy plugins. kustomize passes them on.
    #[serde(rename = "argsOneLiner")]
    _args_one_liner: Option<String>,

    /// Configs to lay under this one, in order.
    extends: Vec<PathBuf>,

    /// Objects to leave out of the output.
    pub drop: Vec<DropRule>,
    /// Changes that no other rule makes.
    pub patches: Vec<PatchRule>,
    /// Labels and annotations for Namespaces.
    pub namespaces: Vec<NamespaceRule>,
    /// Labels and annotations for Services, also those that an operator will make.
    pub services: Vec<ServiceRule>,
    /// Storage classes for claims.
    pub storage: Vec<StorageRule>,
    /// Literal env values to move into Secrets.
    pub env: Vec<EnvRule>,
    /// Workloads to restart when a Secret or a ConfigMap of theirs changes.
    pub restart: Vec<RestartRule>,
    /// Objects that no applier may delete.
    pub protect: Vec<ProtectRule>,
    /// Fields to pin to their live values.
    pub keep: Vec<KeepRule>,
    /// Your own rows for the operator table. They win over the built-in ones.
    pub operators: Vec<Row>,
    /// Your own rows for `data-version`. They win over the built-in ones.
    pub databases: Vec<Database>,

    /// The namespace of objects that name none, as `-n`. It is never written into them.
    pub namespace: Option<NamespaceName>,
    /// Live state, for hosts that pass no flags. A flag wins.
    pub live: LiveConfig,
    /// Guards to switch off, each as `ID`, `ID=KIND/NAME` or `ID=KIND/NAMESPACE/NAME`.
    pub allow: Vec<Allow>,
    /// Treat warnings as refusals, as `--strict` does.
    pub strict: Option<bool>,
    /// Exit 3 if a check could not be made, as `--require-checks` does.
    pub require_checks: Option<bool>,
    /// The env variables whose values `plan` and `diff` show, unless they are secret.
    pub reveal_env: Vec<Glob>,

    #[serde(skip)]
    extends_at: Vec<RulePlace>,
    /// `operators` as they were written.
    #[serde(skip)]
    pub written_operators: Vec<serde_json::Value>,
    /// Files of ours, which are no input even if they lie in an input folder.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
}

impl Config {
    /// Only the settings for guards and reports.
    pub fn without_rules(self) -> Self {
        let Self { operators, databases, live, allow, strict, require_checks, reveal_env, .. } =
            self;
        Self {
            operators,
            databases,
            live,
            allow,
            strict,
            require_checks,
            reveal_env,
            ..Self::default()
        }
    }

    pub fn rule_count(&self) -> usize {
        let Self { patches, namespaces, services, storage, env, protect, keep, .. } = self;
        let edits = patches.len() + namespaces.len() + services.len() + storage.len() + env.len();
        self.drop.len() + edits + self.restart.len() + protect.len() + keep.len()
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
enum ApiVersion {
    #[serde(rename = "unclobber/v1")]
    V1,
}

#[derive(Debug, Deserialize, JsonSchema)]
enum ConfigKind {
    Unclobber,
}

impl Config {
    pub fn allows(&self, id: Id, identity: &Identity) -> bool {
        self.allows_of(id).any(|allow| allow.covers(identity))
    }

    pub fn allows_everywhere(&self, id: Id) -> bool {
        self.allows_of(id).any(|allow| !allow.is_for_one_object())
    }

    pub fn allows_of(&self, id: Id) -> impl Iterator<Item = &Allow> {
        self.allow.iter().filter(move |allow| allow.is_for(id))
    }
}
