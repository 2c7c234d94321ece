//! Which files make up the config.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use crate::config::{Config, Layers};
use crate::input::Folder;
use crate::manifest::{CONFIG_FILE, Finding, Id};
use crate::stream::Source;
use crate::{environment, guards};

#[derive(Args, Default, Clone)]
pub struct ConfigArgs {
    /// The config file [default: $UNCLOBBER_CONFIG, else ./unclobber.yaml if it exists]
    #[arg(short, long, value_name = "FILE")]
    config: Vec<PathBuf>,

    /// Another config, which adds to the first and overrides it. You can repeat this flag
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
}

impl ConfigArgs {
    /// The config that is named, else the one that a host passed, else the default.
    pub fn load(&self, from_host: Option<&Source>, folder: &Folder) -> Result<Option<Config>> {
        let mut layers = Layers::new(guards::allowable_ids());
        from_host.map(|source| layers.add(source, folder)).transpose()?;
        // A dangling link is a config that was not found, not the absence of one.
        let default =
            || Some(PathBuf::from(CONFIG_FILE)).filter(|path| path.symlink_metadata().is_ok());
        let named = || environment::path("UNCLOBBER_CONFIG").filter(|_| !folder.is_confined());
        let first = match self.config.last() {
            Some(path) => {
                let advice = "lay it over them with --with";
                ensure!(
                    !layers.has_rules(),
                    "--config would drop the rules that kustomize passed; {advice}"
                );
                layers = Layers::new(guards::allowable_ids());
                Some(path.clone())
            }
            None => named().or_else(default).filter(|_| from_host.is_none()),
        };
        first.iter().chain(&self.with).try_for_each(|path| layers.add_file(path, folder))?;
        Ok(layers.finish())
    }

    pub fn note(&self) -> Option<Finding> {
        let [earlier @ .., last] = &self.config[..] else { return None };
        let earlier = itertools::join(earlier.iter().map(|path| path.display()), ", ");
        let message = format!("-c {} replaces -c {earlier}, which is not read", last.display());
        (self.config.len() > 1).then(|| {
            Finding::note(Id::ReplacedConfig, message)
                .advise("to use both, pass the second as --with")
        })
    }
}
