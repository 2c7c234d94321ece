//! Builds the change set, runs guards on it, and fetches what else they ask for.

use std::collections::HashSet;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;

use super::gaps::{self, Gap};
use super::{Purpose, Run, ask_server, hazards};
use crate::catalog::{holds_data, is_cluster_scoped};
use crate::changeset::{
    Cause, ChangeSet, Diff, Known, LiveState, Query, Revision, Unknown, tracking,
};
use crate::config::{Allow, AskServer};
use crate::guards::{
    Blocked, Fields, GUARDS, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage,
};
use crate::manifest::{Finding, Id, Identity, Object, PointerBuf, Severity};
use crate::sources::snapshot::Snapshot;
use crate::sources::{LiveSource, Location};
use crate::wording::Setting;

/// The newest revision in which a guard began to read more.
const LATEST_READS: Revision = 3;

pub struct GuardRunner {
    source: Option<LiveSource>,
    changes: ChangeSet,
    gaps: Vec<Gap>,
}

impl GuardRunner {
    pub fn start(run: &mut Run) -> Result<Self> {
        let mut runner = match &run.settings.live {
            Some(location) => Self::reading(location, run)?,
            None => {
                let changes = ChangeSet::new(
                    &run.objects,
                    run.settings.applier.clone(),
                    LiveState::default(),
                );
                Self { source: None, changes, gaps: Vec::new() }
            }
        };
        runner.fetch(runner.changes.schema_queries(&run.objects))?;
        runner.changes.learn_schemas(&run.objects);
        runner.keep_ignored_fields(run)?;
        if let Some(source) = &mut runner.source {
            ask_server::find_forced(source, &mut runner.changes, run)?;
        }
        runner.render_again_if_needed(run)?;
        Ok(runner)
    }

    /// Reads the live version of each object that the apply touches.
    fn reading(location: &Location, run: &mut Run) -> Result<Self> {
        let (settings, objects) = (run.settings, &run.objects);
        let namespace = settings.config.namespace.as_deref();
        // Only the source can tell whether a custom kind has a namespace.
        let lacks_namespace = |identity: &&Identity| {
            let kind = identity.kind();
            identity.namespace.is_none() && !kind.is_custom() && !is_cluster_scoped(kind)
        };
        if let Some(identity) = objects.iter().map(|object| &object.identity).find(lacks_namespace)
        {
            return Err(Cause::NoNamespace(identity.clone()).into());
        }
        let mut source = LiveSource::open(location, &mut run.findings)?;
        if let (Location::File(_), Some(limit)) = (location, settings.max_age) {
            source.check_age(limit)?;
        }
        let mut state = LiveState::default();
        state.is_snapshot = matches!(source, LiveSource::Snapshot(_));
        state.is_cluster = matches!(source, LiveSource::Cluster(_));
        let mut applier = settings.applier.clone();
        source.fetch(Vec::from_iter(ChangeSet::release_query(&applier, namespace)), &mut state)?;
        source.fetch(ChangeSet::queries(objects, &state), &mut state)?;
        if let Some(release) = applier.release().filter(|_| !state.has_release()) {
            run.findings.extend(source.missing_record(release));
        }
        // The plugin will be the one to use such a snapshot.
        if settings.purpose == Purpose::Snapshot
            && applier.app.is_none()
            && applier.verb().is_none()
        {
            applier.app = state.named().into_iter().find_map(tracking::app_of).map(Into::into);
        }
        if let Some(app) = &applier.app {
            run.findings.extend(source.fetch_pruned(app, objects, namespace, &mut state)?);
        }
        if let Some(pruning) = &applier.pruning {
            run.findings.extend(source.fetch_prunable(pruning, objects, namespace, &mut state)?);
        }
        Ok(Self {
            source: Some(source),
            changes: ChangeSet::new(objects, applier, state),
            gaps: Vec::new(),
        })
    }

    fn keep_ignored_fields(&mut self, run: &mut Run) -> Result<()> {
        let rules = &run.settings.ignored;
        let objects = run.objects.iter().filter(|_| !rules.is_empty());
        for (id, operations) in
            objects.map(|object| (object.id, self.changes.ignoring(object, rules))).collect_vec()
        {
            // A value that keeps its live text is not generated anew, so the second render keeps it too.
            run.ignored.push((run.objects[id].identity.clone(), operations.clone()));
            run.objects.patch(id, operations)?;
        }
        self.changes.refresh(&run.objects);
        Ok(())
    }

