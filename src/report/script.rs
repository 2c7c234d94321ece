//! All cures of a run as one Bash script.

use itertools::Itertools;

use super::palette::printable;
use crate::findings::{Advice, Cure, Finding, Phase, Severity};
use crate::support::wording::quoted;

const HEAD: &str = "#!/usr/bin/env bash
# Written by unclobber. Read it, run it, and then deploy again with the same command.
# It deletes no data, and you can run it twice.
set -euo pipefail
";

/// A finding of at least `threshold` stops the deploy.
pub fn of(findings: &[Finding], threshold: Severity) -> String {
    let has_no_cure =
        |finding: &&Finding| finding.advice.iter().all(|advice| advice.cure.is_none());
    let for_a_person =
        findings.iter().filter(|it| it.severity >= threshold).filter(has_no_cure).collect_vec();
    // Half of a cure can leave a workload deleted, and the deploy still refused.
    if !for_a_person.is_empty() {
        return format!("{HEAD}\n{}", stop_for(&for_a_person));
    }
    let steps = findings.iter().flat_map(|finding| {
        finding
            .advice
            .iter()
            .filter_map(move |advice| Some((finding, advice, advice.cure.as_ref()?)))
    });
    let steps = steps
        .sorted_by_key(|(_, advice, cure)| (cure.phase, std::cmp::Reverse(advice.commands.len())));
    // Of two ways to delete one object, the longer one has all that the shorter one does.
    let steps = steps.unique_by(|(_, advice, cure)| {
        (&cure.object, (cure.phase != Phase::Delete).then_some(&advice.commands))
    });
    let steps = steps.collect_vec();
    if steps.is_empty() {
        return format!("{HEAD}\necho 'There is nothing to do.'\n");
    }
    let checks = steps.iter().filter_map(|(_, advice, cure)| check(advice, cure)).unique().join("");
    let steps = steps.iter().map(|(finding, advice, cure)| step(finding, advice, cure)).join("\n");
    format!("{HEAD}\n{checks}{steps}\necho 'Done. Now deploy again.'\n")
}

fn stop_for(findings: &[&Finding]) -> String {
    let mut lines = vec!["Nothing was changed. A person must decide on these first:".to_owned()];
    for finding in findings {
        lines.push(headline(finding));
        lines.extend(finding.advice.iter().map(|advice| format!("  help: {advice}")));
    }
    lines.iter().map(|line| format!("{} >&2\n", say(line))).join("") + "exit 1\n"
}

/// Stops the script before its first step, if the object is no longer the one that was checked.
fn check(advice: &Advice, Cure { phase, object, uid }: &Cure) -> Option<String> {
    let (uid, ask) = (quoted(uid.as_ref()?), advice.commands.first()?.uid_of(object));
    // An earlier run may have deleted it.
    let or_gone = if *phase == Phase::Delete { " && -n $uid" } else { "" };
    let complaint =
        say(&format!("{object} is not the object that was checked. Make this script again."));
    Some(format!(
        "uid=$({ask})\nif [[ $uid != {uid}{or_gone} ]]; then\n  {complaint} >&2\n  exit 1\nfi\n\n"
    ))
}

fn step(finding: &Finding, advice: &Advice, cure: &Cure) -> String {
    let mut lines = advice.commands.iter().map(ToString::to_string).collect_vec();
    let needs = match cure.phase {
        Phase::Create => Some("-z"),
        Phase::Delete => Some("-n"),
        Phase::Mark | Phase::Grow => None,
    };
    if let Some((test, first)) = needs.zip(advice.commands.first()) {
        lines[0] = format!(
            "uid=$({})\nif [[ {test} $uid ]]; then\n  {first}\nfi",
            first.uid_of(&cure.object)
        );
    }
    // The advice may offer other ways first.
    let action = advice.text.rsplit_once(", or ").map_or(&*advice.text, |(_, last)| last);
    let action = action.trim_start_matches("or ").trim_start_matches("then ");
    format!(
        "# {}\n{}\n{}\n",
        printable(&headline(finding)),
        say(&format!("{}: {action}", cure.object)),
        lines.join("\n")
    )
}

fn headline(finding: &Finding) -> String {
    let subject = finding.object.iter().map(|object| format!("{object}: ")).join("");
    format!("{}[{}]: {subject}{}", finding.severity, finding.id, finding.message)
}

/// In double quotes, since shellcheck takes `$` and backticks in single ones for a mistake.
fn say(text: &str) -> String {
    let escaped =
        ['\\', '"', '$', '`'].iter().fold(printable(text).to_string(), |text, special| {
            text.replace(*special, &format!("\\{special}"))
        });
    format!("printf '%s\\n' \"{escaped}\"")
}
