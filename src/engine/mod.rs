//! The one-way flow of a run: read, rules, fetch, change set, guards, ask the server, edit, verify.

mod ask_server;
mod failure;
mod gaps;
mod guard_runner;
mod hazards;
mod live_reader;
mod second_render;
mod settings;
mod snapshots;

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use live_reader::LiveReader;

use crate::catalog::{View, no_objects};
use crate::changeset::{Diff, DoWithout, LiveState};
use crate::config::covering;
use crate::guards::{GUARDS, OF_CLASSES, Offline, Output, Stage};
use crate::manifest::{
    Change, Edit, Effect, Finding, Id, Identity, Kind, Masker, ObjectId, Objects, Outcome,
    Position, Record, SecretValues, Severity,
};
use crate::rules::{
    RulePass, checksum, drop::DropPass, env, helm_filename, interest, namespaces, patches, protect,
    restart, services, storage,
};
use crate::sources::Location;
use crate::stream::{Parse, Source, Stream};
use crate::wording::Setting;
pub use failure::{Unchecked, status_of};
use guard_runner::GuardRunner;
pub use settings::{Chart, Purpose, Render, Rendered, Settings};

pub struct Run<'a> {
    settings: &'a Settings,
    stream: Stream<'a>,
    pub objects: Objects,
    pub records: Vec<Record>,
    findings: Vec<Finding>,
    /// Each object that was changed, with the kind of change.
    changed_by: Vec<(ObjectId, Id)>,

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
        let run = Self::load(sources, settings, findings)?;
        // Helm's own render can be empty, as for a chart with only CRDs. Its release decides then.
        if settings.chart.is_none() || settings.applier.verb().is_none() {
            run.refuse_if_empty()?;
        }
        Ok(run)
    }

    fn check_emptiness(&self, live: &LiveState) -> Result<()> {
        let has_objects =
            live.has_released_objects().if_known("the release then counts as having some");
        if has_objects == Some(false) { Ok(()) } else { self.refuse_if_empty() }
    }

    fn refuse_if_empty(&self) -> Result<()> {
        ensure!(
            self.settings.allow_empty || !self.stream.is_empty(&self.objects),
            "the input has no objects, and empty output would delete a release; check the command \
             that wrote the input, or {}",
            Setting::AllowEmpty.pass()
        );
        Ok(())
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
            changed_by: Vec::new(),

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

    /// Knows each secret value that the run has seen so far.
    pub fn masker(&self) -> Masker<'a> {
        Masker::new(self.secret_values(), &self.settings.config.reveal_env)
    }

    pub fn secret_values(&self) -> SecretValues {
        let mut known = self.secrets.clone();
        known.extend(self.settings.secret_values.clone());
        self.objects.iter().for_each(|object| known.learn(object.value()));
        known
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
        let mut guards = self.transform_guarded()?.context(advice)?;
        guards.learn_secrets_in_use(self)?;
        guards.diff(self)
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
            if let Some(Location::Cluster(connection)) = &self.settings.live {
                let cluster = connection.flags();
                findings.iter_mut().for_each(|finding| finding.send_commands_to(&cluster));
            }
        }
        findings
    }

    pub fn is_refused(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity >= self.settings.threshold())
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
        self.apply_edits()?;
        let mut reader = LiveReader::open(self)?;
        if let Some(reader) = reader.as_mut().filter(|_| self.applies_rules()) {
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

    fn apply_rules(&mut self, live: Option<&LiveState>) -> Result<()> {
        self.apply_edits()?;
        self.apply_policies(live)
    }

    fn applies_rules(&self) -> bool {
        // With --allow-empty no rule can match, but the guards must see what Helm would delete.
        !self.is_empty() && self.settings.purpose != Purpose::Gate
    }

    /// The rules that decide which objects there are, and so what is read from the cluster.
    fn apply_edits(&mut self) -> Result<()> {
        let config = &self.settings.config;
        if !self.applies_rules() {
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
        Ok(())
    }

    /// The rules that may depend on what the cluster holds.
    fn apply_policies(&mut self, live: Option<&LiveState>) -> Result<()> {
        let config = &self.settings.config;
        if !self.applies_rules() {
            return Ok(());
        }
        let live = live.map(|state| self.settings.view_of(state));
        self.step(|view| Ok(namespaces::merge_duplicates(view)))?;
        self.step(|view| namespaces::create_missing(&config.namespaces, view, live))?;
        if !config.namespaces.is_empty() {
            self.pass(namespaces::NamespacePass::new(config, self.view(), live)?)?;
        }
        if !config.services.is_empty() {
            self.pass(services::ServicePass::new(&config.services))?;
        }
        if !config.storage.is_empty() {
            let may_change =
                |object: &Identity| OF_CLASSES.iter().any(|id| config.allows(*id, object));
            self.pass(storage::StoragePass::new(&config.storage, live, &may_change))?;
        }
        if !config.env.is_empty() {
            // A lifted Secret takes on its workload's protection, so that must be there.
            self.pass(protect::ProtectPass::early(&config.protect))?;
            self.pass(env::EnvPass::new(&config.env, self.view(), live))?;
        }
        if !config.protect.is_empty() {
            self.pass(protect::ProtectPass::new(&config.protect, live))?;
        }
        Ok(())
    }

    fn add_checksums(&mut self, live: Option<&LiveState>) -> Result<()> {
        let Settings { config, checksum_key, .. } = self.settings;
        if (config.env.is_empty() && config.restart.is_empty()) || !self.applies_rules() {
            return Ok(());
        }
        let live = live.map(|state| self.settings.view_of(state));
        self.step(|view| {
            let (mut watches, findings) = restart::watches(&config.restart, view)?;
            watches.extend(env::watches(&config.env, view)?);
            Ok(Outcome { findings, ..checksum::add(watches, checksum_key.as_ref(), live) })
        })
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
                || matches!(self.settings.purpose, Purpose::Check | Purpose::Gate)
                || self.is_empty()
        };
        findings.retain(|finding| finding.id != Id::UnmatchedRule || !excuses_unmatched());
        for finding in
            findings.iter_mut().filter(|it| it.id == Id::UnappliedRule && excuses_unmatched())
        {
            finding.severity = Severity::Warning;
        }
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

                (object, Effect::Added(value))
            }
            Edit::Drop(object) => {
                self.objects.drop(object);
                (object, Effect::Dropped)
            }
        };
        self.changed_by.push((object, id));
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
