//! The cluster that Helm will change, and how.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::command_line::{CommandLine, Verb};
use super::program::Major;
use crate::changeset::{Applier, HelmSettings, HelmVerb, HelmVersion, Method, Tool};
use crate::flags::LiveTarget;
use crate::sources::{Connection, Location, Overrides};

/// No release has this name, so it stands for one whose name Helm has yet to make up.
const UNNAMED: &str = "unclobber-unnamed-release";

#[derive(Debug, Serialize, Deserialize)]
pub struct ReleaseTarget {
    pub connection: Connection,
    pub applier: Applier,
}

impl ReleaseTarget {
    /// `settings` are those of `helm env`.
    pub(super) fn of(
        version: HelmVersion,
        line: &CommandLine,
        release: Option<&str>,
        settings: &HashMap<String, String>,
    ) -> Result<Self> {
        let setting = |name: &str| settings.get(name).filter(|value| !value.is_empty()).cloned();
        // `helm env` joins the groups with commas, and an LDAP name has commas of its own.
        let groups = match line.values("--kube-as-group").as_slice() {
            [] => setting("HELM_KUBEASGROUPS").map(|all| all.split(',').map(Into::into).collect()),
            given => Some(given.iter().map(|&group| group.into()).collect()),
        };
        let major = Major::from(version);
        let overrides = Overrides {
            server: setting("HELM_KUBEAPISERVER"),
            token: setting("HELM_KUBETOKEN"),
            user: setting("HELM_KUBEASUSER"),
            groups,
            ca_file: setting("HELM_KUBECAFILE"),
            tls_server_name: setting("HELM_KUBETLS_SERVER_NAME"),
            skips_tls_verify: setting("HELM_KUBEINSECURE_SKIP_TLS_VERIFY")
                .is_some_and(|flag| flag == "true"),
        };
        let kubeconfig = line.value("--kubeconfig").filter(|path| !path.is_empty()).map(Into::into);
        let context = setting("HELM_KUBECONTEXT");
        let connection = Connection { context, kubeconfig, overrides, ..Connection::default() };
        let tool = Tool::Helm(HelmSettings {
            release: release.unwrap_or(UNNAMED).into(),
            verb: match line.verb() {
                Some(Verb::Install) => HelmVerb::Install,
                Some(Verb::Rollback) => HelmVerb::Rollback,
                Some(Verb::Uninstall) => HelmVerb::Uninstall,
                _ => HelmVerb::Upgrade,
            },
            takes_ownership: line.is_on("--take-ownership"),
            skips_hooks: line.is_on("--no-hooks"),
            storage_namespace: None,
            updates_crds: false,
            version: Some(version),
            inherits_its_method: major == Major::Four
                && matches!(line.value("--server-side"), None | Some("auto")),
            undoes_a_failure: line.is_on("--atomic") || line.is_on("--rollback-on-failure"),
        });
        let force_conflicts = line.is_on("--force-conflicts");
        let applier = Applier { force_conflicts, ..Applier::new(tool, method(major, line)) };
        Ok(Self { connection, applier })
    }

    pub fn with_timeout(self, timeout: Duration) -> LiveTarget {
        let location = Location::Cluster(Connection { timeout, ..self.connection }.into());
        let release = self.applier.release().map(Into::into);
        LiveTarget { location: Some(location), applier: Some(self.applier), release }
    }
}

/// `None` if Helm is to make up a name.
pub fn release(line: &CommandLine) -> Result<Option<&str>> {
    match line.plain_words()[1..] {
        [release, _chart] => Ok(Some(release)),
        [_chart] if line.verb() == Some(Verb::Install) => Ok(None),
        _ if line.verb() == Some(Verb::Template) => Ok(None),
        _ => bail!(
            "cannot tell the release from the chart; give both, and write unusual flags as --flag=value"
        ),
    }
}

fn method(major: Major, line: &CommandLine) -> Option<Method> {
    match (major, line.value("--server-side")) {
        _ if line.is_on("--force") || line.is_on("--force-replace") => Some(Method::Replace),
        (Major::Three, _) => Some(Method::ClientSide),
        (Major::Four, None | Some("auto")) => {
            (line.verb() == Some(Verb::Install)).then_some(Method::ServerSide)
        }
        (Major::Four, Some(_)) if line.is_on("--server-side") => Some(Method::ServerSide),
        (Major::Four, Some(_)) => Some(Method::ClientSide),
    }
}
