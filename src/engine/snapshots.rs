//! Takes a snapshot, and judges a render against the objects that may have been created since.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;

use super::guard_runner::{GuardRunner, reads};
use super::hazards;
use super::live_reader::LiveReader;
use super::run::Run;
use crate::catalog::{Storage, holds_data, mounts};
use crate::changeset::live::stand_in;
use crate::changeset::{ChangeSet, DoWithout, LiveState, Query, Role, Wanted};
use crate::findings::{Finding, Severity};
use crate::guards::{Fields, GUARDS, Hazard, Read};
use crate::manifest::{Identity, Kind, Object, PointerBuf};
use crate::sources::LiveSource;
use crate::sources::snapshot::{Answers, Contents};
use crate::support::wording::way_to_a_new_snapshot;

impl GuardRunner {
    /// All that has been read, and the lists that the same objects may need later.
    pub fn snapshot(&mut self, run: &Run, taken_at: Option<Timestamp>) -> Result<String> {
        let mut lists = Vec::new();
        for (guard, read) in reads() {
            let Read::List(kind, _, picks) = read else { continue };
            let context = self.context(run, guard);
            let picked = run.objects.iter().filter(|object| {
                object.identity.namespace.is_some()
                    && !context.allows(&object.identity)
                    && picks(&context, object)
            });
            lists.extend(picked.map(|object| Query::beside(&object.identity, *kind, "*")));
        }
        self.fetch(lists)?;
        let new_data = run.objects.iter().filter(|object| {
            self.changes.of(object).creates() && holds_data(object, &run.settings.catalog)
        });
        let new_data = new_data.collect_vec();
        let contents = Contents {
            taken_at,
            sought: self.redacted(&self.changes, run),
            to_create: new_data.iter().map(|object| Query::of(object).to_string()).collect(),
            as_rendered: self.redacted(&self.stand_ins(run, &new_data)?, run),
        };
        contents.into_text()
    }

    /// A cluster that holds only `new_data`, the PVCs that come of it, and the users of those.
    fn stand_ins(&self, run: &Run, new_data: &[&Object]) -> Result<ChangeSet> {
        let catalog = &run.settings.catalog;
        let new: BTreeSet<_> = new_data.iter().map(|object| &object.identity).collect();
        let uses_a_new_claim = |object: &&Object| {
            self.changes.of(object).role == Role::Ordinary
                && mounts(object, catalog).iter().any(|mount| match mount.storage {
                    Storage::Claim(name) => {
                        new.contains(&object.identity.neighbour(Kind::PVC, name))
                            || self.changes.of(object).creates()
                    }
                    _ => false,
                })
        };
        let mut state = LiveState::default();
        for object in new_data.iter().copied().chain(run.objects.iter().filter(uses_a_new_claim)) {
            state.learn(Query::of(object), Ok(vec![stand_in::applied(object)]))?;
        }
        let by_list =
            new_data.iter().into_group_map_by(|new| Query::beside(&new.identity, Kind::PVC, "*"));
        for (list, owners) in by_list {
            let mut pvcs =
                owners.iter().flat_map(|new| stand_in::bound_claims(new, catalog)).collect_vec();
            let real =
                self.changes.others(list.clone()).if_known("the snapshot then lacks that list");
            let Some(real) = real else { continue };
            pvcs.retain(|pvc| {
                real.iter().all(|live| pvc["metadata"]["name"] != live.identity().name)
            });
            state.learn(list, Ok(pvcs))?;
        }
        Ok(ChangeSet::new(&run.objects, self.changes.applier().clone(), state))
    }

    fn redacted(&self, changes: &ChangeSet, run: &Run) -> Answers {
        let wanted = |query: &Query, object: &Object| Wanted {
            all: self.fields_read(run, query, object, |_| true),
            copied: self.fields_read(run, query, object, |read| matches!(read, Fields::Copied(_))),
            folders: self
                .fields_read(run, query, object, |read| matches!(read, Fields::Folders(_))),
        };
        changes.redacted(run.view(), &wanted, &run.masker())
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
            for fields in read.fields_of(query).into_iter().flatten().filter(|read| counts(read)) {
                let found = fields.find(&self.context(run, guard), object);
                pointers.extend(found.into_iter().map(|field| field.pointer));
            }
        }
        pointers
    }

    /// A snapshot is taken before its input is applied. So its new objects may exist by now, with
    /// data, and the render must be safe for them too.
    pub fn judge_stand_ins(&mut self, run: &mut Run) -> Result<()> {
        let Some(source) = self.source.as_ref().and_then(LiveSource::after_the_apply) else {
            return Ok(());
        };
        let is_new = |object: &&Object| source.is_older_than(object);
        let new = run.objects.iter().filter(is_new).map(|object| object.identity.clone());
        let new: BTreeSet<Identity> = new.collect();
        let is_about_one = |object: &Option<Identity>| object.iter().any(|own| new.contains(own));
        let mut later = Self::over(LiveReader::of(source, run)?, run.settings.applier.clone(), run);
        let mut refusals: Vec<Finding> = Vec::new();
        for guard in GUARDS.iter().filter(|guard| guard.judges_stand_ins) {
            if run.settings.config.allows_everywhere(guard.id) {
                continue;
            }
            for harm in later.judge(run, guard)?.iter().filter_map(Hazard::harm) {
                let is_reported = |other: &Finding| {
                    (other.id, &other.object, other.severity)
                        == (harm.id, &harm.object, harm.severity)
                };
                if harm.severity == Severity::Error
                    && is_about_one(&harm.object)
                    && !run.findings.iter().any(is_reported)
                {
                    let advice = format!(
                        "the snapshot is older than this object, so unclobber assumes that it holds data; {}",
                        way_to_a_new_snapshot()
                    );
                    refusals.push(hazards::with_allow(harm.clone().advise(advice), guard));
                }
            }
        }
        run.findings.extend(refusals);
        self.gaps.extend(later.gaps.into_iter().filter(|gap| is_about_one(&gap.object)));
        Ok(())
    }
}
