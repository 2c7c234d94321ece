//! Builds the change set, runs guards on it, and fetches what else they ask for.

use anyhow::Result;
use itertools::Itertools;

use super::gaps::{self, Gap};
use super::live_reader::LiveReader;
use super::run::Run;
use super::{Edits, ask_server, hazards};
use crate::catalog::references;
use crate::changeset::{Applier, ChangeSet, Diff, DoWithout, Known, LiveState, Query, Unknown};
use crate::config::Allow;
use crate::findings::{Finding, Id};
use crate::guards::{Blocked, GUARDS, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage};
use crate::manifest::{Kind, Object};
use crate::sources::LiveSource;
use crate::support::wording::Setting;

pub struct GuardRunner {
    pub(super) source: Option<LiveSource>,
    pub(super) changes: ChangeSet,
    pub(super) gaps: Vec<Gap>,
}

impl GuardRunner {
    pub fn start(reader: Option<LiveReader>, run: &mut Run) -> Result<Self> {
        let mut runner = match reader {
            Some(mut reader) => {
                reader.read(&run.objects)?;
                run.check_emptiness(&reader.state)?;
                let applier = reader.applier(run);
                let notes = reader.read_pruned(&applier, run)?;
                run.findings.extend(notes);
                Self::over(reader, applier, run)
            }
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

    pub(super) fn over(
        LiveReader { source, state }: LiveReader,
        applier: Applier,
        run: &Run,
    ) -> Self {
        Self {
            source: Some(source),
            changes: ChangeSet::new(&run.objects, applier, state),
            gaps: Vec::new(),
        }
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
                let found = self.with_fetching(run, guard, *objects_that_need_it)?;
                reasons.extend(
                    found.if_known("the guard fails on it when it runs").unwrap_or_default(),
                );
            }
        }
        if reasons.is_empty() {
            return Ok(());
        }
        let with_hidden_hooks = reasons.iter().any(|id| run.hidden_hooks.contains(id));
        run.ask_for_second_render(with_hidden_hooks, &self.changes.state)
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
    pub fn finish(&mut self, run: &mut Run) -> Result<()> {
        self.judge_stand_ins(run)?;
        self.changes.state.values().for_each(|live| run.secrets.learn(live));
        hazards::settle_cures(&mut run.findings, &self.changes.state);
        let notes = gaps::notes(&self.gaps, run.settings, &run.findings)?;
        run.findings.extend(notes);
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

    /// Reads the Secrets that the input refers to, since their values can turn up in it.
    pub fn learn_secrets_in_use(&mut self, run: &mut Run) -> Result<()> {
        if self.changes.state.is_snapshot {
            return Ok(());
        }
        let Some(source) = self.source.as_mut() else {
            return Ok(());
        };
        let targets =
            run.objects.iter().flat_map(|object| references(object, &run.settings.catalog));
        let secrets =
            targets.map(|reference| reference.target).filter(|target| target.is(Kind::SECRET));
        let queries = secrets.map(|secret| Query::beside(&secret, Kind::SECRET, &secret.name));
        let queries = queries.filter(|query| !self.changes.state.has(query)).unique().collect();
        // Apart from the run's state, so that no snapshot lists them.
        let mut state = LiveState::default();
        source.fetch(queries, &mut state)?;
        state.values().for_each(|secret| run.secrets.learn(secret));
        Ok(())
    }

    pub fn diff(&mut self, run: &Run) -> Result<Diff> {
        let mut all = Vec::new();
        for (guard, losses) in GUARDS.iter().filter_map(|guard| Some((guard, guard.losses?))) {
            all.extend(self.with_fetching(run, guard, losses)??);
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
    pub(super) fn judge(&mut self, run: &Run, guard: &'static Guard) -> Result<Vec<Hazard>> {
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
                for hazard in &found {
                    if let Hazard::Unknown(Unknown { cause }, object) = hazard {
                        self.gaps.push(Gap { guard, object: object.clone(), cause: cause.clone() });
                    }
                }
                return Ok(found);
            }
        }
    }

    /// Whether any of `queries` was new. It also fetches all else that guards have missed.
    pub(super) fn fetch(&mut self, mut queries: Vec<Query>) -> Result<bool> {
        let state = &mut self.changes.state;
        let missed = state.take_missed();
        if !queries.is_empty() {
            queries.extend(missed);
        }
        let new = queries.into_iter().filter(|query| !state.has(query)).unique().collect_vec();
        if new.is_empty() {
            return Ok(false);
        }
        let Some(source) = self.source.as_mut() else {
            return Ok(false);
        };
        source.fetch(new, state).map(|()| true)
    }

    pub(super) fn context<'a>(&'a self, run: &'a Run, guard: &'a Guard) -> GuardContext<'a> {
        GuardContext {
            guard,
            all_guards: GUARDS,
            objects: &run.objects,
            changes: &self.changes,
            catalog: &run.settings.catalog,
            config: &run.settings.config,

            hidden_hooks: &run.hidden_hooks,
            second_render: run.second_render.as_ref(),
            third_render: run.third_render.as_ref(),
            chart: run.settings.chart.as_deref().map(|chart| chart as _),
            is_rendered_once: run.second_render.is_none()
                && run.settings.chart.is_none()
                && run.settings.edits != Edits::Impossible,
        }
    }
}

pub(super) fn reads() -> impl Iterator<Item = (&'static Guard, &'static Read)> {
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