    fn render_again_if_needed(&mut self, run: &mut Run) -> Result<()> {
        if run.second_render.is_some() || run.settings.chart.is_none() {
            return Ok(());
        }
        let mut reasons = Vec::new();
        for (guard, read) in
            reads().filter(|(guard, _)| !run.settings.config.allows_everywhere(guard.id))
        {
            if let Read::SecondRender(objects_that_need_it) = read {
                // What stays unknown is the guard's own to report.
                reasons.extend(
                    self.with_fetching(run, guard, *objects_that_need_it)?.unwrap_or_default(),
                );
            }
        }
        if reasons.is_empty() {
            return Ok(());
        }
        let with_hidden_hooks = reasons.iter().any(|id| run.hidden_hooks.contains(id));
        run.ask_for_second_render(with_hidden_hooks)
    }

    pub fn run(&mut self, run: &mut Run, stage: Stage) -> Result<()> {
        self.changes.refresh(&run.objects);
        if let (Some(source), Stage::Output) = (&mut self.source, stage) {
            ask_server::ask(source, &mut self.changes, run)?;
        }
        let can_run = self.source.is_some() || stage == Stage::Input;
        for guard in GUARDS.iter().filter(|guard| can_run && guard.stage == stage) {
            if !run.settings.config.allows_everywhere(guard.id) {
                let found = self.judge(run, guard)?;
                let outcome = hazards::outcome(guard, found, run);
                run.step(|_| Ok(outcome))?;
                self.changes.refresh(&run.objects);
            }
        }
        Ok(())
    }

    /// Fails if a guard lacked what it cannot do without, and notes the rest.
    pub fn finish(&self, run: &mut Run) -> Result<()> {
        self.changes.state.values().for_each(|live| run.secrets.learn(live));
        run.findings.extend(gaps::notes(&self.gaps)?);
        let is_unused = |allow: &&Allow| {
            self.source.is_some()
                && allow.is_for_one_object()
                && !self.changes.identities().any(|identity| allow.covers(identity))
        };
        for allow in run.settings.allow_flags.iter().filter(is_unused) {
            let message =
                format!("{} names no object of this run", Setting::Allow(&allow.to_string()));
            let advice = "check its kind, namespace and name, or remove it";
            run.findings.push(Finding::warning(Id::UnusedAllow, message).advise(advice));
        }
        Ok(())
    }

    /// All that has been read, and the lists that the same objects may need later.
    pub fn snapshot(&mut self, run: &Run, taken_at: Option<Timestamp>) -> Result<String> {
        let mut lists = Vec::new();
        for (guard, read) in reads() {
            let (Read::List(kind, _, picks), context) = (read, self.context(run, guard)) else {
                continue;
            };
            let picked = run.objects.iter().filter(|object| {
                object.identity.namespace.is_some()
                    && !context.allows(&object.identity)
                    && picks(&context, object)
            });
            lists.extend(picked.map(|object| Query::beside(&object.identity, *kind, "*")));
        }
        self.fetch(lists)?;
        let needed =
            |query: &Query, object: &Object| self.fields_read(run, query, object, |_| true);
        let copied = |object: &Object| {
            self.fields_read(run, &Query::of(object), object, |fields| {
                matches!(fields, Fields::Copied(_))
            })
        };
        let is_new_data = |object: &&Object| {
            self.changes.of(object).creates() && holds_data(object, &run.settings.catalog)
        };
        let to_create = run
            .objects
            .iter()
            .filter(is_new_data)
            .map(|object| Query::of(object).to_string())
            .sorted()
            .collect();
        let revision = GUARDS.iter().map(|guard| guard.since).fold(LATEST_READS, Revision::max);
        Snapshot::text(
            self.changes.redacted(&run.objects, &needed, &copied, &run.masker()),
            to_create,
            revision,
            taken_at,
        )
    }

    /// The fields that guards read of `object`, when it is an answer to `query`.
    fn fields_read(
        &self,
        run: &Run,
        query: &Query,
        object: &Object,
        counts: fn(&Fields) -> bool,
    ) -> Vec<PointerBuf> {
        let mut pointers = Vec::new();
        for (guard, read) in reads() {
            for fields in
                read.fields_of(query).into_iter().flatten().filter(|fields| counts(fields))
            {
                let found = fields.find(&self.context(run, guard), object);
                pointers.extend(found.into_iter().map(|field| field.pointer));
            }
        }
        pointers
    }

    pub fn diff(&mut self, run: &Run) -> Result<Diff> {
        let mut all = Vec::new();
        for (guard, losses) in GUARDS.iter().filter_map(|guard| Some((guard, guard.losses?))) {
            all.extend(self.with_fetching(run, guard, losses)?.map_err(|unknown| *unknown.cause)?);
        }
        Ok(self.changes.diff(&run.objects, &run.settings.catalog, &all, &run.masker()))
    }

