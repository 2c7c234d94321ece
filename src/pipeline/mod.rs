//! The one-way flow of a run: read, rules, fetch, guards, edit, verify.

mod watch;

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};

use crate::cli::{Purpose, Settings};
use crate::guards::{self, Allowed, stream_faults};
use crate::live::snapshot::{Pruner, Snapshot};
use crate::manifest::{Identity, Kind, Objects};
use crate::outcome::{Action, Change, Effect, Finding, Id, Outcome, Record, Severity};
use crate::rules::{
    Sweep, View, env, helm_filename, interest, namespaces, patches, services, storage,
};
use crate::stream::{Access, Parse, Source, Stream};
use watch::Watch;

/// A sweep has about one in this many objects unpacked at a time.
const BATCHES: usize = 32;

pub struct Run<'a> {
    settings: &'a Settings,
    stream: Stream<'a>,
    pub objects: Objects,
    pub records: Vec<Record>,
    pub findings: Vec<Finding>,
}

impl<'a> Run<'a> {
    pub fn read(sources: &'a [Source], settings: &'a Settings) -> Result<Self> {
        let mut objects = Objects::new(settings.config.namespace.as_deref());
        let mut findings = Vec::new();
        let concerns = |kind: Kind, text: &str| {
            interest::could_concern(&settings.config, &settings.operators, kind, text)
        };
        let parse = if settings.parse_all { Parse::All } else { Parse::Concerning(&concerns) };
        // Rules take objects in turn, but a guard weighs them all.
        let access = if settings.live.is_some() { Access::AllAtOnce } else { Access::InTurn };
        let stream = Stream::load(sources, parse, access, &mut objects, &mut findings)?;
        let run = Self { settings, stream, objects, records: Vec::new(), findings };
        ensure!(
            settings.allow_empty || !run.is_empty(),
            "the input has no objects, and empty output would delete a release; check the command \
             before this one, or pass --allow-empty"
        );
        Ok(run)
    }

    pub fn is_empty(&self) -> bool {
        self.stream.is_empty(&self.objects)
    }

    /// Applies the rules, and mends what the guards can.
    pub fn transform(&mut self) -> Result<()> {
        self.transform_watched().map(drop)
    }

    /// Judges the input as it is. Mends are made only so that each harm is reported once.
    pub fn check(&mut self) -> Result<()> {
        for finding in &mut self.findings {
            if matches!(finding.id, Id::HelmPreamble | Id::ExpandedAlias | Id::MixedJson) {
                finding.severity = Severity::Error;
            }
        }
        self.find_stream_faults();
        if let Some(mut watch) = Watch::start(self)? {
            watch.run(self, &guards::BEFORE_CHECKSUMS)?;
            watch.run(self, &guards::AFTER_CHECKSUMS)?;
        }
        Ok(())
    }

    /// What the filter would read for this input.
    pub fn snapshot(&mut self) -> Result<String> {
        let Settings { config, operators, applier, .. } = self.settings;
        let mut watch = self.transform_watched()?.context("a snapshot needs live state")?;
        watch.read_ahead(self)?;
        let server_side = applier
            .as_ref()
            .filter(|applier| applier.method == Some(crate::apply::Method::ServerSide));
        let field_manager = server_side.map(|applier| applier.field_manager.as_str());
        Snapshot::text(&watch.state, &Pruner { operators, keep: &config.keep, field_manager })
    }

    pub fn is_refused(&self) -> bool {
        let threshold = if self.settings.strict { Severity::Warning } else { Severity::Error };
        self.findings.iter().any(|finding| finding.severity >= threshold)
    }

    pub fn render(&mut self) -> Result<Vec<Cow<'a, str>>> {
        self.stream.render(&self.objects, &mut self.findings)
    }

    fn transform_watched(&mut self) -> Result<Option<Watch<'a>>> {
        let Settings { config, checksum_key, purpose, .. } = self.settings;
        // With --allow-empty no rule can match, but the guards must see what Helm would delete.
        if !self.is_empty() {
            for rule in &config.patches {
                self.sweep(patches::Patch::new(rule))?;
            }
            self.step(|view| Ok(namespaces::merge_duplicates(view)))?;
            self.step(|view| Ok(namespaces::create_missing(&config.namespaces, view)))?;
            if !config.namespaces.is_empty() {
                self.sweep(namespaces::Section::new(&config.namespaces, self.view())?)?;
            }
            if !config.services.is_empty() {
                self.sweep(services::Section::new(&config.services))?;
            }
            if !config.storage.is_empty() {
                self.sweep(storage::Section::new(&config.storage))?;
            }
            if !config.env.is_empty() {
                self.sweep(env::Section::new(&config.env, self.view()))?;
            }
        }
        let mut watch = Watch::start(self)?;
        match &mut watch {
            Some(watch) => watch.run(self, &guards::BEFORE_CHECKSUMS)?,
            None => self.findings.extend(guards::keep_without_live_state(
                config,
                &self.objects,
                *purpose == Purpose::Preview,
            )?),
        }
        if !config.env.is_empty() {
            self.sweep(env::Checksums::new(&config.env, checksum_key.as_ref(), self.view()))?;
        }
        self.sweep(helm_filename::RemoveCopies)?;
        if let Some(watch) = &mut watch {
            self.find_stream_faults();
            watch.run(self, &guards::AFTER_CHECKSUMS)?;
        }
        Ok(watch)
    }

    fn find_stream_faults(&mut self) {
        let allow = &self.settings.config.allow;
        let mut faults = stream_faults::find(self.view(), self.settings.applier.as_ref());
        faults.retain(|fault| {
            !fault.object.as_ref().is_some_and(|object| allow.on(fault.id, object))
        });
        self.findings.extend(faults);
    }

    fn refuses(&self, object: &Identity) -> bool {
        self.findings.iter().any(|finding| {
            finding.severity == Severity::Error && finding.object.as_ref() == Some(object)
        })
    }

    fn view(&self) -> View<'_> {
        View { objects: &self.objects, operators: &self.settings.operators }
    }

    fn sweep(&mut self, mut rule: impl Sweep) -> Result<()> {
        let ids: Vec<_> = self.objects.iter().map(|object| object.id).collect();
        for batch in ids.chunks(ids.len() / BATCHES + 1) {
            for &id in batch {
                self.step(|view| rule.visit(&view.objects[id], view))?;
            }
            self.objects.tidy();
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

    fn apply(&mut self, Change { id, origin, reason, action }: Change) -> Result<()> {
        let (object, effect) = match action {
            Action::Patch(object, operations) => {
                let result = self.objects.patch(object, operations);
                let done = result
                    .with_context(|| format!("{origin}: {}", self.objects[object].identity))?;
                if done.is_empty() {
                    return Ok(());
                }
                (object, Effect::Patched(done))
            }
            Action::Insert { value, before } => {
                (self.objects.insert(value.clone(), before)?, Effect::Added(value))
            }
            Action::Drop(object) => {
                self.objects.drop(object);
                (object, Effect::Dropped)
            }
        };
        // Records take as much memory as the objects, so they are kept only where they are read.
        if self.settings.verbose
            || self.settings.purpose == Purpose::Preview
            || id == Id::CreatedNamespace
        {
            self.records.push(Record { id, origin, reason, object, effect });
        }
        Ok(())
    }
}
