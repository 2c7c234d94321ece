//! Tries the final objects on the API server, and puts its replies into the change set.

use anyhow::Result;

use super::{Purpose, Run};
use crate::changeset::{Action, ChangeSet, Known, Rejection, Reply};
use crate::config::AskServer;
use crate::guards::server_rejects;
use crate::manifest::Object;
use crate::sources::LiveSource;

/// Every cluster has it.
const STAND_IN: &str = "default";

pub fn ask(source: &mut LiveSource, changes: &mut ChangeSet, run: &Run) -> Result<()> {
    let (settings, config) = (run.settings, &run.settings.config);
    let is_wanted = match settings.ask_server {
        AskServer::Auto => matches!(source, LiveSource::Cluster(_)),
        AskServer::Always => true,
        AskServer::Never => false,
    };
    if !is_wanted || settings.purpose == Purpose::Snapshot {
        return Ok(());
    }
    let namespace = config.namespace.as_deref();
    let (mut replies, mut asked) = (Vec::<(&Object, Known<Reply>)>::new(), Vec::new());
    for object in run.objects.iter().filter(|it| !config.allows(server_rejects::ID, &it.identity)) {
        match changes.dry_run(object, namespace) {
            Ok(dry_run) => asked.extend(dry_run.map(|dry_run| (object, dry_run))),
            Err(unknown) => replies.push((object, Err(unknown))),
        }
    }
    let (objects, dry_runs): (Vec<_>, Vec<_>) = asked.into_iter().unzip();
    let mut again = Vec::new();
    for ((object, reply), dry_run) in
        objects.into_iter().zip(source.dry_run(&dry_runs)?).zip(dry_runs)
    {
        let is_recreated = matches!(changes.of(object).action, Ok(Action::Recreate));
        let reply = match reply {
            // A name is checked last, so all else has passed.
            Ok(Reply::Rejected(why)) if is_recreated && why.reason == "AlreadyExists" => {
                Ok(Reply::Unchanged)
            }
            other => other,
        };
        if rejection(&reply).and_then(Rejection::missing_namespace).is_some() {
            again.push((replies.len(), dry_run.elsewhere(STAND_IN)));
        }
        replies.push((object, reply));
    }
    let (places, dry_runs): (Vec<_>, Vec<_>) = again.into_iter().unzip();
    for (place, reply) in places.into_iter().zip(source.dry_run(&dry_runs)?) {
        if rejection(&reply).is_some_and(Rejection::is_invalid) {
            replies[place].1 = reply;
        }
    }
    replies.into_iter().for_each(|(object, reply)| changes.hear(object.id, reply));
    Ok(())
}

fn rejection(reply: &Known<Reply>) -> Option<&Rejection> {
    if let Ok(Reply::Rejected(rejection)) = reply { Some(rejection) } else { None }
}
