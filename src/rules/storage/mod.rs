//! The `storage` rule.

mod existing;
mod unlisted;

use anyhow::Result;
use itertools::Itertools;
use json_patch::PatchOperation;

use super::View;
use super::pass::{RulePass, exists};
use crate::catalog::{Claim, Class, Lifetime, claims};
use crate::changeset::{DoWithout, LiveView, Query};
use crate::config::{MatchTracker, StorageRule, covering};
use crate::findings::{Edit, Finding, Id, Origin, Outcome, Severity};
use crate::manifest::{Identity, Kind, Object, patch};
use existing::Existing;

pub struct StoragePass<'a> {
    rules: &'a [StorageRule],
    live: Option<LiveView<'a>>,
    /// Whether the user means to give a new class to the claims of an object that exists.
    may_change: &'a dyn Fn(&Identity) -> bool,
    matches: MatchTracker,
}

/// What the rule reads beside the rendered objects.
pub fn queries(view: View, live: LiveView) -> Vec<Query> {
    let of_one = |object| {
        let definition =
            if live.has_a_cluster { unlisted::query(object, view.catalog) } else { None };
        existing::queries(object, view.catalog, live).into_iter().chain(definition)
    };
    view.objects.iter().flat_map(of_one).collect()
}

impl<'a> StoragePass<'a> {
    pub fn new(
        rules: &'a [StorageRule],
        live: Option<LiveView<'a>>,
        may_change: &'a dyn Fn(&Identity) -> bool,
    ) -> Self {
        Self { rules, live, may_change, matches: MatchTracker::default() }
    }

    /// A refusal for each volume whose class a rule would have set, if a row described it.
    fn unreached(&mut self, object: &Object, view: View) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for volume in unlisted::find(object, view.objects, view.catalog, self.live) {
            let would_set = |rule: &&StorageRule| {
                rule.claim.is_none()
                    && rule.class.is_some()
                    && !(volume.class.is_some() && rule.only_unset)
            };
            let Some(rule) = covering(self.rules.iter().filter(would_set), object)?.pop() else {
                continue;
            };
            self.matches.matched(rule);
            if volume.class == rule.class.as_deref() {
                continue;
            }
            // The volumes of an object that exists keep their class anyway.
            let severity = if exists(object, self.live) { Severity::Note } else { Severity::Error };
            let message = format!(
                "{}, but the operator table has no row for it, so the rule cannot set its class",
                volume.why
            );
            let finding = Finding::new(Id::UnreachedClass, severity, message);
            let finding =
                volume.advice(object.identity.kind()).into_iter().fold(finding, Finding::advise);
            findings.push(finding.at(object, &volume.field).by(rule.origin));
        }
        Ok(findings)
    }

    fn for_a_new_claim<'d>(
        &self,
        object: &Object,
        claim: &Claim,
        decision: ClassDecision<'d>,
        view: View,
    ) -> ClassDecision<'d> {
        // A chart may look up its own PVC, and render the volume's name. If the rule then left out
        // the class that it once set, the apply would fail.
        let may_be_looked_up =
            self.live.is_none() && object.is(Kind::PVC) && claim.class() == Class::Unset;
        match (decision, claim.spec.get("volumeName").str()) {
            (ClassDecision::Set { class, origin }, _) if is_provided_by(object, class, view) => {
                let why = "backs the storage that the new class provides";
                ClassDecision::Static { why, class: Some(class), origin }
            }
            (ClassDecision::Static { class: Some(class), origin, .. }, Some(volume))
                if may_be_looked_up =>
            {
                if is_made_by_a_provisioner(volume) {
                    ClassDecision::Set { class, origin }
                } else if view.objects.of_kind(Kind::VOLUME).any(|it| it.identity.name == volume) {
                    decision
                } else {
                    ClassDecision::Undecided(origin)
                }
            }
            _ => decision,
        }
    }

    fn existing(&self, object: &Object, claim: &Claim, view: View) -> Option<Existing> {
        if (self.may_change)(&object.identity) {
            return None;
        }
        let live = self.live?;
        let found = Existing::find(object, claim, view.catalog, live);
        found.if_known("the claim then counts as new, and the guards judge its change").flatten()
    }
}

