//! The names of kinds. What is known about each is in the catalog.

/// Those under `k8s.io`.
const BUILT_IN_GROUPS: [&str; 16] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "authentication",
    "authorization",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
];

/// A kind with its API group, which is empty for the core group.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Kind<'a> {
    pub group: &'a str,
    pub name: &'a str,
}

impl Kind<'static> {
    pub const NAMESPACE: Self = Self::new("", "Namespace");
    pub const SERVICE: Self = Self::new("", "Service");
    pub const SECRET: Self = Self::new("", "Secret");
    pub const SERVICE_ACCOUNT: Self = Self::new("", "ServiceAccount");
    pub const PVC: Self = Self::new("", "PersistentVolumeClaim");
    pub const VOLUME: Self = Self::new("", "PersistentVolume");
    pub const STATEFUL_SET: Self = Self::new("apps", "StatefulSet");
    pub const DEPLOYMENT: Self = Self::new("apps", "Deployment");
    pub const JOB: Self = Self::new("batch", "Job");
    pub const CRON_JOB: Self = Self::new("batch", "CronJob");
    pub const CONFIG_MAP: Self = Self::new("", "ConfigMap");
    pub const STORAGE_CLASS: Self = Self::new("storage.k8s.io", "StorageClass");
    pub const AUTOSCALER: Self = Self::new("autoscaling", "HorizontalPodAutoscaler");
    pub const PRIORITY_CLASS: Self = Self::new("scheduling.k8s.io", "PriorityClass");
    pub const POD: Self = Self::new("", "Pod");
    pub const INGRESS: Self = Self::new("networking.k8s.io", "Ingress");
    pub const API_SERVICE: Self = Self::new("apiregistration.k8s.io", "APIService");
    pub const CRD: Self = Self::new("apiextensions.k8s.io", "CustomResourceDefinition");
}

impl<'a> Kind<'a> {
    pub const fn new(group: &'a str, name: &'a str) -> Self {
        Self { group, name }
    }

    /// Splits `apps/v1` or `v1` into group and version.
    pub fn group_and_version(api_version: &str) -> (&str, &str) {
        api_version.split_once('/').unwrap_or(("", api_version))
    }

    /// Whether a CRD defines this kind. Some CRDs use groups under `k8s.io` too.
    pub fn is_custom(self) -> bool {
        self.group.contains('.') && !self.is_built_in()
    }

    pub fn is_built_in(self) -> bool {
        match self.group.strip_suffix(".k8s.io") {
            Some(name) => BUILT_IN_GROUPS.contains(&name),
            None => matches!(self.group, "" | "apps" | "autoscaling" | "batch" | "policy"),
        }
    }
}

/// `Kind.group`, as kubectl writes it. This text is stored in clusters and snapshots.
impl std::fmt::Display for Kind<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let dot = if self.group.is_empty() { "" } else { "." };
        write!(formatter, "{}{dot}{}", self.name, self.group)
    }
}
