//! Lays configs over each other: what a file extends, then the file, then each `--with`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::{Config, LiveConfig};
use crate::findings::Id;
use crate::input::{self, Folder};
use crate::stream::Source;

const MAX_DEPTH: usize = 64;

pub struct Layers {
    /// What `allow` may name.
    guards: Vec<Id>,
    merged: Option<Config>,
    /// The files whose bases are being read, the outermost first.
    open: Vec<PathBuf>,
    done: HashSet<PathBuf>,
}

impl Layers {
    pub fn new(guards: Vec<Id>) -> Self {
        Self { guards, merged: None, open: Vec::new(), done: HashSet::new() }
    }

    /// `path` is relative to `folder`, and confined as that is.
    pub fn add_file(&mut self, path: &Path, folder: &Folder) -> Result<()> {
        let path = folder.resolve(path)?;
        let real = path.canonicalize().unwrap_or(path.clone());
        let name = path.display();
        ensure!(!self.open.contains(&real), "{name} extends itself; remove it from one `extends`");
        ensure!(self.open.len() < MAX_DEPTH, "{name}: `extends` goes over {MAX_DEPTH} files deep");
        if !self.done.insert(real.clone()) {
            return Ok(());
        }
        // An empty file is taken for an accident, and this one for a way to name no rules.
        if real == Path::new("/dev/null") {
            self.merged.get_or_insert_default();
            return Ok(());
        }
        self.open.push(real);
        self.add(&input::read_file(&path)?, &folder.of(&path))?;
        self.merged.get_or_insert_default().files.extend(self.open.pop());
        Ok(())
    }

    /// Paths in `source` are relative to `folder`.
    pub fn add(&mut self, source: &Source, folder: &Folder) -> Result<()> {
        let config = Config::parse(source, folder, &self.guards)?;
        for (base, place) in config.extends.iter().zip(&config.extends_at) {
            let added = self.add_file(base, folder);
            added.map_err(|error| anyhow!("{error:#}\n  extended by {place}"))?;
        }
        self.merged.get_or_insert_default().take_in(config);
        Ok(())
    }

    pub fn has_rules(&self) -> bool {
        self.merged.as_ref().is_some_and(|config| config.rule_count() > 0)
    }

    /// `None` if there was no layer.
    pub fn finish(self) -> Option<Config> {
        self.merged
    }
}

impl Config {
    fn take_in(&mut self, later: Self) {
        self.drop.extend(later.drop);
        self.patches.extend(later.patches);
        self.namespaces.extend(later.namespaces);
        self.services.extend(later.services);
        self.storage.extend(later.storage);
        self.env.extend(later.env);
        self.restart.extend(later.restart);
        self.protect.extend(later.protect);
        self.keep.extend(later.keep);
        self.operators.extend(later.operators);
        self.databases.extend(later.databases);
        self.written_operators.extend(later.written_operators);
        self.allow.extend(later.allow);
        self.reveal_env.extend(later.reveal_env);

        self.strict = later.strict.or(self.strict);
        self.require_checks = later.require_checks.or(self.require_checks);
        self.namespace = later.namespace.or(self.namespace.take());
        self.live = later.live.over(std::mem::take(&mut self.live));
    }
}

impl LiveConfig {
    fn over(self, base: Self) -> Self {
        let (file, context) = match (self.file, self.context) {
            (None, None) => (base.file, base.context),
            location => location,
        };
        Self {
            file,
            context,
            applier: self.applier.or(base.applier),
            release: self.release.or(base.release),
            field_manager: self.field_manager.or(base.field_manager),
            force_conflicts: self.force_conflicts.or(base.force_conflicts),
            max_age: self.max_age.or(base.max_age),
            ask_server: self.ask_server.or(base.ask_server),
        }
    }
}
