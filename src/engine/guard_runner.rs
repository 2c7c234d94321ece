//! Builds the change set, runs guards on it, and fetches what else they ask for.

use std::collections::HashSet;
use std::mem::discriminant;

use anyhow::{Result, anyhow};
use indexmap::IndexMap;
use itertools::Itertools;
use jiff::Timestamp;

use super::{Purpose, Run, ask_server, hazards};
use crate::catalog::is_cluster_scoped;
use crate::changeset::{Cause, ChangeSet, Diff, LiveState, Query, Revision, Unknown, tracking};
use crate::config::{Allow, AskServer};
use crate::guards::{
    Blocked, GUARDS, Guard, GuardContext, Hazard, Judge, Judgement, Read, Stage, kept_value,
    pruned_state, regenerated_value,
};
use crate::manifest::{Finding, Id, Identity, Object, Severity};
use crate::sources::snapshot::Snapshot;
use crate::sources::{LiveSource, Location, Unreadable};
use crate::suggest;

const MAX_LISTED: usize = 5;
/// The newest revision in which a guard began to read more.
const LATEST_READS: Revision = 2;

pub struct GuardRunner {
    source: Option<LiveSource>,
    changes: ChangeSet,
    gaps: Vec<Gap>,
}

/// Something that a guard needed to know, and could not.
struct Gap {
    guard: Id,
    object: Option<Identity>,
    cause: Box<Cause>,
    /// The snapshot or the role may be older than the need, or the object is refused anyway.
    is_excused: bool,
}

impl GuardRunner {
    pub fn start(run: &mut Run) -> Result<Self> {
        let (settings, objects) = (run.settings, &run.objects);
        let mut applier = settings.applier.clone();
        let (mut source, mut state) = (None, LiveState::default());
        if let Some(location) = &settings.live {
            // Whether a custom kind has a namespace, only the source can tell.
            let lacks_one = |it: &&Identity| {
                it.namespace.is_none() && !it.kind().is_custom() && !is_cluster_scoped(it.kind())
            };
            if let Some(identity) = objects.iter().map(|object| &object.identity).find(lacks_one) {
                return Err(Cause::NoNamespace(identity.clone()).into());
            }
            let source = source.insert(LiveSource::open(location, &mut run.findings)?);
            if let (Location::File(_), Some(limit)) = (location, settings.max_age) {
                source.check_age(limit)?;
            }
            state.is_snapshot = matches!(source, LiveSource::Snapshot(_));
            state.is_cluster = matches!(source, LiveSource::Cluster(_));
            let release =
                ChangeSet::release_query(&settings.applier, settings.config.namespace.as_deref());
            source.fetch(release.into_iter().collect(), &mut state)?;
            source.fetch(ChangeSet::queries(objects, &state), &mut state)?;
            // The plugin will be the one to use such a snapshot.
            if settings.purpose == Purpose::Snapshot
                && applier.app.is_none()
                && applier.verb().is_none()
            {
                applier.app = state.named().into_iter().find_map(tracking::app_of).map(Into::into);
            }
            if let Some(app) = &applier.app {
                let namespace = settings.config.namespace.as_deref();
                run.findings.extend(source.fetch_pruned(app, objects, namespace, &mut state)?);
            }
        }
        let changes = ChangeSet::new(objects, applier, state);
        let runner = Self { source, changes, gaps: Vec::new() };
        let is_open = run.second_render.is_none()
            && !settings.config.allows_everywhere(regenerated_value::ID);
        if is_open && settings.chart.is_some() {
            let context = runner.context(run, &regenerated_value::GUARD);
            let changing = regenerated_value::objects_that_may_change(&context)
                .map(|object| object.id)
                .collect_vec();
            if !changing.is_empty() {
                let with_hidden_hooks = changing.iter().any(|id| run.hidden_hooks.contains(id));
                run.ask_for_second_render(with_hidden_hooks)?;
            }
        }
        Ok(runner)
    }

