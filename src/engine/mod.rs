//! The one-way flow of a run: read, rules, fetch, change set, guards, ask the server, edit, verify.

mod ask_server;
mod gaps;
mod guard_runner;
mod hazards;
mod second_render;
mod settings;

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use crate::catalog::{View, no_objects};
use crate::changeset::Diff;
use crate::generated::Mismatch;
use crate::guards::{GUARDS, Offline, Output, Stage};
use crate::manifest::{
    Change, Edit, Effect, Finding, Id, Identity, Kind, Masker, ObjectId, Objects, Outcome,
    Position, Record, SecretValues, Severity,
};
use crate::rules::{
    RulePass, drop::DropPass, env, helm_filename, interest, namespaces, patches, protect, services,
    storage,
};
use crate::stream::{Parse, Source, Stream};
use crate::wording::Setting;
use guard_runner::GuardRunner;
pub use settings::{Chart, Purpose, Render, Rendered, Settings};

/// A check that must be made could not be made: exit 3.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unchecked(pub String);

impl Unchecked {
    /// Fails if any of `findings` says that a check could not be made.
    pub fn among(findings: &[Finding]) -> Result<(), Self> {
        let line = |note: &Finding| {
            let object =
                note.object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
            let advice = note.advice.iter().map(|advice| format!("\n    help: {advice}")).join("");
            format!("\n  {}: {object}{}{advice}", note.id, note.message)
        };
        let lines: String =
            findings.iter().filter(|finding| finding.id == Id::NotChecked).map(line).collect();
        if lines.is_empty() {
            Ok(())
        } else {
            Err(Self(format!("all checks are required, and these could not be made:{lines}")))
        }
    }

    pub fn is_cause_of(error: &anyhow::Error) -> bool {
        error.is::<Self>() || error.is::<Mismatch>()
    }
}

pub struct Run<'a> {
    settings: &'a Settings,
    stream: Stream<'a>,
    pub objects: Objects,
    pub records: Vec<Record>,
    findings: Vec<Finding>,
    /// The Namespaces that a rule added.
    created: Vec<ObjectId>,
    /// The hooks that Helm 3 keeps from its post-renderer. They are judged, and never printed.
    hidden_hooks: Vec<ObjectId>,
    second_render: Option<Objects>,
    /// The hidden hooks, rendered once more.
    third_render: Option<Objects>,
    /// The patches that keep the live values of ignored fields.
    ignored: Vec<(Identity, Vec<json_patch::PatchOperation>)>,
    /// Those that are not in `objects`: from the cluster, and from the input before the rules.
    secrets: SecretValues,
}

impl<'a> Run<'a> {
    pub fn read(
        sources: &'a [Source],
        settings: &'a Settings,
        findings: Vec<Finding>,
    ) -> Result<Self> {
        let run = Self::load(sources, settings, [&*settings.config.findings, &findings].concat())?;
        ensure!(
            settings.allow_empty || !run.is_empty(),
            "the input has no objects, and empty output would delete a release; check the command \
        that wrote the input, or {}",
            Setting::AllowEmpty.pass()
        );
        Ok(run)
    }

