//! The real program behind each `--applier`. Helm's release is `r`.

use super::cluster::Cluster;
use super::{Call, Ran};

#[derive(Clone, Copy)]
pub struct Applier<'a> {
    pub cluster: &'a Cluster,
    pub name: &'a str,
    /// It validates fields as it does by default, which is slow.
    pub is_strict: bool,
}

impl Applier<'_> {
    pub fn unclobber(&self, args: &str) -> Call {
        let (namespace, name) = (&self.cluster.namespace, self.name);
        self.cluster
            .command(&format!("unclobber {args} -n {namespace} --applier {name} --release r"))
    }

    /// With -n, kubectl would refuse the objects of other namespaces.
    pub fn kubectl(&self, args: &str) -> Call {
        let kubeconfig = std::fs::read_to_string(super::cluster::kubeconfig()).unwrap();
        let in_namespace = format!("user: admin, namespace: {}", self.cluster.namespace);
        self.cluster.sandbox.write("kubeconfig", kubeconfig.replace("user: admin", &in_namespace));
        self.cluster.command(&format!("kubectl --kubeconfig kubeconfig {args}"))
    }

    pub fn apply(&self, manifests: &str) -> Result<(), String> {
        let kubectl = |args: &str| {
            let validate = if self.is_strict { "" } else { "--validate=false" };
            succeeded(self.kubectl(args).args(validate).args("-f -").on(manifests)).map(drop)
        };
        let only = |error: &str, word| {
            error.lines().all(|line| line.contains(word) || line.starts_with("Warning"))
        };
        match self.name {
            "kubectl" => kubectl("apply --openapi-patch=false"),
            "server-side" => kubectl("apply --server-side"),
            "replace" => match kubectl("replace") {
                Err(error) if only(&error, "(NotFound)") => kubectl("create")
                    .or_else(|error| if only(&error, "already") { Ok(()) } else { Err(error) }),
                replaced => replaced,
            },
            _ => succeeded(self.upgrade(self.helm_program(), manifests).run()).map(drop),
        }
    }

    pub fn helm_program(&self) -> &'static str {
        if self.name == "helm" { "helm3" } else { "helm" }
    }

    /// `line` in the namespace, where `unclobber helm` runs this applier's Helm.
    pub fn helm(&self, line: &str) -> Call {
        let line = format!("{line} -n {}", self.cluster.namespace);
        self.cluster.command(&line).env("HELM_BIN", self.helm_program())
    }

    /// An install or upgrade, by `program`, to a chart that renders `manifests`.
    pub fn upgrade(&self, program: &str, manifests: &str) -> Call {
        let sandbox = &self.cluster.sandbox;
        sandbox.write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 0.1.0\n");
        sandbox.write("chart/templates/all.yaml", "{{ .Files.Get \"all.yaml\" }}");
        sandbox.write("chart/all.yaml", manifests);
        let validate = if self.is_strict { "" } else { "--disable-openapi-validation" };
        self.helm(&format!("{program} upgrade --install r ./chart {validate}"))
    }
}

pub fn succeeded(ran: Ran) -> Result<String, String> {
    if ran.code == 0 { Ok(ran.stdout) } else { Err(ran.stderr) }
}
