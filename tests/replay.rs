//! Replays each upgrade case from its record, with no cluster and no other program.
//! `testdata/upgrades/README.md` has the format. `scripts/record-upgrades` writes the records.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;
use serde_json::Value;

/// One case under one applier, just before the upgrade.
#[derive(Deserialize)]
struct Record {
    applier: String,
    namespace: String,
    /// The real upgrade was rejected, or lost something.
    harm: bool,
    live: Vec<Value>,
}

fn main() {
    let pattern = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/upgrades/*.yaml");
    let cases = glob::glob(pattern.to_str().unwrap()).unwrap().map(Result::unwrap);
    let trial = |case: PathBuf| {
        let name = format!("replay::{}", case.file_stem().unwrap().display());
        Trial::test(name, move || replay(&case))
    };
    libtest_mimic::run(&Arguments::from_args(), cases.map(trial).collect()).exit();
}

fn replay(case: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(case)?;
    let records =
        case.with_file_name("records").join(case.file_name().unwrap()).with_extension("jsonl");
    let records = fs::read_to_string(records).or(Err("no record; run scripts/record-upgrades"))?;
    for record in records.lines() {
        let record: Record = serde_json::from_str(record)?;
        judge(&text, &record).map_err(|why| {
            format!("under {}: {}", record.applier, why.message().unwrap_or_default())
        })?;
    }
    Ok(())
}

fn judge(case: &str, record: &Record) -> Result<(), Failed> {
    let line = |key: &str| case.lines().find_map(|line| line.strip_prefix(&format!("# {key}: ")));
    let manifests =
        case.split_once("# ==== upgrade to ====\n").unwrap().1.replace("$NS", &record.namespace);
    let folder = tempfile::tempdir()?;
    let live: String = record.live.iter().map(|object| format!("---\n{object}\n")).collect();
    fs::write(folder.path().join("live.yaml"), live + "# The end\n")?;
    let run = |command: &[&str], input: &[u8]| -> std::io::Result<Output> {
        fs::write(folder.path().join("input.yaml"), input)?;
        Command::new(env!("CARGO_BIN_EXE_unclobber"))
            .args(command)
            .args(["--applier", &record.applier, "-n", &record.namespace])
            .args(["--release=r", "--live-file=live.yaml", "input.yaml"])
            .current_dir(&folder)
            .env_clear()
            .output()
    };

    let check = run(&["check"], manifests.as_bytes())?;
    let said = String::from_utf8([check.stdout, check.stderr].concat())?;
    if let Some(pinned) =
        line("file").filter(|pinned| pinned.len() == 1 || pinned.ends_with(&record.applier))
    {
        let is_as_pinned = check.status.code() == pinned[..1].parse().ok();
        return if is_as_pinned {
            Ok(())
        } else {
            Err(format!("`check` ends with {}:\n{said}", check.status).into())
        };
    }
    let is_missed_by_design = line("needs") == Some("server") && check.status.success();
    if check.status.code() != Some(record.harm.into()) && !is_missed_by_design {
        return Err(format!(
            "the harm is {}, but `check` ends with {}:\n{said}",
            record.harm, check.status
        )
        .into());
    }
    let id = line("finds").filter(|_| !check.status.success());
    if id.is_some_and(|id| !said.contains(&format!("error[{id}]"))) || said.contains("hush") {
        return Err(format!("another id, or a secret value:\n{said}").into());
    }

    let filtered = run(&[], manifests.as_bytes())?;
    if !record.harm && filtered.stdout != manifests.as_bytes() {
        return Err("there is no harm, but the filter changes or refuses the input".into());
    }
    if filtered.status.success() && !run(&["check"], &filtered.stdout)?.status.success() {
        return Err("`check` finds harm in the filter's output".into());
    }
    Ok(())
}
