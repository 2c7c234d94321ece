//! Tries the final objects and the deletions on the API server, and puts its replies into the
//! change set.

use anyhow::Result;
use itertools::izip;

use super::run::Run;
use crate::changeset::{Action, Cause, ChangeSet, Known, Rejection, Reply};
use crate::config::AskServer;
use crate::guards::GUARDS;
use crate::manifest::{Identity, Object};
use crate::sources::LiveSource;

/// An object whose namespace is still to be created is tried in this one. Every cluster has it.
const STAND_IN: &str = "default";

pub fn ask(source: &mut LiveSource, changes: &mut ChangeSet, run: &Run) -> Result<()> {
    let settings = run.settings;
    let is_wanted = match settings.ask_server {
        AskServer::Auto => matches!(source, LiveSource::Cluster(_)),
        AskServer::Always => true,
        AskServer::Never => false,
    };
    if !is_wanted || settings.is_for_a_snapshot {
        return Ok(());
    }
    let is_read = |identity: &Identity| {
        GUARDS
            .iter()
            .any(|guard| guard.reads_dry_runs() && !settings.config.allows(guard.id, identity))
    };
    let objects = run.objects.iter().filter(|object| is_read(&object.identity));
    try_changes(source, changes, objects, settings.config.namespace.as_deref())?;

    let mut deletions = changes.dry_runs_of_deletions();
    deletions.retain(|deletion| is_read(&deletion.identity));
    for (deletion, reply) in deletions.iter().zip(source.dry_run(&deletions)?) {
        changes.hear_of_deletion(&deletion.identity, reply);
    }
    Ok(())
}

/// Finds the objects that a forcing applier would delete and create again. Guards must know those first.
pub fn find_forced(source: &mut LiveSource, changes: &mut ChangeSet, run: &Run) -> Result<()> {
    let may_ask =
        matches!(source, LiveSource::Cluster(_)) && run.settings.ask_server != AskServer::Never;
    let forced = Vec::from_iter(
        run.objects.iter().filter(|object| may_ask && changes.of(object).may_recreate(object)),
    );
    if !forced.is_empty() {
        try_changes(
            source,
            changes,
            forced.iter().copied(),
            run.settings.config.namespace.as_deref(),
        )?;
        forced.iter().for_each(|object| changes.force_if_rejected(object.id));
    }
    Ok(())
}

fn try_changes<'a>(
    source: &mut LiveSource,
    changes: &mut ChangeSet,
    objects: impl Iterator<Item = &'a Object>,
    namespace: Option<&str>,
) -> Result<()> {
    let (mut sent, mut dry_runs) = (Vec::new(), Vec::new());
    for object in objects {
        match changes.dry_run(object, namespace) {
            Ok(Some(dry_run)) => {
                sent.push(object);
                dry_runs.push(dry_run);
            }
            Ok(None) => {}
            Err(unknown) => changes.hear(object.id, Err(unknown)),
        }
    }
    let replies = source.dry_run(&dry_runs)?;
    let (mut homeless, mut retries) = (Vec::new(), Vec::new());
    for (object, dry_run, mut reply) in izip!(sent, dry_runs, replies) {
        let is_recreated = matches!(changes.of(object).action, Ok(Action::Recreate))
            || changes.state.neighbours.deleted.contains(&object.identity);
        // The server checks the name last, so all else has passed.
        if is_recreated && rejection(&reply).is_some_and(|why| why.reason == "AlreadyExists") {
            reply = Ok(Reply::Unchanged);
        }
        if rejection(&reply).and_then(Rejection::missing_namespace).is_some() {
            homeless.push(object);
            retries.push(dry_run.elsewhere(STAND_IN));
        }
        if let Ok(answer) = &reply
            && let Some(earlier) = changes.state.neighbours.settling(object, answer)
        {
            reply = Err(Cause::ComesFirst(earlier.clone()).into());
        }
        changes.hear(object.id, reply);
    }
    for (object, reply) in homeless.into_iter().zip(source.dry_run(&retries)?) {
        if rejection(&reply).is_some_and(Rejection::is_invalid) {
            changes.hear(object.id, reply);
        }
    }
    Ok(())
}

fn rejection(reply: &Known<Reply>) -> Option<&Rejection> {
    if let Ok(Reply::Rejected(rejection)) = reply { Some(rejection) } else { None }
}
