//! What the apply will do to the cluster, object by object, and what follows from that.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::mem::take;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::Value;

use crate::catalog::{Catalog, references, rolling_fields};
use crate::changeset::live::unknown::DoWithout;
use crate::changeset::transitions::change_set::ChangeSet;
use crate::changeset::{Action, FieldDiff, Method, Reply, Role, Transition, Update};
use crate::manifest::{Identity, Kind, Object, ObjectId, Objects, PointerBuf};
use crate::masking::Masker;

const REPORTED: &str = "the guards have failed on it, unless the user has switched them off";

#[derive(Default)]
pub struct Diff {
    pub objects: Vec<ObjectDiff>,
    /// In the order in which they will run.
    pub hooks: Vec<Identity>,
    pub unchanged: usize,
}

/// An object that holds data and is deleted.
pub struct Loss {
    pub lost: Identity,
    /// The object whose change takes it away. That may be the same object.
    pub by: Identity,
}

pub struct ObjectDiff {
    pub identity: Identity,
    /// The same object in the input, if it is there.
    pub id: Option<ObjectId>,
    pub action: Action,
    /// Why it is deleted, if it is.
    pub cause: Option<String>,
    pub deletes_data: bool,
    /// A new object has one, at the root.
    pub fields: Vec<FieldDiff>,
    /// Those of `fields` that replace its pods.
    pub rolling: Vec<usize>,
    /// The workloads that read it, and whose pods go on with the old content.
    pub stale_readers: Vec<Identity>,
}

impl ObjectDiff {
    fn new(identity: &Identity, action: Action) -> Self {
        Self {
            identity: identity.clone(),
            id: None,
            action,
            cause: None,
            deletes_data: false,
            fields: Vec::new(),
            rolling: Vec::new(),
            stale_readers: Vec::new(),
        }
    }

    /// `None` if a snapshot withholds that.
    pub fn restarts_pods(&self) -> Option<bool> {
        let is_certain = self.rolling.iter().any(|&index| self.fields[index].before.is_some());
        (is_certain || self.rolling.is_empty()).then_some(is_certain)
    }

    pub fn is_certain(&self) -> bool {
        self.action != Action::Update || self.fields.iter().any(|field| field.before.is_some())
    }
}

impl ChangeSet {
    pub fn diff(
        &self,
        objects: &Objects,
        catalog: &Catalog,
        lost: &[Loss],
        masker: &Masker,
    ) -> Diff {
        let rendered = objects.in_order().filter(|object| self.of(object).role != Role::Idle);
        let rendered = rendered.sorted_by_key(|object| &self.of(object).turn).collect_vec();
        let mut changed = rendered
            .iter()
            .filter_map(|object| object_diff(self.of(object), object, catalog, masker))
            .collect_vec();
        let hooks = rendered.iter().filter(|object| matches!(self.of(object).role, Role::Hook(_)));
        let touched =
            changed.iter().filter_map(|diff| diff.id).chain(hooks.clone().map(|hook| hook.id));
        let unchanged = rendered.len() - touched.unique().count();
        let hooks = hooks.map(|hook| hook.identity.clone()).collect_vec();
        name_stale_readers(&mut changed, &rendered, catalog);

        let with_data: HashSet<_> = lost.iter().flat_map(|loss| [&loss.lost, &loss.by]).collect();
        let is_the_same_hook_again = |transition: &Transition| {
            let identity = &transition.identity;
            let is_made_again = matches!(transition.role, Role::Hook(hook) if !hook.deletes_after);
            is_made_again
                && !with_data.contains(identity)
                && changed.iter().all(|diff| diff.identity != *identity)
        };
        let mut gone = IndexMap::new();
        for deletion in self.deletions().if_known(REPORTED).unwrap_or_default() {
            let identity = &deletion.transition.identity;
            if is_the_same_hook_again(deletion.transition) {
                continue;
            }
            let action =
                if deletion.cause.creates_again() { Action::Recreate } else { Action::Delete };
            let (id, cause) = (self.rendered(identity), Some(deletion.cause.to_string()));
            gone.insert(identity, ObjectDiff { id, cause, ..ObjectDiff::new(identity, action) });
        }
        for Loss { lost: identity, by } in lost {
            let cause = Some(format!("the change to {by} deletes it"));
            gone.entry(identity)
                .or_insert(ObjectDiff { cause, ..ObjectDiff::new(identity, Action::Delete) });
        }
        changed.retain_mut(|diff| {
            let Some(deletion) = gone.get_mut(&diff.identity) else { return true };
            if deletion.action == Action::Recreate {
                (deletion.fields, deletion.rolling) =
                    (take(&mut diff.fields), take(&mut diff.rolling));
            }
            false
        });
        changed.extend(gone.into_values());
        changed.iter_mut().for_each(|diff| diff.deletes_data = with_data.contains(&diff.identity));
        Diff { objects: changed, hooks, unchanged }
    }
}

