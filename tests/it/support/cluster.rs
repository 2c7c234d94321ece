//! The API server that `scripts/test` starts on loopback.

use std::path::PathBuf;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use super::{Call, Sandbox};

pub fn kubeconfig() -> PathBuf {
    std::env::var_os("UNCLOBBER_TEST_KUBECONFIG").expect("run this test with scripts/test").into()
}

/// One test's own namespace.
pub struct Cluster {
    pub namespace: String,
    pub sandbox: Sandbox,
}

impl Cluster {
    pub fn new(test: &str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let cluster = Self {
            namespace: format!("{test}-{}-{number}", std::process::id()),
            sandbox: Sandbox::new(),
        };
        cluster.kubectl("create namespace").arg(&cluster.namespace).run().ok();
        cluster
    }

    /// Makes the classes `slow` and `fast`, which can grow, and `rigid`.
    pub fn with_classes(self) -> Self {
        static MADE: Once = Once::new();
        let class = |(name, grows)| {
            format!(
                "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {{name: {name}}}\nprovisioner: example.test/disk\nallowVolumeExpansion: {grows}\n"
            )
        };
        let classes = [("slow", true), ("fast", true), ("rigid", false)].map(class).join("---\n");
        MADE.call_once(|| drop(self.kubectl("apply -f -").on(classes).ok()));
        self
    }

    /// `line`, with the API server as its cluster.
    pub fn command(&self, line: &str) -> Call {
        self.sandbox.command(line).env("KUBECONFIG", kubeconfig())
    }

    pub fn kubectl(&self, args: &str) -> Call {
        self.command(&format!("kubectl -n {} {args}", self.namespace))
    }

    #[track_caller]
    pub fn get(&self, object: &str) -> Value {
        serde_json::from_str(&self.kubectl("get -o json").args(object).run().ok()).unwrap()
    }
}
