//! The objects of a run, and the changes and findings so far.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};

use super::settings::{Edits, Settings};
use crate::catalog::{View, no_objects};
use crate::changeset::{DoWithout, LiveState};
use crate::findings::{Change, Edit, Effect, Finding, Id, Outcome, Position, Record, Severity};
use crate::guards::Offline;
use crate::manifest::{Identity, Kind, ObjectId, Objects};
use crate::masking::{Masker, SecretValues};
use crate::rules::interest;
use crate::sources::Location;
use crate::stream::{Parse, Source, Stream};
use crate::support::wording::Setting;

pub struct Run<'a> {
    pub(super) settings: &'a Settings,
    stream: Stream<'a>,
    pub objects: Objects,
    pub records: Vec<Record>,
    pub(super) findings: Vec<Finding>,
    /// Each object that was changed, with the kind of change.
    pub(super) changed_by: Vec<(ObjectId, Id)>,

    /// The hooks that Helm 3 keeps from its post-renderer. They are judged, and never printed.
    pub(super) hidden_hooks: Vec<ObjectId>,
    pub(super) second_render: Option<Objects>,
    /// The hidden hooks, rendered once more.
    pub(super) third_render: Option<Objects>,
    /// The patches that keep the live values of ignored fields.
    pub(super) ignored: Vec<(Identity, Vec<json_patch::PatchOperation>)>,
    /// Those that are not in `objects`: from the cluster, and from the input before the rules.
    pub(super) secrets: SecretValues,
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

    pub(super) fn check_emptiness(&self, live: &LiveState) -> Result<()> {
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

    pub(super) fn load(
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

    pub(super) fn offline(&self) -> Offline<'_> {
        Offline {
            config: &self.settings.config,
            catalog: &self.settings.catalog,
            objects: &self.objects,
            second_render: self.second_render.as_ref(),
            output: self.settings.output,
        }
    }

    pub fn view(&self) -> View<'_> {
        View { objects: &self.objects, catalog: &self.settings.catalog }
    }

    pub(super) fn step(&mut self, rule: impl FnOnce(View) -> Result<Outcome>) -> Result<()> {
        let Outcome { changes, mut findings } = rule(self.view())?;
        let excuses_unmatched = || {
            self.settings.allow_unmatched || self.settings.edits != Edits::Made || self.is_empty()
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
        if self.settings.keeps_records {
            self.records.push(Record { id, origin, reason, object, effect });
        }
        Ok(())
    }
}