    fn load(
        sources: &'a [Source],
        settings: &'a Settings,
        mut findings: Vec<Finding>,
    ) -> Result<Self> {
        let mut objects = no_objects(settings.config.namespace.as_deref());
        let concerns = |kind: Kind, text: &str| {
            interest::could_concern(&settings.config, &settings.catalog, kind, text)
        };
        let parse = if settings.parse_all { Parse::All } else { Parse::Concerning(&concerns) };
        let stream = Stream::load(sources, parse, &mut objects, &mut findings)?;
        stream.mark_chart_crds(&mut objects);
        Ok(Self {
            settings,
            stream,
            objects,
            records: Vec::new(),
            findings,
            created: Vec::new(),
            hidden_hooks: Vec::new(),
            second_render: None,
            third_render: None,
            ignored: Vec::new(),
            secrets: SecretValues::default(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.stream.is_empty(&self.objects)
    }

    /// Applies the rules, and fixes what the guards can.
    pub fn transform(&mut self) -> Result<()> {
        self.transform_guarded().map(drop)
    }

    /// Applies the rules alone, and gives the second render after the same.
    pub fn apply_to_both(&mut self) -> Result<Option<Objects>> {
        let apply = |run: &mut Run| run.apply_rules().and_then(|()| run.add_checksums());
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
        self.read_second_render()?;
        self.judge_without_live_state()?;
        let mut guards = GuardRunner::start(self)?;
        [Stage::Input, Stage::Fix, Stage::Output]
            .into_iter()
            .try_for_each(|stage| guards.run(self, stage))?;
        guards.finish(self)?;
        self.require_checks()
    }

    /// What the filter would read for this input, and what that cannot serve.
    pub fn snapshot(&mut self, taken_at: Option<Timestamp>) -> Result<(String, Vec<Finding>)> {
        let text = self
            .transform_guarded()?
            .context("a snapshot needs live state")?
            .snapshot(self, taken_at)?;
        let warnings = GUARDS.iter().filter_map(|guard| guard.when_taking_a_snapshot);
        Ok((text, warnings.map(|warn| warn(&self.offline())).flatten_ok().try_collect()?))
    }

    /// Knows each secret value that the run has seen so far.
    pub fn masker(&self) -> Masker<'a> {
        let mut known = self.secrets.clone();
        self.settings.secret_values.iter().for_each(|value| known.add(value));
        self.objects.iter().for_each(|object| known.learn(object.value()));
        Masker::new(known, &self.settings.config.reveal_env)
    }

    /// The objects as they are now. Their secrets stay masked, even if a rule replaces them.
    pub fn remember_objects(&mut self) -> Objects {
        self.objects.iter().for_each(|object| self.secrets.learn(object.value()));
        self.objects.clone()
    }

    /// The changes that the rules and the guards have made, with no secret in their reasons.
    pub fn take_records(&mut self) -> Vec<Record> {
        let masker = self.masker();
        self.records.iter_mut().for_each(|record| record.reason = masker.sentence(&record.reason));
        std::mem::take(&mut self.records)
    }

    /// What applying the filter's output would do to the cluster.
    pub fn diff(&mut self) -> Result<Diff> {
        let advice = "a diff needs live state; pass --context or --live-file, and --applier";
        ensure!(self.settings.live.is_some(), advice);
        self.transform_guarded()?.context(advice)?.diff(self)
    }

    /// Where each of these objects starts in the input.
    pub fn positions(&self, objects: impl Iterator<Item = Option<ObjectId>>) -> Vec<Position> {
        let mark = |object_id| Finding { object_id, ..Finding::note(Id::NotChecked, "") };
        let mut marks = Vec::from_iter(objects.map(mark));
        self.stream.locate(&self.objects, &mut marks);
        marks.into_iter().map(|mark| *mark.position).collect()
    }

    /// Each with its place in the input.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.findings.clone();
        self.stream.locate(&self.objects, &mut findings);
        if !findings.is_empty() {
            let masker = self.masker();
            findings.iter_mut().for_each(|finding| masker.finding(finding));
        }
        findings
    }

    pub fn is_refused(&self) -> bool {
        let threshold = if self.settings.strict { Severity::Warning } else { Severity::Error };
        self.findings.iter().any(|finding| finding.severity >= threshold)
    }

    /// The error that says why, if only warnings have stopped the run.
    pub fn strict_refusal(&self) -> Option<Finding> {
        let has_errors = self.findings.iter().any(|finding| finding.severity == Severity::Error);
        (self.is_refused() && !has_errors).then(|| {
            Finding::error(Id::Strict, "there are warnings, and strict mode treats them as errors")
        })
    }

    pub fn render(&mut self) -> Result<Vec<Cow<'a, str>>> {
        self.stream.render(&self.objects, &mut self.findings)
    }

    fn transform_guarded(&mut self) -> Result<Option<GuardRunner>> {
        self.apply_rules()?;
        self.read_second_render()?;
        self.add_hidden_hooks()?;
        self.judge_without_live_state()?;
        let mut guards =
            self.settings.live.is_some().then(|| GuardRunner::start(self)).transpose()?;
        if let Some(guards) = &mut guards {
            guards.run(self, Stage::Fix)?;
        }
        self.add_checksums()?;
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

    fn offline(&self) -> Offline<'_> {
        Offline {
            config: &self.settings.config,
            catalog: &self.settings.catalog,
            objects: &self.objects,
            second_render: self.second_render.as_ref(),
            output: match self.settings.purpose {
                Purpose::Check => Output::None,
                Purpose::Preview | Purpose::ClientDryRun => Output::Previewed,
                _ => Output::Applied,
            },
        }
    }

