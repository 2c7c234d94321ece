//! `explain`: what each finding means, from its declaration.

use anyhow::{Context, Result};
use itertools::Itertools;
use strum::IntoEnumIterator;

use crate::findings::{About, Id};
use crate::guards::{self, GUARDS};
use crate::support::suggest;

fn all() -> impl Iterator<Item = About> {
    guards::ids().into_iter().chain(Id::iter()).filter_map(Id::about)
}

pub fn list() -> String {
    all().map(|about| format!("{:<20} {}\n", about.name, about.summary)).collect()
}

pub fn one(id: &str) -> Result<String> {
    let about = all().find(|about| about.name == id).with_context(|| {
        let advice = suggest::did_you_mean(id, all().map(|about| about.name));
        format!(
            "`{id}` is no finding; {}",
            advice.unwrap_or("`unclobber explain` lists them".into())
        )
    })?;
    Ok(format!("{id}: {}", entry(about)))
}

pub fn page() -> String {
    let row = |About { name, summary, .. }| format!("| [`{name}`](#{name}) | {summary} |\n");
    let section = |about: About| format!("\n## {}\n\n{}", about.name, entry(about));
    let head = "# Findings\n\n`unclobber explain --markdown` prints this page.\n\n| Id | Meaning |\n|---|---|\n";
    [head.into()].into_iter().chain(all().map(row)).chain(all().map(section)).collect()
}

fn entry(About { name, summary, explanation }: About) -> String {
    let mut text = format!("{summary}.\n\n{}\n", explanation.split_whitespace().join(" "));
    if let Some(guard) = GUARDS.iter().find(|guard| guard.id.name() == name) {
        text += &format!(
            "\nSwitch it off with `--allow {name}`, or `--allow {name}=KIND/NAMESPACE/NAME`.\n"
        );
        text += &format!("\nFor example:\n{}", guards::example(guard.id));
    }
    text
}
