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
    /// `audit`: this database keeps its files on no PVC
    /// Its data folder is on an `emptyDir`, or in the container itself, so the data ends with the pod.
    /// If you need the data, dump it before the pod restarts. Then mount a PVC at that folder.
    UnclaimedData,
    /// `audit`: the PVC of this volume is gone
    /// The data is still there. Bind the volume to a new PVC with the printed commands.
    ReleasedVolume,
    /// `audit`: this Secret has the only copy of a password
    /// A workload with data reads it, and the value is in no Helm values and comes from no outside
    /// store. Helm's history may have the value, but an uninstall deletes that too. Save the Secret,
    /// and mark it with the annotation `unclobber/saved`. The finding comes back when the Secret's
    /// data changes.
    OnlyCopy,
    /// `audit`: this Helm release cannot be upgraded as it is
    /// Its last revision is pending or has failed, or its manifest has an API version that the
    /// cluster no longer serves. The manual's page on recovery has the steps.
    StuckRelease,
    /// `audit`: a Helm release has an object that the cluster lacks
    /// Someone has deleted the object. Helm creates it again at the next upgrade or rollback. A PVC
    /// then starts empty, so look for its released volume first.
    MissingObject,
    /// A check could not be made
    /// A missing fact that could hide a harm stops the run with exit code 3. This note is for the
    /// few that cannot: a dry run that is forbidden or cannot answer, missing `managedFields`, the
    /// list of released volumes, and objects outside the apply that a snapshot could not foresee.
    /// `check` with no live state gives it too. The message names the guard, the objects and the
    /// cause. Pass `--require-checks` to turn this note into exit code 3. With `--app`, it is an
    /// error for an app that unclobber does not understand and that may hold data.
    NotChecked,

    /// An app of `--app` could not be rendered or checked
    /// Nothing is known about that app. The other apps are checked as usual. The message has the
    /// cause. If a source is in another repository, pass its folder with `--source NAME=FOLDER`.
    BrokenApp,
    /// With `--app`, an `allow` has let a finding through
    /// The note names the entry, and says whether the change under review adds it. Anyone who can
    /// edit the config can add one, so check that the loss is meant.
    Allowed,
    /// A rule cannot change a hook under Helm 3
    /// Helm 3 does not pass hooks to a post-renderer, so the hook is applied as the chart renders it.
    /// This is an error if the hook would keep a secret in plain text, get another storage class, or
    /// miss a `drop` or a patch. Use Helm 4, set the value in the chart, or add the hook to the rule's
    /// `exclude`.
    UnreachedHook,
    /// There are warnings, and strict mode treats them as errors
    /// With `--strict`, or `strict: true` in the config, each warning stops the run. Follow the
    /// advice of the warnings, or allow them one by one.
    Strict,
    /// An `--allow` names no object of this run
    /// It has no effect. Check the kind, the namespace and the name, or remove the flag.
    UnusedAllow,

    /// `check` has not applied the config's rules
    /// `check` checks its input unchanged. Pipe the filter's output into it, or use `diff`, which
    /// applies the rules first.
    RulesNotApplied,
    /// The cluster differs from a rule, in a way that no apply will change
    /// In a deploy, this is about a Namespace that is not part of the release and lacks the rule's
    /// keys. Run the printed command. `audit` also lists Services without their keys, PVCs of another
    /// class, and secrets that are still in env.
    UnappliedRule,
    /// A rule matches no object
    /// This is an error, because Helm hides warnings and you would not notice the mistake. Correct
    /// the rule, or add `optional: true` to it.
    UnmatchedRule,
    /// A patch does not fit an object that it selects
    /// Correct its path, or narrow its `select`.
    PatchFailed,
    /// An operator has no field for a Service's labels or annotations
    /// unclobber cannot set those keys. Set them on the Service yourself, or add the Service to the
    /// rule's `exclude`.
    NoSuchField,
    /// An operator never updates this Service
    /// The Service gets the keys only when the operator creates it. Set them on an existing Service
    /// yourself, or add it to the rule's `exclude`.
    ServiceNotUpdated,
    /// The rule changes more Services than it names
    /// The operator has one field for several Services, so they all get the keys. If you do not
    /// want that, add the custom resource to the rule's `exclude`.
    SharedField,
    /// A field looks like a Service's labels or annotations, but no rule has reached it
    /// unclobber does not know this operator, so the Services that it creates do not get your keys.
    /// Add a row under `operators` in the config, or add the resource to the rule's `exclude`.
    UnreachedService,
    /// A claim asks for a particular volume, and keeps its class
    /// The claim has `storageClassName: ""`, a `volumeName` or a `selector`. With another class it
    /// would stay Pending. To silence this warning, add the object to the rule's `exclude`. It is an
    /// error if the claim names a volume that is not in the input, and no class: it may be a PVC that
    /// got its class from the rule, and the apply would fail without it.
    StaticClaim,
    /// A claim exists, so it keeps its class
    /// The class of a PVC cannot change. The rule still holds for new claims. `unclobber audit` lists
    /// each PVC that is on another class. To move one, follow the manual's guide "Change a storage
    /// class".
    KeptClass,
    /// A custom resource asks for a volume, but the rule cannot set its class
    /// unclobber does not know where this operator takes the class from. It refuses, unless the
    /// object exists already. Add the row that the message shows to your config.
    /// `unclobber operators --crds PATH` suggests rows from CRDs. If the field is not about a
    /// volume, list it under `notClaims` in such a row.
    UnreachedClass,
    /// `inherit` found no class in the object's other claims
    /// The claim gets the cluster's default class. To choose a class, use `class` in the rule.
    NoClassToInherit,
    /// `inherit` found several classes
    /// The object's other claims name different classes, so unclobber cannot choose one. For this
    /// object, write a rule with `class` and `onlyUnset: true`.
    AmbiguousClass,
    /// A variable was not lifted, because its value has a `$(REFERENCE)`
    /// Kubernetes does not expand a reference inside a Secret. Lift the variable that it refers to,
    /// and list this variable under `except`.
    EnvReference,
    /// A variable was not lifted, because its container has that name twice
    /// An apply could reorder the two variables, and so change which value wins. Remove one of
    /// them.
    EnvDuplicate,
    /// A variable was not lifted, because its value is not a string
    /// The API server rejects such a value. Put the value in quotes.
    EnvNotText,
    /// A variable of a Job or a bare Pod was not lifted
    /// The API server rejects this change to an existing Job or Pod. With live state, unclobber lifts
    /// the variables of a new one. If the object is created again on each deploy, set
    /// `includeJobs: true` on the rule.
    EnvInJob,
    /// A secret in a custom resource would stay in plain text
    /// The rule matches the variable, but it is in no pod template that unclobber can safely change.
    /// Describe the operator's pods in a row under `operators`, or refer to a Secret in the chart's
    /// values. To leave the value where it is, use `except` or `exclude` on the rule.
    UnreachedEnv,
    /// A lifted value is a placeholder for another tool
    /// The Secret has it under `stringData`, where that tool finds it. unclobber never sees the real
    /// value, so the pods do not restart when that changes. To keep it in the pod template, set
    /// `placeholders: leave` on the rule.
    EnvPlaceholder,
    /// One key of a provided Secret would have to hold two values
    /// With `into`, a key is named after its variable. Give each workload or container a rule of its own.
    EnvKeyConflict,
    /// A variable cannot move into an operator's `config.env`
    /// The message says why. To leave it where it is, list the variable under `except`.
    EnvFile,
    /// Another object in the input has the name of a lifted Secret
    /// Rename that object, or add the workload to the `exclude` of the env rule.
    SecretNameTaken,
    /// A lifted Secret is too large
    /// The limit is 1 MiB, and about 190 KiB for client-side apply. List large values in `except`.
    SecretTooLarge,
    /// `protect` cannot keep a hook from being deleted
    /// Helm and Argo CD follow the delete policy of a hook, and ignore the marks that `protect`
    /// sets. With no live state this is an error, since no guard stops the deletion then. Make the
    /// hook an ordinary object, or add it to the rule's `exclude`.
    UnprotectedHook,
    /// A map has a key twice
    /// kubectl silently keeps the last, and so does the filter. Remove one.
    DuplicateKey,
    /// kubectl ignores the end of a document
    /// Those lines are indented less than the first. Indent them, or remove them.
    DroppedText,
    /// Helm's `Pulled:` and `Digest:` lines are in the input
    /// kubectl fails on these lines. The filter drops them. To avoid them, pull the chart before
    /// you render it.
    HelmPreamble,
    /// An alias refers to an anchor in another document
    /// kubectl fails on such an alias. The filter replaces the alias with its value. To avoid this,
    /// repeat the value yourself.
    ExpandedAlias,
    /// A document starts as JSON and goes on as YAML
    /// kubectl fails on such a document. The filter rewrites it as YAML. To avoid this, use only
    /// JSON or only YAML.
    MixedJson,
    /// A document could not be edited in place
    /// unclobber has written the whole document again, and has checked its values. The comments and
    /// the style of quotes are gone. This does not happen with plain, indented YAML.
    RewrittenDocument,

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
    RestartChecksum,
    Protect,
    HelmFilename,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct About {
    pub name: &'static str,
    pub summary: &'static str,
    /// Why it matters, what the filter does, and what the user can do.
    pub explanation: &'static str,
}

impl Id {
    pub const OF_AUDIT: [Self; 8] = [
        Self::UnclaimedData,
        Self::UnappliedRule,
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
