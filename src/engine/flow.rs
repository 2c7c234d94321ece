//! What each command asks of a run, in the order of its steps.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use super::failure::Unchecked;
use super::guard_runner::GuardRunner;
use super::live_reader::LiveReader;
use super::run::Run;
use crate::changeset::Diff;
use crate::config::covering;
use crate::findings::{Finding, Id, Severity};
use crate::guards::{GUARDS, Stage};
use crate::manifest::{Kind, Objects};
use crate::rules::helm_filename;
use crate::support::wording::Setting;

impl<'a> Run<'a> {
    /// Applies the rules, and fixes what the guards can.
    pub fn transform(&mut self) -> Result<()> {
        self.transform_guarded().map(drop)
    }

    /// Applies the rules alone, and gives the second render after the same.
    pub fn apply_to_both(&mut self) -> Result<Option<Objects>> {
        let apply = |run: &mut Run| run.apply_rules(None).and_then(|()| run.add_checksums(None));
        apply(self)?;
        let Some(sources) = &self.settings.second_render else { return Ok(None) };
        let mut second = Run::read(sources, self.settings, Vec::new())?;
        apply(&mut second).map(|()| Some(second.objects))
    }

    /// Judges the input as it is. Fixes are made only so that each harm is reported once.
    pub fn check(&mut self) -> Result<()> {
        for finding in &mut self.findings {
            if matches!(finding.id, Id::HelmPreamble | Id::ExpandedAlias | Id::MixedJson) {
                finding.severity = Severity::Error;
            }
        }
        self.refuse_what_a_rule_would_drop()?;
        let reader = LiveReader::open(self)?;
        self.read_second_render(reader.as_ref().map(|reader| &reader.state))?;
        self.judge_without_live_state()?;

        let mut guards = GuardRunner::start(reader, self)?;
        [Stage::Input, Stage::Fix, Stage::Output]
            .into_iter()
            .try_for_each(|stage| guards.run(self, stage))?;
        guards.finish(self)?;
        if self.settings.live.is_none() {
            self.findings.push(guards_that_did_not_run());
        }
        self.require_checks()
    }

    /// The filter would leave such an object out, and the applier might then delete it.
    fn refuse_what_a_rule_would_drop(&self) -> Result<()> {
        for object in self.objects.iter().filter(|object| !object.is(Kind::NAMESPACE)) {
            if let Some(rule) = covering(&self.settings.config.drop, object)?.last() {
                bail!(
                    "{} drops {}, but `check` applies no rule, and would miss what that deletes; use `unclobber diff`, or pipe the output of the filter into `check`",
                    rule.origin.in_full(),
                    object.identity
                );
            }
        }
        Ok(())
    }

    /// What the filter would read for this input, and what that cannot serve.
    pub fn snapshot(&mut self, taken_at: Option<Timestamp>) -> Result<(String, Vec<Finding>)> {
        let mut guards = self.transform_guarded()?.context("a snapshot needs live state")?;
        guards.learn_secrets_in_use(self)?;
        let text = guards.snapshot(self, taken_at)?;
        let warnings = GUARDS.iter().filter_map(|guard| guard.when_taking_a_snapshot);
        Ok((text, warnings.map(|warn| warn(&self.offline())).flatten_ok().try_collect()?))
    }

    /// What applying the filter's output would do to the cluster.
    pub fn diff(&mut self) -> Result<Diff> {
        let advice = "a diff needs live state; pass --context or --live-file, and --applier";
        ensure!(self.settings.live.is_some(), advice);
        let mut guards = self.transform_guarded()?.context(advice)?;
        guards.learn_secrets_in_use(self)?;
        guards.diff(self)
    }

    fn transform_guarded(&mut self) -> Result<Option<GuardRunner>> {
        self.apply_edits()?;
        let mut reader = LiveReader::open(self)?;
        if let Some(reader) = reader.as_mut()
            && self.applies_rules()
        {
            reader.read_for_the_rules(self)?;
        }
        let live = reader.as_ref().map(|reader| &reader.state);
        self.apply_policies(live)?;
        self.read_second_render(live)?;
        self.add_hidden_hooks()?;
        self.judge_without_live_state()?;
        let mut guards = reader.map(|reader| GuardRunner::start(Some(reader), self)).transpose()?;
        if let Some(guards) = &mut guards {
            guards.run(self, Stage::Fix)?;
        }
        self.add_checksums(guards.as_ref().map(|guards| &guards.changes.state))?;
        self.pass(helm_filename::RemoveCopies)?;
        if let Some(guards) = &mut guards {
            guards.run(self, Stage::Input)?;
            guards.run(self, Stage::Output)?;
            guards.finish(self)?;
        }
        self.require_checks()?;
        Ok(guards)
    }

    fn judge_without_live_state(&mut self) -> Result<()> {
        if self.settings.live.is_none() {
            for judge in GUARDS.iter().filter_map(|guard| guard.without_live_state) {
                self.findings.extend(judge(&self.offline())?);
            }
        }
        Ok(())
    }

    fn require_checks(&self) -> Result<()> {
        if self.settings.require_checks && !self.settings.is_for_a_snapshot {
            Unchecked::among(&self.findings)?;
        }
        Ok(())
    }
}

fn guards_that_did_not_run() -> Finding {
    let skipped = GUARDS.iter().filter(|guard| guard.stage != Stage::Input).map(|guard| guard.id);
    let message = format!(
        "there is no live state, so these guards did not run: {}",
        skipped.unique().join(", ")
    );
    let advice =
        format!("{} or {}, and {}", Setting::Context.pass(), Setting::LiveFile, Setting::Applier);
    Finding::note(Id::NotChecked, message).advise(advice)
}
