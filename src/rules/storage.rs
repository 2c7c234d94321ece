//! The `storage` rule.

use anyhow::Result;
use itertools::Itertools;

use super::{RulePass, View, exists};
use crate::catalog::{Claim, Class, claims, stray_class_fields};
use crate::changeset::LiveState;
use crate::config::{MatchTracker, StorageRule, covering};
use crate::manifest::{Edit, Finding, Id, Kind, Object, Origin, Outcome, Severity, patch};

pub struct StoragePass<'a> {
    rules: &'a [StorageRule],
    live: Option<&'a LiveState>,
    matches: MatchTracker,
}

impl<'a> StoragePass<'a> {
    pub fn new(rules: &'a [StorageRule], live: Option<&'a LiveState>) -> Self {
        Self { rules, live, matches: MatchTracker::default() }
    }

    /// A refusal for each field that a rule would have set, if it were known to be a class.
    fn unreached(&self, object: &Object, view: View) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        for field in stray_class_fields(object, view.catalog) {
            let would_set = |rule: &&StorageRule| {
                rule.claim.is_none() && !(field.has_content() && (rule.only_unset || rule.inherit))
            };
            let rule = covering(self.rules.iter().filter(would_set), object)?.pop();
            let Some(rule) =
                rule.filter(|it| it.class.as_deref().is_some_and(|it| field.value != it))
            else {
                continue;
            };
            let message = format!(
                "{} looks like a storage class, but the operator table does not list it, so it stays as it is",
                field.key()
            );
            // The volumes of an object that exists keep their class anyway.
            let severity =
                if exists(object, self.live) { Severity::Warning } else { Severity::Error };
            let finding = Finding::new(Id::UnreachedClass, severity, message)
                .advise("`unclobber operators --crds PATH` suggests a row from its CRD")
                .advise("if it is no storage class, list it under a row's `notClaims`");
            findings.push(finding.at(object, &field).by(rule.origin));
        }
        Ok(findings)
    }
}

impl RulePass for StoragePass<'_> {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome> {
        let claims = claims(object, view.catalog);
        for claim in &claims {
            self.matches.saw(format!("{} in {}", claim.name, object.identity));
        }
        let has_claim_for = |rule: &&StorageRule| claims.iter().any(|claim| is_for(rule, claim));
        let rules = covering(self.rules.iter().filter(has_claim_for), object)?;
        rules.iter().for_each(|&rule| self.matches.matched(rule));
        let decisions = match decide(&rules, &claims) {
            Ok(decisions) => decisions,
            Err(refusal) => return Ok(Outcome::from_iter([refusal.on(object)])),
        };
        let mut outcome = Outcome::default();
        for (claim, mut decision) in claims.iter().zip(decisions) {
            if let Decision::Set { class, origin } = decision
                && is_provided_by(object, class, view)
            {
                decision =
                    Decision::Static("backs the storage that the new class provides", origin);
            }
            record(&mut outcome, object, claim, decision);
        }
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
enum Decision<'a> {
    Leave,
    Set {
        class: &'a str,
        origin: Origin,
    },
    /// A rule would set the class, but the claim is bound on purpose.
    Static(&'static str, Origin),
    NothingToInherit(Origin),
}

/// A storage system cannot start from volumes of its own.
fn is_provided_by(object: &Object, class: &str, view: View) -> bool {
    let row = view.catalog.row(object.identity.kind());
    let Some(provisioners) = row.and_then(|row| row.provisions.as_ref()) else { return false };
    let named = view.objects.of_kind(Kind::STORAGE_CLASS).filter(|it| it.identity.name == class);
    named.filter_map(|it| it.root().get("provisioner").str()).any(|it| provisioners.matches(it))
}

fn is_for(rule: &StorageRule, claim: &Claim) -> bool {
    rule.claim.as_ref().is_none_or(|glob| glob.matches(&claim.name))
}

/// Runs the rules until they agree, since a later rule can give `inherit` something to spread,
/// and a second run must find nothing to do.
fn decide<'a>(
    rules: &[&'a StorageRule],
    claims: &[Claim<'a>],
) -> Result<Vec<Decision<'a>>, Box<Finding>> {
    let mut classes: Vec<Class> = claims.iter().map(Claim::class).collect();
    let mut decisions = vec![Decision::Leave; claims.len()];
    loop {
        let before = classes.clone();
        for rule in rules {
            let named: Vec<&str> =
                classes.iter().filter_map(|class| class.name()).unique().collect();
            for (index, claim) in claims.iter().enumerate().filter(|(_, claim)| is_for(rule, claim))
            {
                let class = rule.class.as_deref().or(named.first().copied());
                let current = classes[index].name();
                if current.is_some() && (rule.only_unset || rule.inherit) {
                    continue;
                }
                decisions[index] = match (claim.static_binding(), class) {
                    (Some(_), class) if current == class => Decision::Leave,
                    (Some(why), _) => Decision::Static(why, rule.origin),
                    (None, _) if rule.inherit && named.len() > 1 => {
                        return Err(ambiguous(rule, claim, &named).into());
                    }
                    (None, None) => Decision::NothingToInherit(rule.origin),
                    (None, Some(class)) => {
                        classes[index] = Class::Named(class);
                        Decision::Set { class, origin: rule.origin }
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

fn record(outcome: &mut Outcome, object: &Object, claim: &Claim, decision: Decision) {
    let name = &claim.name;
    let finding = match decision {
        Decision::Leave => return,
        Decision::Set { class, origin } => {
            let fields = claim.class_fields();
            let defaults = claim.defaults.filter(|_| !claim.spec.is_set());
            let defaults = defaults.map(|defaults| patch::set(&claim.spec, defaults.clone()));
            let set = fields.iter().map(|field| patch::set(field, class));
            let set = Edit::patch(object, defaults.into_iter().chain(set));
            let reason = format!("sets the class of claim {name} to {class}");
            return outcome.add(Id::StorageClass, origin, reason, set);
        }
        Decision::Static(why, origin) => Finding::warning(
            Id::StaticClaim,
            format!("claim {name} keeps its class, since it {why}"),
        )
        .by(origin)
        .advise("with the new class it would stay Pending; `exclude` it to silence this"),
        Decision::NothingToInherit(origin) => Finding::note(
            Id::NoClassToInherit,
            format!("claim {name} stays unset: no claim beside it names a class"),
        )
        .by(origin),
    };
    outcome.findings.push(finding.at(object, &claim.class_field));
}