impl RulePass for StoragePass<'_> {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome> {
        let claims = claims(object, view.catalog);
        for claim in &claims {
            self.matches.saw(format!("{} in {}", claim.name, object.identity));
        }
        let has_claim_for =
            |rule: &&StorageRule| claims.iter().any(|claim| rule.is_for_claim(&claim.name));
        let rules = covering(self.rules.iter().filter(has_claim_for), object)?;
        rules.iter().for_each(|&rule| self.matches.matched(rule));
        let decisions = match decide(&rules, &claims) {
            Ok(decisions) => decisions,
            Err(refusal) => return Ok(Outcome::from_iter([refusal.on(object)])),
        };
        let mut outcome = Outcome::default();
        let mut kept = Vec::new();
        for (claim, decision) in claims.iter().zip(decisions) {
            let (ClassDecision::Set { class, origin }
            | ClassDecision::Static { class: Some(class), origin, .. }) = decision
            else {
                record(&mut outcome, object, claim, decision);
                continue;
            };
            let Some(existing) = self.existing(object, claim, view) else {
                record(
                    &mut outcome,
                    object,
                    claim,
                    self.for_a_new_claim(object, claim, decision, view),
                );
                continue;
            };
            // A claim that asks for no class, or that names a volume without one, is bound on purpose.
            let is_set = matches!(decision, ClassDecision::Set { .. });
            let has_a_say = is_set || existing.class().name().is_some();
            if let Some(others) = existing.other_classes(class)
                && has_a_say
            {
                kept.push(Kept { claim, others, wanted: class, origin });
            }
            if !existing.fix.is_empty() && has_a_say {
                let reason =
                    format!("keeps the class of claim {}: {}", claim.name, existing.class());
                let edit = Edit::patch(object, defaults_for(claim).into_iter().chain(existing.fix));
                outcome.add(Id::StorageClass, origin, reason, edit);
            }
        }
        outcome.findings.extend(note_on(object, &kept));
        outcome.findings.extend(self.unreached(object, view)?);
        Ok(outcome)
    }

    fn finish(self) -> Outcome {
        let unmatched = |rule: &StorageRule| {
            self.matches.unmatched(rule, "claim", rule.claim.as_ref().map(ToString::to_string))
        };
        self.rules.iter().filter_map(unmatched).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ClassDecision<'a> {
    Leave,
    Set {
        class: &'a str,
        origin: Origin,
    },
    /// A rule would set the class, but the claim is bound on purpose.
    Static {
        why: &'static str,
        class: Option<&'a str>,
        origin: Origin,
    },
    /// It names a volume of which nothing is known.
    Undecided(Origin),
    NothingToInherit(Origin),
}

/// A claim that exists, and for which a rule wants another class.
struct Kept<'a> {
    claim: &'a Claim<'a>,
    others: String,
    wanted: &'a str,
    origin: Origin,
}

fn note_on(object: &Object, kept: &[Kept]) -> Option<Finding> {
    let Kept { claim, wanted, origin, .. } = kept.first()?;
    let classes = kept.iter().map(|it| &it.others).unique().join(" and ");
    let message = match claim.lifetime {
        Lifetime::Itself => {
            format!("it exists, so it keeps class {classes} and does not get {wanted}")
        }
        _ => format!("it exists, so its PVCs keep class {classes} and do not get {wanted}"),
    };
    Some(Finding::note(Id::KeptClass, message).at(object, &claim.class_field).by(*origin))
}

/// Kubernetes names such a volume after the UID of its PVC.
fn is_made_by_a_provisioner(volume: &str) -> bool {
    let lengths = volume.strip_prefix("pvc-").map(|uid| uid.split('-').map(str::len).collect_vec());
    lengths.is_some_and(|lengths| lengths == [8, 4, 4, 4, 12])
}

