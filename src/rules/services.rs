//! The `services` rule.

use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::{Value, json};

use super::View;
use super::key_changes::{KeyChanges, KeyEdit};
use super::pass::RulePass;
use crate::catalog::{KeyKind, MadeService, Maps, made_services, stray_service_maps};
use crate::config::{MatchTracker, Rule, ServiceRule, covering};
use crate::findings::{Edit, Finding, Id, Outcome};
use crate::manifest::{Field, Kind, Object, patch};

pub struct ServicePass<'a> {
    rules: &'a [ServiceRule],
    matches: MatchTracker,
    outcome: Outcome,
}

impl RulePass for ServicePass<'_> {
    fn visit(&mut self, object: &Object, view: View) -> Result<Outcome> {
        if object.is(Kind::SERVICE) {
            self.in_stream(object)?;
        }
        for service in made_services(object, view.catalog) {
            self.made_by_operator(object, &service)?;
        }
        for (kind, field) in stray_service_maps(object, view.catalog) {
            self.warn_of_unreached(object, kind, &field)?;
        }
        Ok(std::mem::take(&mut self.outcome))
    }

    fn finish(self) -> Outcome {
        let unmatched = |rule: &ServiceRule| {
            self.matches.unmatched(rule, "Service", rule.name.as_ref().map(ToString::to_string))
        };
        self.rules.iter().filter_map(unmatched).collect()
    }
}

impl<'a> ServicePass<'a> {
    pub fn new(rules: &'a [ServiceRule]) -> Self {
        Self { rules, matches: MatchTracker::default(), outcome: Outcome::default() }
    }

    fn in_stream(&mut self, service: &Object) -> Result<()> {
        let name = &service.identity.name;
        self.matches.saw(name);
        let mut changes = KeyChanges::default();
        for rule in covering(self.rules.iter().filter(|rule| rule.is_for(name)), service)? {
            self.matches.matched(rule);
            changes.add(rule.origin, rule.keys());
        }
        for KeyEdit { origin, operations, summary } in changes.edits(&Maps::of(service)) {
            self.outcome.add(Id::ServiceKeys, origin, summary, Edit::patch(service, operations));
        }
        Ok(())
    }

    /// The Service's name is not known, so the resource's own name takes its place.
    fn warn_of_unreached(&mut self, resource: &Object, kind: KeyKind, map: &Field) -> Result<()> {
        let service = resource.identity.neighbour(Kind::SERVICE, &resource.identity.name);
        let labels = &resource.value()["metadata"]["labels"];
        for rule in self.rules.iter().filter(|rule| rule.is_for(&service.name)) {
            let lacks_a_key = match kind {
                KeyKind::Label => rule.labels.keys().any(|key| !map.has(key)),
                KeyKind::Annotation => rule.annotations.keys().any(|key| !map.has(key)),
            };
            let faces = [(&service, labels), (&resource.identity, labels)];
            if lacks_a_key && rule.scope().covers_any(&faces)? {
                let message = format!(
                    "this field looks like the {kind}s of a Service, but unclobber does not know \
                     this operator, and has not changed the field"
                );
                let finding = Finding::warning(Id::UnreachedService, message)
                    .advise("add a row for this kind under `operators` in the config")
                    .advise("or add this resource to the rule's `exclude`");
                self.outcome.findings.push(finding.at(resource, map).by(rule.origin));
            }
        }
        Ok(())
    }

    fn made_by_operator(&mut self, resource: &Object, service: &MadeService) -> Result<()> {
        let Some(name) = service.names.first() else { return Ok(()) };
        self.matches.saw(name);
        let mut changes = KeyChanges::default();
        for rule in self.rules {
            let (asked, others): (Vec<_>, Vec<_>) =
                service.names.iter().partition(|name| rule.is_for(name));
            if asked.is_empty()
                || !covers(rule, resource, service).with_context(|| rule.origin.in_full())?
            {
                continue;
            }
            if has_field_for(rule, &service.maps) {
                self.matches.matched(rule);
            }
            if !others.is_empty() {
                let (origin, others) = (rule.origin, others.iter().take(5).join(", "));
                let message = format!(
                    "{origin} also changes {others}, because the operator has one field for all of them"
                );
                self.outcome
                    .findings
                    .push(Finding::note(Id::SharedField, message).on(resource).by(origin));
            }
            changes.add(rule.origin, rule.keys());
        }
        for (kind, origin) in changes.unplaceable(&service.maps) {
            let message = format!("its operator has no field for a {kind} on Service {name}");
            self.outcome
                .findings
                .push(Finding::warning(Id::NoSuchField, message).on(resource).by(origin));
        }
        let mut edits = changes.edits(&service.maps);
        if let Some(edit) = edits.last()
            && service.row.never_updated
        {
            let message = format!(
                "its operator never updates Service {name}, so the keys reach only a new one"
            );
            let finding = Finding::warning(Id::ServiceNotUpdated, message)
                .advise("set them on the Service itself, or `exclude` it from the rule");
            self.outcome.findings.push(finding.on(resource).by(edit.origin));
        }
        if let Some(list) = &service.missing_from
            && let Some(origin) = edits.last().map(|edit| edit.origin)
        {
            let summary = edits.iter().map(|edit| &edit.summary).join(", ");
            let mut item = json!({ "name": name });
            patch::apply(&mut item, edits.into_iter().flat_map(|edit| edit.operations).collect())?;
            edits = vec![KeyEdit { origin, operations: vec![patch::push(list, item)], summary }];
        }
        for KeyEdit { origin, operations, summary } in edits {
            let reason = format!("{summary} for Service {name}, which its operator makes");
            self.outcome.add(Id::ServiceKeys, origin, reason, Edit::patch(resource, operations));
        }
        Ok(())
    }
}

/// A selector may name the Service or the custom resource behind it.
fn covers(rule: &ServiceRule, resource: &Object, service: &MadeService) -> Result<bool> {
    let labels = service.maps.get(KeyKind::Label).map_or(&Value::Null, |labels| labels.value);
    let services: Vec<_> =
        service.names.iter().map(|name| resource.identity.neighbour(Kind::SERVICE, name)).collect();
    let mut faces: Vec<_> = services.iter().map(|identity| (identity, labels)).collect();
    faces.push((&resource.identity, &resource.value()["metadata"]["labels"]));
    rule.scope().covers_any(&faces)
}

fn has_field_for(rule: &ServiceRule, maps: &Maps) -> bool {
    !rule.remove.is_empty()
        || (!rule.labels.is_empty() && maps.get(KeyKind::Label).is_some())
        || (!rule.annotations.is_empty() && maps.get(KeyKind::Annotation).is_some())
}