    pub fn run(&mut self, run: &mut Run, stage: Stage) -> Result<()> {
        if let (Some(source), Stage::Output) = (&mut self.source, stage) {
            ask_server::ask(source, &mut self.changes, run)?;
        }
        let can_run = self.source.is_some() || stage == Stage::Input;
        for guard in GUARDS.iter().filter(|guard| can_run && guard.stage == stage) {
            if !run.settings.config.allows_everywhere(guard.id) {
                let found = self.judge(run, guard)?;
                let outcome = hazards::outcome(guard.id, found, run);
                run.step(|_| Ok(outcome))?;
            }
        }
        Ok(())
    }

    /// Fails if a guard lacked what it cannot do without, and notes the rest.
    pub fn finish(&self, run: &mut Run) -> Result<()> {
        let (excused, others): (Vec<_>, Vec<_>) = self.gaps.iter().partition(|gap| gap.is_excused);
        if let Some(Gap { cause, guard, object, .. }) = others.first() {
            let guards = others.iter().filter(|gap| gap.cause == *cause).map(|gap| gap.guard);
            let allows = guards.unique().map(|guard| format!("--allow {guard}")).join(" ");
            let skip =
                format!("or do without this read, and the protection it gives, with {allows}");
            let allow =
                object.as_ref().map_or(guard.to_string(), |it| Allow::value_for(*guard, it));
            return Err(Unreadable(match **cause {
                Cause::NoNamespace(_) => return Err(anyhow!("{cause}")),
                Cause::Forbidden(_) => format!("{cause}; grant it, {skip}"),
                Cause::DryRunForbidden | Cause::NoAnswer(_) | Cause::Aggregated => {
                    format!("{}: {cause}; --ask-server auto does without it", object.iter().join(""))
                }
                Cause::Withheld(..) => format!("{cause}, which {guard} needs; read from the cluster with --context, or pass --allow {allow}"),
                _ => format!("{cause}; take it again with this input, config and flags, {skip}"),
            })
            .into());
        }
        let mut by_guard: IndexMap<_, Vec<_>> = IndexMap::new();
        excused.iter().for_each(|gap| {
            by_guard.entry((gap.guard, discriminant(&*gap.cause))).or_default().push(*gap)
        });
        run.findings.extend(by_guard.values().map(|gaps| not_checked(gaps)));
        Ok(())
    }

