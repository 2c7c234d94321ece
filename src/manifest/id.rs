//! The stable names of changes and findings, with what `explain` says about each.

use std::fmt;

use strum::{EnumIter, EnumMessage, IntoStaticStr};

/// Scripts depend on these names. Each doc comment is a summary line, and then the explanation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, EnumIter, EnumMessage, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Id {
    #[strum(disabled)]
    Guard(&'static About),
    /// `audit`: deleting this PVC would destroy its data
    /// The reclaim policy of its volume is `Delete`. This is a warning if a tool or another object
    /// could delete the PVC, and otherwise a note. Set the policy to `Retain`.
    UnprotectedData,
    /// `audit`: no workload uses this PVC
    /// No workload mounts it, and none would after scaling up. It may hold data that an application
    /// lost in a rename. Look at the data before you delete the PVC.
    UnusedClaim,
    /// `audit`: the PVC of this volume is gone
    /// The data is still there. Bind the volume to a new PVC with the printed commands.
    ReleasedVolume,
    /// `audit`: this Secret has the only copy of a password
    /// A workload with data reads it, and the value is in no Helm values and comes from no outside
    /// store. Save the Secret, and mark it with the annotation `unclobber/saved`. The finding comes
    /// back when the Secret's data changes.
    OnlyCopy,
    /// `audit`: this Helm release cannot be upgraded as it is
    /// Its last revision is pending or has failed, or its manifest has an API version that the
    /// cluster no longer serves. The manual's page on recovery has the steps.
    StuckRelease,
    /// `audit`: a Helm release has an object that the cluster lacks
    /// Someone has deleted the object. Helm creates it again at the next upgrade or rollback. A PVC
    /// then starts empty, so look for its released volume first.
    MissingObject,
    /// Live state could not show all that a guard needs
    /// The guard decided on what it had. Take a new snapshot, grant the current role, or write the
    /// live file with `--show-managed-fields`.
    NotChecked,
    /// The live file has no bytes
    /// It reads as a cluster that holds nothing. Check the command that wrote it.
    EmptyLiveFile,
    /// An app of `--app` could not be rendered or judged
    /// Nothing is known about that app, and the others are judged as usual. The message has the
    /// cause. If a source is in another repository, map it with `--source NAME=FOLDER`.
    BrokenApp,
    /// A rule cannot change a hook under Helm 3
    /// Helm 3 does not pass hooks to a post-renderer, so the hook is applied as the chart renders it.
    /// Use Helm 4, set the value in the chart, or add the hook to the rule's `exclude`.
    UnreachedHook,
    /// The run has warnings, and is strict
    /// With `--strict`, or `strict: true` in the config, each warning stops the run. Follow the advice
    /// of the warnings, or allow them one by one.
    Strict,
    /// An `--allow` names no object of this run
    /// It has no effect. Check the kind, the namespace and the name, or remove the flag.
    UnusedAllow,
    /// A key of the config has no value, and so has no effect
    /// A bare `protect:` protects nothing: write `protect: [{}]` to protect everything that holds data.
    /// A bare `labels:` in a selector matches every object: give it labels, or remove it.
    BlankSetting,
    /// A second `-c` has replaced the first
    /// Only the last one is read. To lay one config over another, use `--with`.
    ReplacedConfig,
    /// `check` has not applied the config's rules
    /// It judges its input as it is. Pipe the filter's output into it, or use `diff`, which applies
    /// the rules first.
    RulesNotApplied,
    /// A rule found nothing to apply to
    /// Helm hides warnings, so this is an error. Correct the rule, or mark it `optional: true`.
    UnmatchedRule,
    /// A patch does not fit an object that it selects
    /// Correct its path, or narrow its `select`.
    PatchFailed,
    /// An operator has no field for a Service's labels or annotations
    /// Those keys are not set. Set them on the Service itself, or `exclude` it from the rule.
    NoSuchField,
    /// An operator never updates this Service
    /// The keys reach it only when it is created. Set them on the Service itself, or `exclude` it.
    ServiceNotUpdated,
    /// An operator's field reaches more Services than the rule names
    /// They all get the keys. If they must not, `exclude` the custom resource.
    SharedField,
    /// A field looks like a Service's labels or annotations, but no rule has reached it
    /// unclobber does not know this operator, so the Services that it creates do not get your keys.
    /// Add a row under `operators` in the config, or add the resource to the rule's `exclude`.
    UnreachedService,
    /// A claim is bound on purpose, and keeps its class
    /// With `""`, `volumeName` or `selector`, another class would leave it Pending. `exclude` it.
    StaticClaim,
    /// A field looks like a storage class, but no rule has reached it
    /// Its operator may prefer it to a claim that was set. `unclobber operators --crds PATH` suggests
    /// a row for it. If it is no storage class, list it under a row's `notClaims`.
    UnreachedClass,
    /// `inherit` found no class in the object's other claims
    /// The claim stays unset, and gets the cluster's default. Use `class` to choose one.
    NoClassToInherit,
    /// `inherit` found several classes
    /// Use `class` with `onlyUnset: true` for that object.
    AmbiguousClass,
    /// A variable stays in place, since its value holds a `$(REFERENCE)`
    /// The kubelet expands none in a Secret. Lift what it refers to, and list it under `except`.
    EnvReference,
    /// A variable stays in place, since its list has that name twice
    /// An apply could reorder the two, and so change which one wins. Remove one.
    EnvDuplicate,
    /// A variable stays in place, since its value is not text
    /// The API server rejects it. Put the value in quotes.
    EnvNotText,
    /// A variable of a Job, bare Pod or hook stays in place
    /// An existing one rejects the change. Set `includeJobs: true` if it is recreated each time.
    EnvInJob,
    /// A lifted value is a placeholder for a later tool
    /// In a Secret it is base64, where that tool may not see it. Run the tool first, or set
    /// `placeholders: leave` on the rule.
    EnvPlaceholder,
    /// One key of a provided Secret would have to hold two values
    /// With `into`, a key is named after its variable. Give each workload or container a rule of its own.
    EnvKeyConflict,
    /// A variable cannot move into an operator's `config.env`
    /// The message says why. List it under `except`.
    EnvFile,
    /// Another object in the input has the name of a lifted Secret
    /// Rename it, or `exclude` the workload from the env rule.
    SecretNameTaken,
    /// A lifted Secret is too large
    /// The limit is 1 MiB, and about 190 KiB for client-side apply. List large values in `except`.
    SecretTooLarge,
    /// `protect` cannot keep a hook from being deleted
    /// Helm and Argo CD delete a hook by its delete policy alone. Make it an ordinary object.
    UnprotectedHook,
    /// A map has a key twice
    /// kubectl silently keeps the last, and so does the filter. Remove one.
    DuplicateKey,
    /// kubectl ignores the end of a document
    /// Those lines are indented less than the first. Indent them, or remove them.
    DroppedText,
    /// Helm's `Pulled:` and `Digest:` lines are in the input
    /// kubectl fails on them, and the filter drops them. Or pull the chart before rendering it.
    HelmPreamble,
    /// An alias refers to an anchor in another document
    /// kubectl fails on it, and the filter writes the value out. Or repeat the value yourself.
    ExpandedAlias,
    /// A document starts as JSON and goes on as YAML
    /// kubectl fails on it, and the filter rewrites it as YAML. Or keep to one of the two.
    MixedJson,
    /// A document could not be edited in place
    /// Its values are verified, but its comments and quoting are gone. Plain block YAML keeps them.
    RewrittenDocument,
    /// kustomize may have respelt a value in the config
    /// It turns a bare `1.10` into `1.1`, and a date into a timestamp. Put the value in quotes.
    RespeltValue,

    // Changes, which `plan` explains one by one.
    Drop,
    Patch,
    NamespaceKeys,
    MergedNamespace,
    CreatedNamespace,
    ServiceKeys,
    StorageClass,
    LiftedEnv,
    EnvChecksum,
    Protect,
    HelmFilename,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct About {
    pub name: &'static str,
    pub summary: &'static str,
    /// Why it matters, what the filter does, and the ways out.
    pub explanation: &'static str,
}

impl Id {
    pub const OF_AUDIT: [Self; 6] = [
        Self::UnprotectedData,
        Self::UnusedClaim,
        Self::ReleasedVolume,
        Self::OnlyCopy,
        Self::StuckRelease,
        Self::MissingObject,
    ];

    pub fn name(self) -> &'static str {
        if let Self::Guard(about) = self { about.name } else { self.into() }
    }

    /// `None` for a change.
    pub fn about(self) -> Option<About> {
        if let Self::Guard(about) = self {
            return Some(*about);
        }
        let (summary, explanation) = self.get_documentation()?.split_once('\n')?;
        Some(About { name: self.name(), summary, explanation })
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
