//! When in an apply an object has its turn, if at all.

use itertools::Itertools;

use crate::catalog::install_rank;
use crate::changeset::{Applier, HelmVerb, Tool};
use crate::manifest::{Kind, Object, keys};

const DELETE_POLICIES: [&str; 6] = [
    "BeforeHookCreation",
    "HookSucceeded",
    "HookFailed",
    "before-hook-creation",
    "hook-succeeded",
    "hook-failed",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Ordinary,
    Hook(Hook),
    /// A hook for another event, or a file of a chart's `crds/` once it is installed.
    Idle,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hook {
    phase: ApplyPhase,
    pub deletes_first: bool,
    pub deletes_after: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum ApplyPhase {
    Before,
    #[default]
    Main,
    After,
}

/// The lower is applied first.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    phase: ApplyPhase,
    weight: i64,
    hook_name: Option<String>,
    kind: (usize, String),
    position: usize,
}

impl Role {
    pub(in crate::changeset) fn of(object: &Object, applier: &Applier, has_release: bool) -> Self {
        let list =
            |key| object.annotation(key).map(|words| words.split(',').map(str::trim).collect_vec());
        let (events, runs): (_, &[&str]) = match &applier.tool {
            Tool::Kubectl | Tool::Flux => return Self::Ordinary,
            Tool::ArgoCd => (
                list(keys::ARGO_HOOK)
                    .or(list(keys::HELM_HOOK).filter(|events| events != &["crd-install"])),
                &["install", "upgrade", "sync"],
            ),
            Tool::Helm(helm) => (
                list(keys::HELM_HOOK),
                match helm.verb {
                    _ if helm.skips_hooks => &[],
                    HelmVerb::Upgrade if has_release => &["upgrade"],
                    HelmVerb::Install | HelmVerb::Upgrade => &["install"],
                    HelmVerb::Rollback => &["rollback"],
                    HelmVerb::Uninstall => &["delete"],
                },
            ),
        };
        let Some(events) = events else { return Self::Ordinary };
        // Helm writes `pre-install` and `hook-succeeded`, and Argo CD `PreSync` and `HookSucceeded`.
        let plain = |word: &&str| word.replace('-', "").to_lowercase();
        let has = |prefix: &str| {
            runs.iter().any(|event| events.iter().map(plain).contains(&format!("{prefix}{event}")))
        };
        let phases =
            [("pre", ApplyPhase::Before), ("", ApplyPhase::Main), ("post", ApplyPhase::After)];
        let Some((_, phase)) = phases.into_iter().find(|(prefix, _)| has(prefix)) else {
            return Self::Idle;
        };
        let own = if applier.is_helm() { None } else { list(keys::ARGO_HOOK_DELETE_POLICY) };
        let mut policies = own.into_iter().chain(list(keys::HELM_HOOK_DELETE_POLICY)).concat();
        // Argo CD passes over a policy that it does not know, and then takes its default.
        policies.retain(|policy| applier.is_helm() || DELETE_POLICIES.contains(policy));
        let deletes = |policy: &str| {
            policies.iter().map(plain).contains(policy)
                && !(applier.is_helm() && object.is(Kind::CRD))
        };
        let is_default = policies.is_empty() && !(applier.is_helm() && object.is(Kind::CRD));
        let deletes_first = is_default || deletes("beforehookcreation");
        Self::Hook(Hook { phase, deletes_first, deletes_after: deletes("hooksucceeded") })
    }

    /// `position` is the object's place in the stream.
    pub(in crate::changeset) fn turn(self, object: &Object, tool: &Tool, position: usize) -> Turn {
        let number = |key| object.annotation(key)?.trim().parse().ok();
        let kind = install_rank(object.identity.kind());
        let mut turn = Turn { kind, position, ..Turn::default() };
        if let Self::Hook(hook) = self {
            (turn.phase, turn.weight) = (hook.phase, number(keys::HELM_HOOK_WEIGHT).unwrap_or(0));
            turn.hook_name = matches!(tool, Tool::Helm(_)).then(|| object.identity.name.clone());
        }
        match tool {
            Tool::Kubectl => Turn { kind: (0, String::new()), ..turn },
            Tool::ArgoCd => {
                Turn { weight: number(keys::ARGO_SYNC_WAVE).unwrap_or(turn.weight), ..turn }
            }
            Tool::Helm(_) | Tool::Flux => turn,
        }
    }
}
