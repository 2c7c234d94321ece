//! Which files make up the config.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;

use crate::config::{Config, Layers};
use crate::guards;
use crate::input::Folder;
use crate::manifest::CONFIG_FILE;
use crate::stream::Source;
use crate::support::environment;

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
    /// Whether the user has named a config, in place of the one in the working folder.
    pub fn is_named(&self) -> bool {
        !self.config.is_empty()
            || !self.with.is_empty()
            || environment::path("UNCLOBBER_CONFIG").is_some()
    }
    /// The config that is named, else the one that a host passed, else the default.
    pub fn load(&self, from_host: Option<&Source>, folder: &Folder) -> Result<Option<Config>> {
        let mut layers = Layers::new(guards::allowable_ids());
        from_host.map(|source| layers.add(source, folder)).transpose()?;
        // A dangling link is a config that was not found, not the absence of one.
        let default =
            || Some(PathBuf::from(CONFIG_FILE)).filter(|path| path.symlink_metadata().is_ok());
        let named = || environment::path("UNCLOBBER_CONFIG").filter(|_| !folder.is_confined());
        if let [first, second, ..] = &self.config[..] {
            bail!(
                "only one -c is read, so {} would replace {}; to use both, pass the second as --with",
                second.display(),
                first.display()
            );
        }
        let first = match self.config.first() {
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
}
