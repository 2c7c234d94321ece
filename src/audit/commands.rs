//! The commands of the cures. Each names the audited context, so that it is safe to paste.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::sources::Connection;
use crate::wording::quoted;

pub struct Commands {
    pub context: String,
    /// The flag for a kubeconfig that is not the default one, or nothing.
    kubeconfig: String,
}

impl Commands {
    pub(super) fn new(connection: &Connection) -> Self {
        let kubeconfig = connection
            .kubeconfig
            .as_ref()
            .map(|path| format!(" --kubeconfig {}", quoted(&path.to_string_lossy())));
        Self {
            context: connection.context.clone().unwrap_or_default(),
            kubeconfig: kubeconfig.unwrap_or_default(),
        }
    }

    pub(super) fn kubectl(&self, namespace: Option<&str>) -> String {
        let namespace = namespace.map(|name| format!(" -n {}", quoted(name))).unwrap_or_default();
        format!("kubectl{} --context {}{namespace}", self.kubeconfig, quoted(&self.context))
    }

    pub(super) fn roll_back(&self, namespace: &str, release: &str, revision: u64) -> String {
        let place = format!(
            "{} --kube-context {} -n {}",
            self.kubeconfig,
            quoted(&self.context),
            quoted(namespace)
        );
        format!("unclobber helm rollback {} {revision}{place}", quoted(release))
    }

    pub(super) fn patch_volumes(&self, volumes: &[&str], patch: &Value) -> String {
        let names = volumes.iter().copied().map(quoted).join(" ");
        format!("{} patch pv {names} -p {}", self.kubectl(None), quoted(&patch.to_string()))
    }

    /// The advice to keep the data of `volumes` when their PVCs are deleted.
    pub fn retain(&self, volumes: &[&str]) -> String {
        let patch = json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}});
        format!("keep the data when a PVC is deleted: `{}`", self.patch_volumes(volumes, &patch))
    }
}