    /// All that has been read, and the lists that the same objects may need later.
    pub fn snapshot(&mut self, run: &Run, taken_at: Option<Timestamp>) -> Result<String> {
        let mut lists = Vec::new();
        for (guard, read) in
            GUARDS.iter().flat_map(|it| it.reads.iter().map(move |read| (it, read)))
        {
            let (Read::List(kind, _, picks), context) = (read, self.context(run, guard)) else {
                continue;
            };
            let picked = run.objects.iter().filter(|it| {
                it.identity.namespace.is_some()
                    && !context.allows(&it.identity)
                    && picks(&context, it)
            });
            lists.extend(picked.map(|object| Query::beside(&object.identity, *kind, "*")));
        }
        self.fetch(lists)?;
        let needed = |query: &Query, object: &Object| {
            let of = |guard: &'static Guard| {
                let fields = guard.reads.iter().filter_map(|read| read.fields_of(query)).flatten();
                fields.flat_map(|fields| fields.find(&self.context(run, guard), object))
            };
            GUARDS.iter().flat_map(of).map(|field| field.pointer).collect()
        };
        let revision = GUARDS.iter().map(|guard| guard.since).fold(LATEST_READS, Revision::max);
        let pinned = |object: &Object| {
            let fields = kept_value::kept_fields(&self.context(run, &kept_value::GUARD), object);
            fields.into_iter().map(|field| field.pointer).collect()
        };
        Snapshot::text(self.changes.redacted(&run.objects, &needed, &pinned), revision, taken_at)
    }

    pub fn diff(&mut self, run: &Run) -> Result<Diff> {
        let lost = loop {
            match pruned_state::losses(&self.context(run, &pruned_state::OF_DELETIONS))
                .map_err(|it| *it.cause)
            {
                Err(Cause::NotFetched(query)) if self.fetch(vec![query.clone()])? => {}
                lost => break lost?,
            }
        };
        Ok(self.changes.diff(&run.objects, &run.settings.catalog, &lost))
    }

    /// Runs `guard` until it has been given all that it asks for.
    fn judge(&mut self, run: &Run, guard: &Guard) -> Result<Vec<Hazard>> {
        let revision = self.source.as_ref().map_or(1, LiveSource::revision);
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
            let (mut gaps, mut queries) = (Vec::new(), Vec::new());
            let errors = found.iter().filter_map(|hazard| match hazard {
                Hazard::Unfixable(harm) => Some(harm),
                _ => None,
            });
            let refused: HashSet<_> = (errors.chain(&run.findings))
                .filter(|finding| finding.severity == Severity::Error)
                .flat_map(|finding| &finding.object)
                .collect();
            for hazard in &found {
                let Hazard::Unknown(Unknown { cause, since }, object) = hazard else { continue };
                let is_excused = match &**cause {
                    Cause::NotFetched(query) => {
                        queries.push(query.clone());
                        continue;
                    }
                    Cause::NoManagedFields | Cause::ComesFirst(_) => true,
                    Cause::DryRunForbidden | Cause::NoAnswer(_) | Cause::Aggregated => {
                        run.settings.ask_server != AskServer::Always
                    }
                    Cause::Withheld(..) if object.iter().any(|it| refused.contains(it)) => true,
                    _ => {
                        let row = object.as_ref().and_then(|it| context.catalog.row(it.kind()));
                        let row = row
                            .and_then(|row| row.since)
                            .filter(|_| self.changes.state.is_snapshot);
                        guard.since.max(*since).max(row.unwrap_or(1)) > revision
                    }
                };
                let (guard, object, cause) = (guard.id, object.clone(), cause.clone());
                gaps.push(Gap { guard, object, cause, is_excused });
            }
            if !self.fetch(queries)? {
                self.gaps.extend(gaps);
                return Ok(found);
            }
        }
    }

    /// Whether any of `queries` was new.
    fn fetch(&mut self, queries: Vec<Query>) -> Result<bool> {
        let state = &mut self.changes.state;
        let missed = state.take_missed().into_iter().filter(|_| !queries.is_empty()).collect_vec();
        let new: Vec<_> =
            queries.into_iter().chain(missed).filter(|query| !state.has(query)).unique().collect();
        let Some(source) = self.source.as_mut().filter(|_| !new.is_empty()) else {
            return Ok(false);
        };
        source.fetch(new, state).map(|()| true)
    }

    fn context<'a>(&'a self, run: &'a Run, guard: &'a Guard) -> GuardContext<'a> {
        let (catalog, config) = (&run.settings.catalog, &run.settings.config);
        let (objects, changes, created) = (&run.objects, &self.changes, &run.created);
        let (hidden_hooks, second_render) = (&run.hidden_hooks, run.second_render.as_ref());
        GuardContext {
            guard,
            objects,
            changes,
            catalog,
            config,
            created,
            hidden_hooks,
            second_render,
            third_render: run.third_render.as_ref(),
        }
    }
}

fn hazards_of(judgement: Judgement, object: Option<&Object>) -> Result<Vec<Hazard>> {
    judgement.or_else(|blocked| match blocked {
        Blocked::Unknown(why) => {
            Ok(vec![Hazard::Unknown(why, object.map(|it| it.identity.clone()))])
        }
        Blocked::Failed(error) => Err(error),
    })
}

/// One note for gaps of one guard and one kind.
fn not_checked(gaps: &[&Gap]) -> Finding {
    let Gap { guard, cause, .. } = gaps[0];
    let objects: Vec<_> = gaps.iter().flat_map(|gap| &gap.object).unique().collect();
    let note = |which: &str| {
        Finding::note(Id::NotChecked, format!("{guard} could not check{which}: {cause}"))
    };
    match objects[..] {
        [] => note(" everything"),
        [only] => note(" it").about(only),
        _ => note(&format!(" {}", suggest::first_few(&objects, MAX_LISTED))),
    }
}