    fn require_checks(&self) -> Result<()> {
        if self.settings.require_checks && self.settings.purpose != Purpose::Snapshot {
            Unchecked::among(&self.findings)?;
        }
        Ok(())
    }

    fn apply_rules(&mut self) -> Result<()> {
        let config = &self.settings.config;
        // With --allow-empty no rule can match, but the guards must see what Helm would delete.
        if self.is_empty() || self.settings.purpose == Purpose::Gate {
            return Ok(());
        }
        if let Some(rule) = config.drop.last() {
            self.pass(DropPass::new(&config.drop))?;
            ensure!(
                self.settings.allow_empty || !self.is_empty(),
                "{}: `drop` leaves no objects, and empty output would delete a release; narrow its \
                 `select`, or {}",
                rule.origin.in_full(),
                Setting::AllowEmpty.pass()
            );
        }
        for rule in &config.patches {
            self.pass(patches::PatchPass::new(rule))?;
        }
        self.step(|view| Ok(namespaces::merge_duplicates(view)))?;
        self.step(|view| Ok(namespaces::create_missing(&config.namespaces, view)))?;
        if !config.namespaces.is_empty() {
            self.pass(namespaces::NamespacePass::new(&config.namespaces, self.view())?)?;
        }
        if !config.services.is_empty() {
            self.pass(services::ServicePass::new(&config.services))?;
        }
        if !config.storage.is_empty() {
            self.pass(storage::StoragePass::new(&config.storage))?;
        }
        if !config.env.is_empty() {
            // A lifted Secret takes on its workload's protection, so that must be there.
            self.pass(protect::ProtectPass::early(&config.protect))?;
            self.pass(env::EnvPass::new(&config.env, self.view()))?;
        }
        if !config.protect.is_empty() {
            self.pass(protect::ProtectPass::new(&config.protect))?;
        }
        Ok(())
    }

    fn add_checksums(&mut self) -> Result<()> {
        let Settings { config, checksum_key, .. } = self.settings;
        if config.env.is_empty() {
            return Ok(());
        }
        self.pass(env::Checksums::new(&config.env, checksum_key.as_ref(), self.view()))
    }

    pub fn view(&self) -> View<'_> {
        View { objects: &self.objects, catalog: &self.settings.catalog }
    }

    fn pass(&mut self, mut rule: impl RulePass) -> Result<()> {
        let ids: Vec<_> = self.objects.iter().map(|object| object.id).collect();
        for id in ids {
            self.step(|view| rule.visit(&view.objects[id], view))?;
        }
        self.step(|_| Ok(rule.finish()))
    }

    fn step(&mut self, rule: impl FnOnce(View) -> Result<Outcome>) -> Result<()> {
        let Outcome { changes, mut findings } = rule(self.view())?;
        let excuses_unmatched = || {
            self.settings.allow_unmatched
                || self.settings.purpose == Purpose::Check
                || self.is_empty()
        };
        findings.retain(|finding| finding.id != Id::UnmatchedRule || !excuses_unmatched());
        self.findings.extend(findings);
        changes.into_iter().try_for_each(|change| self.apply(change))
    }

    fn apply(&mut self, Change { id, origin, reason, edit }: Change) -> Result<()> {
        let (object, effect) = match edit {
            Edit::Patch(object, operations) => {
                let result = self.objects.patch(object, operations);
                let done = result.with_context(|| {
                    format!("{}: {}", origin.in_full(), self.objects[object].identity)
                })?;
                if done.is_empty() {
                    return Ok(());
                }
                (object, Effect::Patched(done))
            }
            Edit::Insert { value, before } => {
                let before = before.or_else(|| self.stream.first_resource());
                let object = self.objects.insert(value.clone(), before)?;
                self.created.extend((id == Id::CreatedNamespace).then_some(object));
                (object, Effect::Added(value))
            }
            Edit::Drop(object) => {
                self.objects.drop(object);
                (object, Effect::Dropped)
            }
        };
        // Records take as much memory as the objects, so they are kept only where they are read.
        if self.settings.verbose
            || matches!(
                self.settings.purpose,
                Purpose::Preview | Purpose::ClientDryRun | Purpose::Export
            )
        {
            self.records.push(Record { id, origin, reason, object, effect });
        }
        Ok(())
    }
}
