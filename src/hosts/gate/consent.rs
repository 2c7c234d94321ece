//! Who has allowed what. The config comes with the change, so a change can allow its own harm.

use anyhow::Result;

use crate::config::Allow;
use crate::findings::{Finding, Id};
use crate::flags::allows_from_the_environment;
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::files::CommitSide;
use crate::manifest::Field;

pub struct Consent {
    pub allows: Vec<Allow>,
    /// The entries that the change adds to the config.
    added: Vec<String>,
    pub is_config_changed: bool,
}

impl Consent {
    pub fn read(gate: &Gate) -> Result<Self> {
        let config = gate.config()?;
        let (mut added, mut in_the_base, mut is_config_changed) = (Vec::new(), Vec::new(), false);
        for file in config.files.iter().filter(|_| gate.checkouts.has_a_base()) {
            let [before, after] = [CommitSide::Base, CommitSide::Head].map(|side| {
                let (files, path) = gate.checkouts.named(file, side).ok()?;
                files.yaml(&path).ok()
            });
            is_config_changed |= before != after;
            for (content, entries) in [(before, &mut in_the_base), (after, &mut added)] {
                let content = content.unwrap_or_default();
                entries
                    .extend(Field::root(&content).get("allow").items().filter_map(|it| it.text()));
            }
        }
        added.retain(|entry| !in_the_base.contains(entry));
        // The job's own come first, so that they count as the ones that were used.
        let allows =
            [gate.args.live.allow.clone(), allows_from_the_environment()?, config.allow].concat();
        Ok(Self { allows, added, is_config_changed })
    }

    pub fn describe(&self, allow: &Allow) -> String {
        let entry = allow.to_string();
        if self.added.contains(&entry) { format!("{entry} (this change adds it)") } else { entry }
    }

    /// It stands in the place of `finding`.
    pub fn note(&self, allow: &Allow, finding: &Finding) -> Finding {
        let message = format!("{}; allowed by {}", finding.message, self.describe(allow));
        Finding { object: finding.object.clone(), ..Finding::note(Id::Allowed, message) }
    }
}
