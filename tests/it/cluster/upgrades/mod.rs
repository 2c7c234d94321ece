//! Each file of `testdata/upgrades` under each real applier: applied as it is, to see whether harm
//! happens; judged by `check`, which must agree; and applied through the filter, which must do none.

pub mod case;
mod copy;
mod record;

use std::sync::Mutex;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::cluster::{install_crd, our_writes};
use crate::support::*;
use case::Case;
use copy::Copy;

/// Most of a case's time is spent waiting for controllers.
const AT_ONCE: usize = 6;

macro_rules! ensure {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err(format!($($message)*));
        }
    };
}

#[test]
#[ignore = "needs scripts/test"]
fn each_verdict_is_the_api_servers() {
    judge_all(|case| case.lines("crds").all(is_our_crd));
}

mod corpus {
    #[test]
    #[ignore = "needs scripts/test"]
    fn so_it_is_with_operators_real_crds() {
        super::judge_all(|case| !case.lines("crds").all(super::is_our_crd));
    }
}

fn is_our_crd(stem: &str) -> bool {
    repository(&format!("testdata/upgrades/crds/{stem}.yaml")).exists()
}

fn judge_all(is_picked: fn(&Case) -> bool) {
    let wanted = std::env::var("UPGRADES").unwrap_or_default();
    let mut cases = Case::all();
    cases.retain(|case| case.name.contains(&wanted));
    assert!(!cases.is_empty(), "no case has `{wanted}` in its name");
    cases.retain(is_picked);
    for stem in cases.iter().flat_map(|case| case.lines("crds")) {
        assert!(install_crd(stem), "$UNCLOBBER_CRDS has no {stem}.yaml");
    }
    let (pending, failures) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    let next = || pending.lock().unwrap().next();
    // A case's appliers take turns, since it may use a node port.
    let work = || {
        for case in std::iter::from_fn(next) {
            let judged = |applier| {
                judge(case, applier).map_err(|why| format!("{}, {applier}: {why}", case.name))
            };
            let (records, failed): (Vec<_>, Vec<_>) =
                case.appliers().into_iter().map(judged).partition_result();
            if record::is_wanted() && failed.is_empty() {
                record::write(&case.name, &records);
            }
            failures.lock().unwrap().extend(failed);
        }
    };
    std::thread::scope(|scope| (0..AT_ONCE).for_each(|_| drop(scope.spawn(work))));
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n\n"));
    assert!(!wanted.is_empty() || our_writes().len() > cases.len());
    assert_eq!(our_writes().iter().filter(|uri| !uri.contains("?dryRun=All&")).join("\n"), "");
}

/// Gives the record of the case.
fn judge(case: &Case, applier: &str) -> Result<Value, String> {
    let copy = Copy::prepared(case, applier)?;
    let after = copy.fill(&case.after);
    let live = record::is_wanted().then(|| record::live_objects(&copy, &after));
    let check = copy.unclobber("check --context local").on(&after);
    let filtered = copy.unclobber("--context local").on(&after);
    let modelled = copy.reader("--context local").on(&after);
    let said = format!("{}{}{}", check.stdout, check.stderr, filtered.stderr);
    ensure!(!leaks(&said) && !leaks(&modelled.stderr), "a value leaks: {said}");
    let is_modelled = match case.line("needs") {
        Some("server") => {
            modelled.code == 0 && modelled.stderr.contains("dry run is forbidden")
                || modelled.code == filtered.code
        }
        _ if case.line("reader") == Some("refuses") => modelled.code == 1,
        _ => (modelled.code, &modelled.stdout) == (filtered.code, &filtered.stdout),
    };
    ensure!(is_modelled, "with no dry run: {}\nwith one: {said}", modelled.stderr);
    if filtered.code == 0 && filtered.stdout != after {
        let again = copy.unclobber("check --context local").on(&filtered.stdout);
        ensure!(again.code == 0, "check finds harm in the filter's output: {}", again.stdout);
        ensure!(
            copy.reader("--context local").on(&filtered.stdout).stdout == filtered.stdout,
            "a second run differs"
        );
    }
    judge_snapshot(case, &copy, &modelled)?;

    if applier.starts_with("helm") && filtered.code == 1 && case.is_about_loss() {
        let refusal = copy.apply_through_the_filter().err().unwrap_or_default();
        ensure!(refusal.contains("unclobber refused"), "`unclobber helm` went ahead: {refusal}");
    }
    let harm = match check.code {
        0 => copy.with_diffs(|| copy.apply_as_it_is())?,
        _ => copy.harm_after(copy.apply_as_it_is()),
    };
    ensure!(
        case.pins("harms", applier).is_none_or(|pin| pin == harm.is_some()),
        "applied as it is, the harm is {harm:?}"
    );
    ensure!(
        check.code == i32::from(harm.is_some()),
        "the harm is {harm:?}, and check exits {}: {said}",
        check.code
    );
    let record = json!({"applier": applier, "namespace": copy.cluster.namespace, "harm": harm.is_some(), "live": live});
    if harm.is_none() {
        let warned = said.split("warning[").skip(1).filter_map(|rest| rest.split(']').next());
        let warns_as_pinned = warned.unique().eq(case.line("warns"));
        ensure!(warns_as_pinned && filtered.stdout == after, "no harm, but: {said}");
        return Ok(record);
    }
    ensure!(
        case.line("finds").is_none_or(|id| check.stdout.contains(&format!("error[{id}]"))),
        "another id: {said}"
    );
    let is_refused = (filtered.code, filtered.stdout.as_str()) == (1, "");
    ensure!(
        case.pins("refuses", applier).is_none_or(|pin| pin == is_refused),
        "the filter exits {}: {said}",
        filtered.code
    );
    if is_refused {
        return Ok(record);
    }
    let copy = Copy::prepared(case, applier)?;
    let harm = copy.with_diffs(|| copy.apply_through_the_filter())?;
    ensure!(harm.is_none(), "through the filter, the harm is {harm:?}");
    Ok(record)
}

fn judge_snapshot(case: &Case, copy: &Copy, filtered: &Ran) -> Result<(), String> {
    let after = copy.fill(&case.after);
    let snapshot = copy.reader("snapshot --context local").on(&after);
    ensure!(snapshot.code == 0 && !leaks(&snapshot.stdout), "the snapshot: {snapshot:?}");
    copy.cluster.sandbox.write("live.yaml", &snapshot.stdout);
    let offline = copy.unclobber("--live-file live.yaml").on(&after);
    let is_right = match (case.line("snapshot"), offline.code) {
        (Some("unreadable"), code) => code == 3,
        // Even the read-only role can see which versions are served.
        (None, 0) if filtered.stderr.contains("error[server-rejects]") => true,
        (Some("stale"), 0) => copy.reader("check --context local").on(&offline.stdout).code == 0,
        (Some("stale"), 1) => {
            filtered.stdout != after
                && offline.stderr.contains(&format!("error[{}]", case.line("finds").unwrap()))
        }
        _ => (offline.code, &offline.stdout) == (filtered.code, &filtered.stdout),
    };
    ensure!(
        is_right,
        "from a snapshot, exit {}: {}\n{}",
        offline.code,
        offline.stderr,
        snapshot.stdout
    );
    Ok(())
}
