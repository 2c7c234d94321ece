//! The API server that `scripts/test` starts on loopback.

use std::path::PathBuf;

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
        let cluster =
            Self { namespace: format!("{test}-{}", std::process::id()), sandbox: Sandbox::new() };
        cluster.kubectl("create namespace").arg(&cluster.namespace).run().ok();
        cluster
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
