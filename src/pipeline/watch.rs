//! Runs guards, and fetches what they ask for.

use std::collections::HashSet;

use anyhow::Result;

use super::Run;
use crate::apply::Applier;
use crate::cli::Purpose;
use crate::guards::{self, Allow, Allowed, Guard, Hazard, Judge, Scene};
use crate::live::{self, Halt, Needs, Query, Source, State, Unreadable};
use crate::manifest::{Kind, ObjectId};
use crate::outcome::{Id, Origin, Outcome, Severity};
use crate::places::{Lifetime, claims};

pub struct Watch<'a> {
    source: Source,
    pub state: State,
    applier: &'a Applier,
    created: HashSet<ObjectId>,
}

impl<'a> Watch<'a> {
    /// Opens live state, if the run has any, and reads all that the guards are seen to need.
    pub fn start(run: &mut Run<'a>) -> Result<Option<Self>> {
        let (Some(location), Some(applier)) = (&run.settings.live, &run.settings.applier) else {
            return Ok(None);
        };
        // Whether a custom kind has a namespace, only the source can tell.
        let lacks_namespace = |kind: Kind| !kind.is_cluster_scoped() && !kind.is_custom();
        if let Some(object) = run
            .objects
            .iter()
            .find(|o| o.identity.namespace.is_none() && lacks_namespace(o.identity.kind()))
        {
            return Err(live::unknown_namespace(&object.identity));
        }
        let source = Source::open(location, &mut run.findings)?;
        let created = run
            .records
            .iter()
            .filter(|record| record.id == Id::CreatedNamespace)
            .map(|record| record.object)
            .collect();
        let mut watch = Self { state: source.state(), source, applier, created };
        // Only the cluster gains from being asked for much at once.
        if let Source::Cluster(_) = watch.source {
            watch.judge(
                run,
                &Vec::from_iter(guards::BEFORE_CHECKSUMS.iter().chain(&guards::AFTER_CHECKSUMS)),
                Pass::FirstNeeds,
            )?;
        }
        Ok(Some(watch))
    }

    pub fn run(&mut self, run: &mut Run, guards: &[Guard]) -> Result<()> {
        for guard in guards {
            let hazards = self.judge(run, &[guard], Pass::Whole)?;
            let purpose = run.settings.purpose;
            run.step(|_| Ok(outcome(guard.id, hazards, purpose)))?;
        }
        Ok(())
    }

    /// For a snapshot: also what the same objects will need once their values have changed.
    pub fn read_ahead(&mut self, run: &Run) -> Result<()> {
        let mut needs = Needs::new();
        for object in run.objects.iter().filter(|object| object.identity.namespace.is_some()) {
            let claims = claims(object, &run.settings.operators);
            let is_scalable = object.identity.kind().pod_template().is_some()
                || object.root().at("spec.replicas").is_set();
            let wanted = [
                (Id::UnknownClass, Query::storage_classes(), !claims.is_empty()),
                (
                    Id::LeftoverClaim,
                    Query::claims_beside(object),
                    claims.iter().any(|claim| claim.lifetime == Lifetime::Template),
                ),
                (Id::AutoscaledReplicas, Query::autoscalers_beside(object), is_scalable),
            ];
            for (id, query, _) in wanted.into_iter().filter(|(id, _, is_wanted)| {
                *is_wanted && !run.settings.config.allow.on(*id, &object.identity)
            }) {
                needs.entry(query).or_default().insert(id.to_string());
            }
        }
        needs.retain(|query, _| self.state.require([query.clone()]).is_err());
        self.source.fetch(&needs, &mut self.state)
    }

    /// Runs `guards` until none lacks anything.
    fn judge(&mut self, run: &Run, guards: &[&Guard], pass: Pass) -> Result<Vec<Hazard>> {
        let config = &run.settings.config;
        loop {
            let scene = Scene::new(run.view(), &self.state, self.applier, config, &self.created);
            let (mut hazards, mut needs) = (Vec::new(), Needs::new());
            for guard in guards.iter().filter(|guard| !config.allow.everywhere(guard.id)) {
                let judgements = match guard.judge {
                    Judge::Whole(judge) => vec![(None, judge(&scene))],
                    Judge::EachObject(judge) => {
                        let watched = run
                            .objects
                            .iter()
                            .filter(|object| !config.allow.on(guard.id, &object.identity));
                        watched
                            .map(|object| (Some(&object.identity), judge(&scene, object)))
                            .collect()
                    }
                };
                for (subject, judgement) in judgements {
                    match judgement {
                        Ok(found) => hazards.extend(found),
                        Err(Halt::Needs(queries)) => {
                            for query in queries {
                                needs.entry(query).or_default().insert(guard.id.to_string());
                            }
                        }
                        // An object that is refused already needs no further judging.
                        Err(Halt::Withheld(_))
                            if subject.is_some_and(|subject| run.refuses(subject)) => {}
                        Err(Halt::Withheld(what)) => {
                            let allow = subject.map_or_else(
                                || guard.id.to_string(),
                                |subject| Allow::value_for(guard.id, subject),
                            );
                            let ways_out = format!(
                                "read from the cluster with --context, or pass --allow {allow}"
                            );
                            return Err(Unreadable(format!(
                                "the snapshot withholds {what}, which {} needs; {ways_out}",
                                guard.id
                            ))
                            .into());
                        }
                        Err(Halt::Failed(error)) => return Err(error),
                    }
                }
            }
            if !needs.is_empty() {
                self.source.fetch(&needs, &mut self.state)?;
            }
            if needs.is_empty() || pass == Pass::FirstNeeds {
                return Ok(hazards);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// What guards ask for next can depend on mends that are not made yet.
    FirstNeeds,
    Whole,
}

fn outcome(id: Id, hazards: Vec<Hazard>, purpose: Purpose) -> Outcome {
    let mut outcome = Outcome::default();
    for hazard in hazards {
        match hazard {
            Hazard::Unmendable(mut finding) => {
                if let Some(object) = finding.object.as_ref().filter(|_| finding.id == id) {
                    let verb = if finding.severity == Severity::Error {
                        "to go ahead all the same"
                    } else {
                        "to silence this"
                    };
                    finding.advice.push(format!(
                        "{verb}: --allow {}",
                        guards::quoted(&Allow::value_for(id, object))
                    ));
                }
                outcome.findings.push(finding);
            }
            Hazard::Mendable { mut harm, mend, how, severity } => {
                if purpose == Purpose::Check {
                    harm.advice.insert(0, format!("given live state, the filter {how}"));
                } else {
                    harm.message = format!("{}; unclobber {how}", harm.message);
                    harm.severity = severity;
                }
                outcome.findings.push(harm);
                outcome.changes.push(mend.because(id, Origin::Guard, how));
            }
            Hazard::Upkeep { action, why } => {
                outcome.changes.push(action.because(id, Origin::Guard, why))
            }
        }
    }
    outcome
}
