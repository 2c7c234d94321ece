//! Replays each upgrade case from its record, with no cluster and no other program.
//! `testdata/upgrades/README.md` has the format. `scripts/record-upgrades` writes the records.

#[path = "../it/support/server.rs"]
mod server;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;
use serde_json::{Value, json};
use server::Server;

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
    let mut trials = Vec::new();
    for case in cases {
        let name = case.file_stem().unwrap().display().to_string();
        let path = case.clone();
        trials.push(Trial::test(format!("replay::{name}"), move || replay(&path)));
        trials
            .push(Trial::test(format!("forbidden_reads::{name}"), move || forbid_each_read(&case)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn records_of(case: &Path) -> Result<Vec<Record>, Failed> {
    let path =
        case.with_file_name("records").join(case.file_name().unwrap()).with_extension("jsonl");
    let text = fs::read_to_string(path).or(Err("no record; run scripts/record-upgrades"))?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn upgrade_of(case: &str, record: &Record) -> String {
    case.split_once("# ==== upgrade to ====\n").unwrap().1.replace("$NS", &record.namespace)
}

/// A case that is refused with full rights must not pass if any one read is forbidden. The seed
/// picks the applier.
fn forbid_each_read(case: &Path) -> Result<(), Failed> {
    let (text, mut records) = (fs::read_to_string(case)?, records_of(case)?);
    records.retain(|record| record.harm);
    let seeds: usize = std::env::var("SEEDS").map_or(Ok(1), |count| count.parse())?;
    let picks = records.iter().cycle().skip(text.len()).take(seeds.min(records.len()));
    for record in picks {
        let manifests = upgrade_of(&text, record);
        let documents = serde_yaml::Deserializer::from_str(&manifests).map(Value::deserialize);
        let rendered: Vec<_> = documents.flatten().filter(Value::is_object).collect();
        let server = Server::start(record.live.clone(), &rendered);
        let folder = tempfile::tempdir()?;
        let cluster =
            format!("clusters: [{{name: c, cluster: {{server: 'http://{}'}}}}]", server.address);
        fs::write(
            folder.path().join("config"),
            cluster + "\ncontexts: [{name: c, context: {cluster: c}}]",
        )?;
        fs::write(folder.path().join("input.yaml"), &manifests)?;
        let check = || {
            Command::new(env!("CARGO_BIN_EXE_unclobber"))
                .args([
                    "check",
                    "--applier",
                    &record.applier,
                    "-n",
                    &record.namespace,
                    "--release=r",
                ])
                .args(["--kubeconfig=config", "--context=c", "--ask-server=never", "input.yaml"])
                .current_dir(&folder)
                .env_clear()
                .output()
        };
        let with_full_rights = check()?;
        if with_full_rights.status.success() && text.contains("\n# needs: server") {
            continue;
        }
        if with_full_rights.status.code() != Some(1) {
            return Err(format!(
                "under {} it is not refused: {with_full_rights:?}",
                record.applier
            )
            .into());
        }
        let reads = std::mem::take(&mut server.state.lock().unwrap().reads);
        for read in reads {
            server.state.lock().unwrap().forbidden = Some(read.clone());
            let ran = check()?;
            if !matches!(ran.status.code(), Some(1 | 3)) {
                return Err(
                    format!("under {}, with no right to {read}: {ran:?}", record.applier).into()
                );
            }
        }
    }
    Ok(())
}

fn replay(case: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(case)?;
    for record in records_of(case)? {
        judge(&text, &record).map_err(|why| {
            format!("under {}: {}", record.applier, why.message().unwrap_or_default())
        })?;
    }
    Ok(())
}

fn judge(case: &str, record: &Record) -> Result<(), Failed> {
    let line = |key: &str| case.lines().find_map(|line| line.strip_prefix(&format!("# {key}: ")));
    let manifests = upgrade_of(case, record);
    let folder = tempfile::tempdir()?;
    let live = json!({"apiVersion": "v1", "kind": "List", "items": record.live});
    fs::write(folder.path().join("live.yaml"), live.to_string())?;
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
