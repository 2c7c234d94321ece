//! The one-way flow of a run: read, rules, edit, verify.

use anyhow::{Context, Result, ensure};

use crate::cli::Settings;
use crate::manifest::Objects;
use crate::outcome::{Action, Change, Finding, Id, Outcome, Record, Severity};
use crate::rules::{View, env, helm_filename, namespaces, services, storage};
use crate::stream::{Source, Stream};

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
        let stream = Stream::load(sources, &mut objects, &mut findings)?;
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

    pub fn transform(&mut self) -> Result<()> {
        let Settings { config, checksum_key, .. } = self.settings;
        self.step(|view| Ok(namespaces::merge_duplicates(view)))?;
        self.step(|view| Ok(namespaces::create_missing(&config.namespaces, view)))?;
        self.step(|view| namespaces::fold_keys(&config.namespaces, view))?;
        self.step(|view| services::fold_keys(&config.services, view))?;
        self.step(|view| storage::set_classes(&config.storage, view))?;
        self.step(|view| env::lift(&config.env, view))?;
        self.step(|view| env::add_checksums(&config.env, checksum_key.as_ref(), view))?;
        self.step(|view| Ok(helm_filename::remove_copies(view)))
    }

    pub fn is_refused(&self) -> bool {
        let threshold = if self.settings.strict { Severity::Warning } else { Severity::Error };
        self.findings.iter().any(|finding| finding.severity >= threshold)
    }

    pub fn render(&mut self) -> Result<String> {
        self.stream.render(&self.objects, &mut self.findings)
    }

    fn step(&mut self, rule: impl FnOnce(View) -> Result<Outcome>) -> Result<()> {
        let Outcome { changes, findings } =
            rule(View { objects: &self.objects, operators: &self.settings.operators })?;
        let is_excused =
            |finding: &Finding| finding.id == Id::UnmatchedRule && self.settings.allow_unmatched;
        self.findings.extend(findings.into_iter().filter(|finding| !is_excused(finding)));
        changes.into_iter().try_for_each(|change| self.apply(change))
    }

    fn apply(&mut self, Change { id, origin, reason, action }: Change) -> Result<()> {
        let object = match action {
            Action::Patch(object, operations) => {
                let result = self.objects.patch(object, operations);
                if result
                    .with_context(|| format!("{origin}: {}", self.objects[object].identity))?
                    .is_empty()
                {
                    return Ok(());
                }
                object
            }
            Action::Insert { value, before } => self.objects.insert(value, before)?,
            Action::Drop(object) => {
                self.objects.drop(object);
                object
            }
        };
        self.records.push(Record { id, origin, reason, object });
        Ok(())
    }
}