/// A storage system cannot start from volumes of its own.
fn is_provided_by(object: &Object, class: &str, view: View) -> bool {
    let row = view.catalog.row(object.identity.kind());
    let Some(provisioners) = row.and_then(|row| row.provisions.as_ref()) else { return false };
    let named = view.objects.of_kind(Kind::STORAGE_CLASS).filter(|it| it.identity.name == class);
    named.filter_map(|it| it.root().get("provisioner").str()).any(|it| provisioners.matches(it))
}

/// Runs the rules until they agree, since a later rule can give `inherit` something to spread,
/// and a second run must find nothing to do.
fn decide<'a>(
    rules: &[&'a StorageRule],
    claims: &[Claim<'a>],
) -> Result<Vec<ClassDecision<'a>>, Box<Finding>> {
    let mut classes: Vec<Class> = claims.iter().map(Claim::class).collect();
    let mut decisions = vec![ClassDecision::Leave; claims.len()];
    loop {
        let before = classes.clone();
        for rule in rules {
            let named: Vec<&str> =
                classes.iter().filter_map(|class| class.name()).unique().collect();
            for (index, claim) in
                claims.iter().enumerate().filter(|(_, claim)| rule.is_for_claim(&claim.name))
            {
                let class = rule.class.as_deref().or(named.first().copied());
                let current = classes[index].name();
                if current.is_some() && (rule.only_unset || rule.inherit) {
                    continue;
                }
                decisions[index] = match (claim.static_binding(), class) {
                    (Some(_), class) if current == class => ClassDecision::Leave,
                    (Some(why), class) => ClassDecision::Static { why, class, origin: rule.origin },
                    (None, _) if rule.inherit && named.len() > 1 => {
                        return Err(ambiguous(rule, claim, &named).into());
                    }
                    (None, None) => ClassDecision::NothingToInherit(rule.origin),
                    (None, Some(class)) => {
                        classes[index] = Class::Named(class);
                        ClassDecision::Set { class, origin: rule.origin }
                    }
                };
            }
        }
        if classes == before {
            return Ok(decisions);
        }
    }
}

fn ambiguous(rule: &StorageRule, claim: &Claim, named: &[&str]) -> Finding {
    let (origin, name, named) = (rule.origin, &claim.name, named.join(" and "));
    let message =
        format!("{origin} cannot choose a class for claim {name}: the others name {named}");
    Finding::error(Id::AmbiguousClass, message)
        .by(origin)
        .advise("use `class` with `onlyUnset: true` for this object")
}

/// What a block needs beside the class, if the rule is the one to create it.
fn defaults_for(claim: &Claim) -> Option<PatchOperation> {
    let defaults = claim.defaults?;
    (!claim.spec.is_set()).then(|| patch::set(&claim.spec, defaults.clone()))
}

fn record(outcome: &mut Outcome, object: &Object, claim: &Claim, decision: ClassDecision) {
    let name = &claim.name;
    let finding = match decision {
        ClassDecision::Leave => return,
        ClassDecision::Set { class, origin } => {
            let fields = claim.class_fields();

            let set = fields.iter().map(|field| patch::set(field, class));
            let set = Edit::patch(object, defaults_for(claim).into_iter().chain(set));
            let reason = format!("sets the class of claim {name} to {class}");
            return outcome.add(Id::StorageClass, origin, reason, set);
        }
                ClassDecision::Undecided(origin) => Finding::error(
            Id::StaticClaim,
            format!("claim {name} names its volume and no class, so unclobber cannot tell which class it needs"),
        )
        .by(origin)
        .advise("if the PVC exists, pass live state, or set its class in the chart's values")
        .advise("if it must keep the class of that volume, `exclude` it from the rule"),
        ClassDecision::Static { why, origin, .. } => Finding::warning(
            Id::StaticClaim,
            format!("claim {name} keeps its class, since it {why}"),
        )
        .by(origin)
        .advise("with the new class it would stay Pending; `exclude` it to silence this"),
        ClassDecision::NothingToInherit(origin) => Finding::note(
            Id::NoClassToInherit,
            format!("claim {name} stays unset: no claim beside it names a class"),
        )
        .by(origin),
    };
    outcome.findings.push(finding.at(object, &claim.class_field));
}
