//! The CRDs in a chart's `crds` folder. Helm installs them before it calls a post-renderer, and
//! a dry run leaves them out.

use anyhow::Result;

use super::command_line::Verb;
use super::wrapper::Call;
use crate::manifest::Object;
use crate::stream::Source;
use crate::{input, yaml};

/// The flags that say where a chart comes from.
const LOCATING: [&str; 14] = [
    "--ca-file",
    "--cert-file",
    "--devel",
    "--insecure-skip-tls-verify",
    "--key-file",
    "--pass-credentials",
    "--password",
    "--plain-http",
    "--registry-config",
    "--repo",
    "--repository-cache",
    "--repository-config",
    "--username",
    "--version",
];

/// As manifests, if this command is a first install. Empty otherwise.
pub fn to_install(call: &Call, release: Option<&str>) -> Result<String> {
    let line = &call.line;
    let may_install = line.verb() == Some(Verb::Install) || line.is_on("--install");
    let Some(chart) = line.plain_words().pop().filter(|_| {
        may_install && !line.is_on("--skip-crds") && may_have_crds(line.plain_words().last())
    }) else {
        return Ok(String::new());
    };
    let is_installed = release.is_some_and(|release| {
        call.ask(&["status", release, "--output=json"]).is_ok_and(|status| !is_uninstalled(&status))
    });
    if is_installed {
        return Ok(String::new());
    }
    let flags: Vec<_> =
        LOCATING.iter().filter_map(|name| Some(format!("{name}={}", line.value(name)?))).collect();
    let words: Vec<_> =
        ["show", "crds", chart].into_iter().chain(flags.iter().map(String::as_str)).collect();
    let text = call.ask(&words)?;
    let crds = input::objects_of(
        &[Source { name: "the chart's crds folder".into(), text, is_file: false }],
        None,
    )?;
    let document =
        |crd: &Object| format!("---\n# Source: chart/crds/all.yaml\n{}", yaml::block(crd.value()));
    Ok(crds.iter().map(document).collect())
}

fn is_uninstalled(status: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(status)
        .is_ok_and(|status| status["info"]["status"] == "uninstalled")
}

/// Only a folder can show that it has none.
fn may_have_crds(chart: Option<&&str>) -> bool {
    chart.map(std::path::Path::new).is_some_and(|chart| {
        !chart.is_dir() || chart.join("crds").exists() || chart.join("charts").exists()
    })
}