fn object_diff(
    transition: &Transition,
    object: &Object,
    catalog: &Catalog,
    masker: &Masker,
) -> Option<ObjectDiff> {
    let whole = |before, after| {
        vec![FieldDiff {
            path: PointerBuf::root(),
            label: String::new(),
            before,
            after,
            editor: None,
            is_reordered: false,
        }]
    };
    let action = transition.action.clone().if_known(REPORTED).unwrap_or(Action::Update);
    let is_hook = matches!(transition.role, Role::Hook(_));
    let fields = match (action, transition.update(object)) {
        _ if matches!(transition.role, Role::Hook(hook) if hook.deletes_after) => return None,
        (Action::Create, _) if is_hook && is_new_at_every_run(object) => return None,
        (Action::Recreate, _)
            if is_hook && let Some(fields) = changes_of_a_hook(transition, object, masker) =>
        {
            fields
        }
        (Action::Create | Action::Recreate, _) => {
            whole(Some(Value::Null), masker.object(object.value()))
        }
        _ if matches!(transition.reply, Some(Ok(Reply::Unchanged))) => return None,
        (_, Ok(update)) => update?.field_diffs(masker),
        (_, Err(_)) => whole(None, Value::Null),
    };
    let sources =
        if action == Action::Create { Vec::new() } else { rolling_fields(object, catalog) };
    let rolls = |field: &FieldDiff| {
        sources
            .iter()
            .any(|source| field.path.starts_with(source) || source.starts_with(&field.path))
    };
    let (id, rolling) = (Some(object.id), fields.iter().positions(rolls).collect());
    (!fields.is_empty()).then(|| ObjectDiff {
        id,
        fields,
        rolling,
        ..ObjectDiff::new(&object.identity, action)
    })
}

/// Such a hook leaves no object under its name, so there is no earlier version to compare with.
fn is_new_at_every_run(hook: &Object) -> bool {
    let has_generated_name = hook.identity.name.is_empty();
    has_generated_name || hook.root().at("spec.ttlSecondsAfterFinished").is_set()
}

/// How a hook that is made again differs from its last version. `None` if live state does not show that.
fn changes_of_a_hook(
    transition: &Transition,
    hook: &Object,
    masker: &Masker,
) -> Option<Vec<FieldDiff>> {
    let outcome = OnceCell::new();
    let replacement = Update {
        method: Method::Replace,
        outcome: &outcome,
        ..transition.laid_over_live(hook).if_known("the whole hook is then shown")??
    };
    let is_from_the_server = |field: &FieldDiff| {
        let is_a_jobs_own = hook.is(Kind::JOB)
            && (field.path.as_str().starts_with("/spec/selector")
                || field.path.as_str().contains("/labels"));
        field.after.is_null() && (is_a_jobs_own || field.editor.is_some())
    };
    let mut fields = replacement.field_diffs(masker);
    fields.retain(|field| !is_from_the_server(field));
    fields.iter().all(|field| field.before.is_some()).then_some(fields)
}

fn name_stale_readers(changed: &mut [ObjectDiff], rendered: &[&Object], catalog: &Catalog) {
    let gets_new_pods =
        |diff: &&ObjectDiff| diff.action != Action::Update || diff.restarts_pods() != Some(false);
    let renewed: HashSet<_> =
        changed.iter().filter(gets_new_pods).map(|diff| &diff.identity).collect();
    let running = rendered.iter().filter(|workload| {
        !renewed.contains(&workload.identity) && !rolling_fields(workload, catalog).is_empty()
    });
    let reads = |workload: &&Object| {
        references(workload, catalog)
            .into_iter()
            .map(|reference| (reference.target, workload.identity.clone()))
            .collect_vec()
    };
    let mut readers: HashMap<_, Vec<_>> = running.flat_map(reads).unique().into_group_map();
    for diff in changed.iter_mut().filter(|diff| diff.action == Action::Update && diff.is_certain())
    {
        let is_content = |field: &FieldDiff| !field.path.as_str().starts_with("/metadata");
        if matches!(diff.identity.kind(), Kind::SECRET | Kind::CONFIG_MAP)
            && diff.fields.iter().any(is_content)
        {
            diff.stale_readers = readers.remove(&diff.identity).unwrap_or_default();
        }
    }
}
