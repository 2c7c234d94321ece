//! What a reviewer reads first: the counts, the data at risk, the images and the restarts.

use itertools::Itertools;

use super::section::Section;
use crate::changeset::{Action, FieldDiff, ObjectDiff};
use crate::report::detail::Detail;
use crate::report::text;
use crate::report::words::some_of;

const MAX_LINES_OF_IMAGES: usize = 12;

pub fn totals(sections: &[Section]) -> String {
    let objects = || sections.iter().flat_map(|section| &section.diff.objects);
    let with_action = |action| {
        format!(
            "{} to {action}",
            objects().filter(|object| object.action == action && object.is_certain()).count()
        )
    };
    let actions = [Action::Create, Action::Update, Action::Recreate, Action::Delete]
        .map(with_action)
        .join(", ");
    let unchanged: usize = sections.iter().map(|section| section.diff.unchanged).sum();
    let unknown = match objects().filter(|object| !object.is_certain()).count() {
        0 => String::new(),
        count => format!(", {count} unknown"),
    };
    let restarts = objects().filter(|object| object.restarts_pods() == Some(true)).count();
    let findings = sections.iter().flat_map(|section| section.findings.clone()).collect_vec();
    format!(
        "Diff: {actions}, {unchanged} unchanged{unknown}; {restarts} to restart. {}",
        text::verdict(&findings)
    )
}

pub fn highlights(section: &Section, detail: Detail) -> Vec<String> {
    let line = |heading: &str, holds: fn(&ObjectDiff) -> bool| {
        let names = section
            .diff
            .objects
            .iter()
            .filter(|object| holds(object))
            .map(|object| &object.identity);
        Some(some_of(names, detail))
            .filter(|names| !names.is_empty())
            .map(|names| format!("{heading}: {names}"))
    };
    let mut images = section
        .diff
        .objects
        .iter()
        .flat_map(|object| &object.fields)
        .filter_map(image_change)
        .unique()
        .collect_vec();
    if detail == Detail::Grouped && images.len() > MAX_LINES_OF_IMAGES {
        let more = images.drain(MAX_LINES_OF_IMAGES..).count();
        images.push(format!("Images: {more} more change"));
    }
    let hooks = &section.diff.hooks;
    let hooks =
        (!hooks.is_empty()).then(|| format!("Hooks that will run: {}", some_of(hooks, detail)));
    let restarts = [
        line("Restarts", |object| object.restarts_pods() == Some(true)),
        line("May restart", |object| object.restarts_pods().is_none()),
        hooks,
    ];
    line("Data at risk", |object| object.deletes_data)
        .into_iter()
        .chain(images)
        .chain(restarts.into_iter().flatten())
        .collect()
}

fn image_change(field: &FieldDiff) -> Option<String> {
    field.path.last().filter(|key| key.encoded() == "image")?;
    let (before, after) = (field.before.as_ref()?.as_str()?, field.after.as_str()?);
    let same_repository = before
        .rsplit_once(':')
        .and_then(|(repository, _)| after.strip_prefix(repository)?.strip_prefix(':'));
    Some(format!("Image: {before} → {}", same_repository.unwrap_or(after)))
}
