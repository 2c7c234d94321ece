//! The fields that no struct reads, and why each cannot hide a loss. Paths start below `spec`.

pub struct HarmlessRow {
    pub kinds: &'static [&'static str],
    pub reason: &'static str,
    pub paths: &'static [&'static str],
}

const APPLICATION: &[&str] = &["Application"];
const SET: &[&str] = &["ApplicationSet"];
const KUSTOMIZATION: &[&str] = &["Kustomization"];
const RELEASE: &[&str] = &["HelmRelease"];
const SOURCES: &[&str] = &["GitRepository", "OCIRepository", "HelmRepository", "HelmChart"];

pub const HARMLESS: &[HarmlessRow] = &[
    HarmlessRow {
        kinds: APPLICATION,
        reason: "only people read it",
        paths: &["info", "revisionHistoryLimit", "source.name"],
    },
    HarmlessRow {
        kinds: APPLICATION,
        reason: "it says when to sync, and we assume that a sync comes, even of nothing",
        paths: &[
            "syncPolicy.automated.allowEmpty",
            "syncPolicy.automated.selfHeal",
            "syncPolicy.retry",
        ],
    },
    HarmlessRow {
        kinds: APPLICATION,
        reason: "it changes how a chart is fetched, or has only one valid value",
        paths: &["source.helm.passCredentials", "source.helm.version"],
    },
    HarmlessRow {
        kinds: SET,
        reason: "it says when, or in which order, the Applications change",
        paths: &["strategy", "generators.git.requeueAfterSeconds"],
    },
    HarmlessRow {
        kinds: SET,
        reason: "it keeps labels and annotations of an Application, which decide no deletion",
        paths: &["preservedFields"],
    },
    HarmlessRow {
        kinds: SET,
        reason: "it can only make the controller stop at a missing key, or Argo CD 3 ignores it",
        paths: &["goTemplateOptions", "applyNestedSelectors"],
    },
    HarmlessRow {
        kinds: &["Kustomization", "HelmRelease"],
        reason: "it says when the controller acts, how long it waits, or what counts as healthy",
        paths: &["interval", "timeout", "healthCheckExprs", "dependsOn.readyExpr"],
    },
    HarmlessRow {
        kinds: &["Kustomization", "HelmRelease"],
        reason: "fewer rights can only make the apply fail",
        paths: &["serviceAccountName"],
    },
    HarmlessRow {
        kinds: &["Kustomization", "HelmRelease"],
        reason: "it names another cluster, which `Resource::destination` reads",
        paths: &["kubeConfig"],
    },
    HarmlessRow {
        kinds: KUSTOMIZATION,
        reason: "it says when the controller acts, or what counts as healthy",
        paths: &["retryInterval", "wait", "healthChecks"],
    },
    HarmlessRow {
        kinds: KUSTOMIZATION,
        reason: "each encrypted object gets a note, with or without a key",
        paths: &["decryption"],
    },
    HarmlessRow {
        kinds: KUSTOMIZATION,
        reason: "it only adds annotations, or repeats what the kind says",
        paths: &["buildMetadata", "sourceRef.apiVersion"],
    },
    HarmlessRow {
        kinds: RELEASE,
        reason: "it says when the controller acts, or how long it waits",
        paths: &[
            "chart.spec.interval",
            "dependsOn",
            "install.disableWait",
            "install.disableWaitForJobs",
            "install.strategy",
            "install.timeout",
            "persistentClient",
            "uninstall.disableWait",
            "uninstall.timeout",
            "upgrade.disableWait",
            "upgrade.disableWaitForJobs",
            "upgrade.strategy",
            "upgrade.timeout",
            "waitStrategy",
        ],
    },
    HarmlessRow {
        kinds: RELEASE,
        reason: "it can only stop a release, or let one go on that we judge anyway",
        paths: &[
            "chart.spec.verify",
            "install.createNamespace",
            "install.disableOpenAPIValidation",
            "install.remediation.ignoreTestFailures",
            "install.replace",
            "test",
            "upgrade.disableOpenAPIValidation",
            "upgrade.remediation.ignoreTestFailures",
        ],
    },
    HarmlessRow {
        kinds: RELEASE,
        reason: "it brings back what the release has had, or takes away what a failed run has added",
        paths: &["driftDetection", "rollback", "upgrade.cleanupOnFail"],
    },
    HarmlessRow {
        kinds: RELEASE,
        reason: "it can only delete less than we assume",
        paths: &["uninstall.deletionPropagation", "uninstall.disableHooks"],
    },
    HarmlessRow {
        kinds: RELEASE,
        reason: "it is about Helm's or Flux's own records",
        paths: &[
            "chart.metadata",
            "chart.spec.sourceRef.apiVersion",
            "chartRef.apiVersion",
            "maxHistory",
            "uninstall.keepHistory",
        ],
    },
    HarmlessRow {
        kinds: SOURCES,
        reason: "it says when and how the source is fetched, and not what it holds",
        paths: &[
            "accessFrom",
            "certSecretRef",
            "interval",
            "passCredentials",
            "provider",
            "proxySecretRef",
            "secretRef",
            "serviceAccountName",
            "sourceRef.apiVersion",
            "suspend",
            "timeout",
            "type",
            "verify",
        ],
    },
    HarmlessRow {
        kinds: &["OCIRepository"],
        reason: "a chart has one layer, and Helm pulls that one",
        paths: &["layerSelector"],
    },
    HarmlessRow {
        kinds: &["ArtifactGenerator"],
        reason: "it names the artifact's revision, and changes no file",
        paths: &["artifacts.originRevision", "artifacts.revision"],
    },
];
