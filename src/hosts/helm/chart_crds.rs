//! The CRDs in a chart's `crds` folder. Helm installs them before it calls a post-renderer, and
//! a dry run leaves them out.

use std::path::Path;

use anyhow::Result;

use super::call::Call;
use crate::manifest::Object;
use crate::stream::Source;
use crate::{input, yaml};

/// The flags that say where a chart comes from.
pub const LOCATING: [&str; 14] = [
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

/// As manifests, for a first install.
pub fn to_install(call: &Call) -> Result<String> {
    let line = &call.line;
    let chart = line.plain_words().pop();
    let Some(chart) = chart.filter(|chart| !line.is_on("--skip-crds") && may_have_crds(chart))
    else {
        return Ok(String::new());
    };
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

/// Only a folder can show that it has none.
fn may_have_crds(chart: &str) -> bool {
    let chart = Path::new(chart);
    !chart.is_dir() || chart.join("crds").exists() || chart.join("charts").exists()
}
