//! One copy of a case, in a namespace of its own, under one real applier.

use super::case::Case;
use crate::support::cluster::{Cluster, reader_kubeconfig};
use crate::support::*;

const FUNCTIONS: &str = r#"
k() { kubectl -n "$NS" "$@"; }
alive() { local since; since=$(k get "$1" -o 'jsonpath={.metadata.deletionTimestamp}') && [ -z "$since" ]; }
"#;

pub struct Copy<'a> {
    pub cluster: Cluster,
    case: &'a Case,
    applier: &'a str,
}

impl<'a> Copy<'a> {
    /// As it is just before the upgrade.
    pub fn prepared(case: &'a Case, applier: &'a str) -> Result<Self, String> {
        let cluster = Cluster::new().with_classes();
        cluster.sandbox.write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 0.1.0\n");
        cluster.sandbox.write("chart/templates/all.yaml", "{{ .Files.Get \"all.yaml\" }}");
        let first = Self { cluster, case, applier: case.line("first").unwrap_or(applier) };
        first
            .apply(&first.fill(&case.before))
            .map_err(|error| format!("the first apply: {error}"))?;
        case.lines("meanwhile").try_for_each(|line| first.shell(line))?;
        Ok(Self { applier, ..first })
    }

    pub fn fill(&self, text: &str) -> String {
        text.replace("$NS", &self.cluster.namespace)
    }

    /// With the cluster, as seen through just the shipped role.
    pub fn reader(&self, args: &str) -> Call {
        self.unclobber(args).env("KUBECONFIG", reader_kubeconfig())
    }

    pub fn unclobber(&self, args: &str) -> Call {
        let (namespace, applier) = (&self.cluster.namespace, self.applier);
        self.cluster
            .command(&format!("unclobber {args} -n {namespace} --applier {applier} --release r"))
    }

    /// Why applying `manifests` as they are does harm, if it does.
    pub fn harm_of(&self, manifests: &str) -> Option<String> {
        self.harm_after(self.apply(manifests))
    }

    pub fn harm_through_the_filter(&self) -> Option<String> {
        let after = self.fill(&self.case.after);
        if self.applier.starts_with("helm") {
            return self.harm_after(self.helm("unclobber helm", &after));
        }
        match succeeded(self.unclobber("--context local").on(after)) {
            Ok(output) => self.harm_of(&output),
            Err(refusal) => Some(refusal),
        }
    }

    fn harm_after(&self, applied: Result<(), String>) -> Option<String> {
        applied.and_then(|()| self.case.lines("holds").try_for_each(|line| self.shell(line))).err()
    }

    fn shell(&self, line: &str) -> Result<(), String> {
        let bash = self.cluster.command("bash -c").arg(format!("{FUNCTIONS}{line}"));
        let ran = succeeded(bash.env("NS", &self.cluster.namespace).run());
        ran.map(drop).map_err(|error| format!("`{line}` failed: {error}"))
    }

    fn is_strict(&self) -> bool {
        self.case.line("validate") == Some("strict")
    }

    fn apply(&self, manifests: &str) -> Result<(), String> {
        let kubectl = |args: &str| {
            let validate = if self.is_strict() { "" } else { "--validate=false" };
            succeeded(self.cluster.kubectl(args).args(validate).args("-f -").on(manifests))
                .map(drop)
        };
        let only = |error: &str, word| error.lines().all(|line| line.contains(word));
        match self.applier {
            "kubectl" => kubectl("apply --openapi-patch=false"),
            "server-side" => kubectl("apply --server-side"),
            "replace" => match kubectl("replace") {
                Err(error) if only(&error, "(NotFound)") => kubectl("create")
                    .or_else(|error| if only(&error, "already") { Ok(()) } else { Err(error) }),
                replaced => replaced,
            },
            _ => self.helm(self.helm_program(), manifests),
        }
    }

    fn helm_program(&self) -> &'static str {
        if self.applier == "helm" { "helm3" } else { "helm" }
    }

    fn helm(&self, program: &str, manifests: &str) -> Result<(), String> {
        self.cluster.sandbox.write("chart/all.yaml", manifests);
        let validate = if self.is_strict() { "" } else { "--disable-openapi-validation" };
        let line = self.fill(&format!("{program} upgrade --install r ./chart -n $NS {validate}"));
        succeeded(self.cluster.command(&line).env("HELM_BIN", self.helm_program()).run()).map(drop)
    }
}

fn succeeded(ran: Ran) -> Result<String, String> {
    if ran.code == 0 { Ok(ran.stdout) } else { Err(ran.stderr) }
}
