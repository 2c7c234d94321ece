//! Harm that the stream alone shows, with no live state.

use itertools::Itertools;

use crate::apply::{Applier, Method};
use crate::manifest::{Field, Object};
use crate::outcome::{Finding, Id, Severity};
use crate::places::{KeyKind, pods};
use crate::rules::View;

pub const IDS: [Id; 2] = [Id::DuplicateObject, Id::InvalidObject];

pub fn find(view: View, applier: Option<&Applier>) -> Vec<Finding> {
    let method = applier.and_then(|applier| applier.method);
    let mut findings = duplicates(
        view,
        applier.is_some_and(Applier::is_helm) && method == Some(Method::ClientSide),
    );
    for object in view.objects.iter() {
        let maps = KeyKind::BOTH.map(|kind| kind.of(&object.root()));
        findings.extend(
            maps.iter().flat_map(Field::children).filter_map(|field| not_text(object, &field)),
        );
        if !object.identity.kind().is_custom() {
            for container in pods(object, view.operators).iter().flat_map(|pod| &pod.containers) {
                findings.extend(env_faults(object, &container.env, method));
            }
        }
    }
    findings
}

fn duplicates(view: View, is_helm_3: bool) -> Vec<Finding> {
    let named =
        view.objects.iter().filter(|object| !object.identity.name.is_empty() && !object.is_hook());
    let groups = named
        .into_group_map_by(|object| &object.identity)
        .into_values()
        .filter(|copies| copies.len() > 1);
    let finding = |copies: Vec<&Object>| {
        let (severity, effect) = match copies.iter().map(|copy| copy.value()).all_equal() {
            _ if is_helm_3 => (Severity::Error, "Helm would fail at the second"),
            true => (Severity::Warning, "they are the same, but Helm 3 would fail at the second"),
            false => (Severity::Error, "the last would wipe what the others set"),
        };
        let message = format!("{} documents describe this object, and {effect}", copies.len());
        Finding::new(Id::DuplicateObject, severity, message)
            .on(copies[0])
            .advise("join them into one; the filter does so for Namespaces")
    };
    groups.sorted_by_key(|copies| copies[0].id).map(finding).collect()
}

fn not_text(object: &Object, field: &Field) -> Option<Finding> {
    (field.is_set() && field.str().is_none()).then(|| {
        Finding::error(Id::InvalidObject, "the server takes only text here")
            .at(object, field)
            .advise("put the value in quotes")
    })
}

fn env_faults(object: &Object, env: &Field, method: Option<Method>) -> Vec<Finding> {
    let mut findings: Vec<_> =
        env.items().filter_map(|variable| not_text(object, &variable.get("value"))).collect();
    for variable in env.items().filter(|variable| {
        variable.get("value").has_content() && variable.get("valueFrom").is_set()
    }) {
        let fault = Finding::error(
            Id::InvalidObject,
            "the server rejects a variable with both `value` and `valueFrom`",
        );
        findings.push(
            fault
                .at(object, &variable)
                .advise("remove one; under kustomize, run the filter in the outermost overlay"),
        );
    }
    if method == Some(Method::ServerSide) {
        for name in env.items().filter_map(|variable| variable.get("name").str()).duplicates() {
            let fault = Finding::error(
                Id::InvalidObject,
                format!("server-side apply rejects an env list that has {name} twice"),
            );
            findings.push(fault.at(object, env).advise("remove one of them"));
        }
    }
    findings
}