    /// Calls one of a guard's functions until it has been given all that it asks for.
    fn with_fetching<T>(
        &mut self,
        run: &Run,
        guard: &Guard,
        ask: fn(&GuardContext) -> Known<T>,
    ) -> Result<Known<T>> {
        loop {
            let answer = ask(&self.context(run, guard));
            let pending = answer.as_ref().err().and_then(Unknown::pending_query).cloned();
            if !self.fetch(Vec::from_iter(pending))? {
                return Ok(answer);
            }
        }
    }

    /// Runs `guard` until it has been given all that it asks for.
    fn judge(&mut self, run: &Run, guard: &Guard) -> Result<Vec<Hazard>> {
        loop {
            let context = self.context(run, guard);
            let found = match guard.judge {
                Judge::Whole(judge) => hazards_of(judge(&context), None)?,
                Judge::EachObject(judge) => (run.objects.iter())
                    .filter(|object| !context.allows(&object.identity))
                    .map(|object| hazards_of(judge(&context, object), Some(object)))
                    .flatten_ok()
                    .try_collect()?,
            };
            let queries = found.iter().filter_map(|hazard| match hazard {
                Hazard::Unknown(unknown, _) => unknown.pending_query().cloned(),
                _ => None,
            });
            if !self.fetch(queries.collect())? {
                self.note_gaps(run, guard, &found);
                return Ok(found);
            }
        }
    }

    fn note_gaps(&mut self, run: &Run, guard: &Guard, found: &[Hazard]) {
        let revision = self.source.as_ref().map_or(1, LiveSource::revision);
        let refusals = found.iter().filter_map(|hazard| match hazard {
            Hazard::Unfixable(harm) => Some(harm),
            _ => None,
        });
        let errors =
            refusals.chain(&run.findings).filter(|finding| finding.severity == Severity::Error);
        let refused: HashSet<_> = errors.flat_map(|finding| &finding.object).collect();
        for hazard in found {
            let Hazard::Unknown(Unknown { cause, since }, object) = hazard else { continue };
            let is_excused = match **cause {
                Cause::NoManagedFields | Cause::ComesFirst(_) => true,
                Cause::DryRunForbidden | Cause::NoAnswer(_) | Cause::Aggregated => {
                    run.settings.ask_server != AskServer::Always
                }
                Cause::Withheld(..) if object.iter().any(|object| refused.contains(object)) => true,
                _ => {
                    let row =
                        object.as_ref().and_then(|object| run.settings.catalog.row(object.kind()));
                    let row_since =
                        row.and_then(|row| row.since).filter(|_| self.changes.state.is_snapshot);
                    guard.since.max(*since).max(row_since.unwrap_or(1)) > revision
                }
            };
            self.gaps.push(Gap {
                guard: guard.id,
                object: object.clone(),
                cause: cause.clone(),
                is_excused,
            });
        }
    }

    /// Whether any of `queries` was new. It also fetches all else that guards have missed.
    fn fetch(&mut self, mut queries: Vec<Query>) -> Result<bool> {
        let state = &mut self.changes.state;
        let missed = state.take_missed();
        if !queries.is_empty() {
            queries.extend(missed);
        }
        let new = queries.into_iter().filter(|query| !state.has(query)).unique().collect_vec();
        let Some(source) = self.source.as_mut().filter(|_| !new.is_empty()) else {
            return Ok(false);
        };
        source.fetch(new, state).map(|()| true)
    }

    fn context<'a>(&'a self, run: &'a Run, guard: &'a Guard) -> GuardContext<'a> {
        GuardContext {
            guard,
            objects: &run.objects,
            changes: &self.changes,
            catalog: &run.settings.catalog,
            config: &run.settings.config,
            created: &run.created,
            hidden_hooks: &run.hidden_hooks,
            second_render: run.second_render.as_ref(),
            third_render: run.third_render.as_ref(),
        }
    }
}

fn reads() -> impl Iterator<Item = (&'static Guard, &'static Read)> {
    GUARDS.iter().flat_map(|guard| guard.reads().into_iter().map(move |read| (guard, read)))
}

fn hazards_of(judgement: Judgement, object: Option<&Object>) -> Result<Vec<Hazard>> {
    judgement.or_else(|blocked| match blocked {
        Blocked::Unknown(why) => {
            Ok(vec![Hazard::Unknown(why, object.map(|object| object.identity.clone()))])
        }
        Blocked::Failed(error) => Err(error),
    })
}
