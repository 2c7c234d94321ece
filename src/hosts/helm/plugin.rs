//! What is installed for Helm: the plugin, which is all that Helm 4 takes for a post-renderer, and
//! the link for helmfile.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use super::program::{Helm, Major};
use crate::flags::HELM_LINK;
use crate::hosts::link_to_self;
use crate::report::Console;
use crate::support::environment::{self, home};

pub const NAME: &str = "unclobber";
const MANIFEST: &str = include_str!("../../../plugins/helm/plugin.yaml");

/// Installs the plugin for this binary, and returns its folder.
pub fn install(force: bool, console: &Console) -> Result<PathBuf> {
    let folder = plugins_folder()?.join(NAME);
    let harm = format!(
        "a Helm 3 that shares {} cannot load any of its plugins while this one is there",
        folder.parent().unwrap_or(&folder).display()
    );
    let advice = "Helm 3 needs no plugin, and `unclobber helm ARGS` needs none under either version; \
                    or give Helm 4 a folder of its own with $HELM_PLUGINS";
    let is_three =
        |helm: Helm| helm.version().is_ok_and(|version| Major::from(version) == Major::Three);
    if is_three(Helm::find()) && !force {
        bail!("your `helm` is Helm 3, and {harm}. {advice}. Pass --force to install anyway");
    }
    console.say(&format!("warning: {harm}. {advice}. To undo this, remove {}", folder.display()));
    // `helm plugin install ./plugins/helm` leaves a link into a checkout, which is not ours to edit.
    if folder.is_symlink() {
        fs::remove_file(&folder).with_context(|| format!("cannot replace {}", folder.display()))?;
    }
    write(&folder, NAME)?;
    Ok(folder)
}

/// Makes the link that helmfile can take for Helm, and returns its path.
pub fn install_link(folder: Option<PathBuf>) -> Result<PathBuf> {
    let name = format!("{HELM_LINK}{EXE_SUFFIX}");
    let path =
        folder.map_or(env::current_exe()?.with_file_name(&name), |folder| folder.join(&name));
    link_to_self(&path).context("name a folder on your PATH that you can write to")?;
    Ok(path)
}

/// Writes a plugin called `name` that runs this binary.
pub fn write(folder: &Path, name: &str) -> Result<()> {
    let binary = format!("unclobber{EXE_SUFFIX}");
    link_to_self(&folder.join(&binary))?;
    // Helm splits a command at blanks before it expands variables, so only this form takes any path.
    let manifest = MANIFEST
        .replace("command: unclobber", &format!("command: ${{HELM_PLUGIN_DIR}}/{binary}"))
        .replace("name: unclobber", &format!("name: {name}"));
    fs::write(folder.join("plugin.yaml"), manifest)
        .with_context(|| format!("cannot write to {}", folder.display()))
}

/// Where Helm looks first, worked out as Helm does, since it may not be installed yet.
fn plugins_folder() -> Result<PathBuf> {
    if let Some(first) =
        environment::path("HELM_PLUGINS").and_then(|list| env::split_paths(&list).next())
    {
        return Ok(first);
    }
    let system_data = || match env::consts::OS {
        "macos" => Ok(home()?.join("Library")),
        "windows" => environment::path("APPDATA").context("%APPDATA% is not set"),
        _ => Ok(home()?.join(".local/share")),
    };
    let data = match environment::path("HELM_DATA_HOME") {
        Some(data) => data,
        None => environment::path("XDG_DATA_HOME").map_or_else(system_data, Ok)?.join("helm"),
    };
    Ok(data.join("plugins"))
}
