//! Random day-2 steps on one database, under Helm 3 and 4. The simulation keeps its own record of
//! where the data is, and which password opens it. On a refusal it runs the script with the cures,
//! or else the printed commands, and tries again. Half of the sequences run under a fleet's policy. After each step the database must open its data, unless an `--allow` named the loss.

mod world;

use std::ops::Range;
use std::sync::Mutex;

use itertools::Itertools;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::support::cluster::Cluster;
use crate::support::*;
use world::{Access, Data, settle};

const STEPS_IN_A_SEQUENCE: usize = 10;
/// To allow one of these only lets Helm fail by itself.
const REJECTIONS: [&str; 4] =
    ["claim-template", "immutable-field", "foreign-object", "field-conflict"];
const KEY: &str = "made-up-key-0123";
const POLICY: &str = "namespaces: [{ofRelease: true, labels: {mesh: 'on'}}]
storage: [{class: fast, optional: true}]
env: [{lift: ['*PASSWORD*'], optional: true}]";
const AT_ONCE: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, strum::VariantArray)]
pub enum Step {
    Patch,
    MajorVersion,
    RenameWorkload,
    RenameClaim,
    RenameService,
    RenameSecret,
    ChangeKind,
    ChangeStorage,
    MoveMount,
    Resize,
    ChangeClass,
    ExistingSecret,
    Split,
    Rotate,
    Rollback,
    Reinstall,
    SwapImage,
    DropKey,
    EmptyKey,
    EncodeTwice,
}

/// Each data guard, with a step that needs it.
pub const GUARDS: [(&str, Step); 9] = [
    ("lost-key", Step::EmptyKey),
    ("pruned-state", Step::Reinstall),
    ("orphaned-claim", Step::RenameWorkload),
    ("moved-mount", Step::MoveMount),
    ("data-version", Step::MajorVersion),
    ("lost-address", Step::RenameService),
    ("foreign-deletion", Step::Split),
    ("still-in-use", Step::ExistingSecret),
    ("regenerated-value", Step::Patch),
];

#[test]
#[ignore = "needs scripts/test"]
fn a_few_sequences_lose_nothing() {
    assert_eq!(losses(0..3, None).join("\n\n"), "");
}

/// One report for each sequence that loses something. Without a guard, every other step is one that needs it.
pub fn losses(seeds: Range<u8>, without: Option<&str>) -> Vec<String> {
    let (seeds, losses) = (Mutex::new(seeds), Mutex::new(Vec::new()));
    let work = || {
        while let Some(seed) = { seeds.lock().unwrap().next() } {
            let mut sequence = Sequence::new(seed, without);
            let loss = sequence
                .run()
                .err()
                .map(|loss| format!("seed {seed}: {loss}\n{}", sequence.log.join("\n")));
            println!(
                "seed {seed}: {} commands, {} refused, {}",
                sequence.commands,
                sequence.refusals,
                loss.as_deref().unwrap_or("no loss")
            );
            sequence
                .cluster
                .command("kubectl delete --wait=false namespace")
                .arg(&sequence.cluster.namespace)
                .run();
            losses.lock().unwrap().extend(loss);
        }
    };
    std::thread::scope(|scope| (0..AT_ONCE).for_each(|_| drop(scope.spawn(work))));
    losses.into_inner().unwrap()
}

struct Sequence<'a> {
    cluster: Cluster,
    dice: TestRng,
    helm: &'static str,
    without: Option<&'a str>,
    /// The release that has the database, and the values of each of its revisions.
    release: String,
    history: Vec<Value>,
    /// What the database needs.
    truth: Option<Access>,
    earlier_data: Option<Data>,
    has_a_policy: bool,
    /// A script has run to its end, and the same command was refused again.
    has_broken_a_promise: bool,
    log: Vec<String>,
    commands: usize,
    refusals: usize,
}

impl<'a> Sequence<'a> {
    fn new(seed: u8, without: Option<&'a str>) -> Self {
        Self {
            cluster: Cluster::new().with_classes(),
            dice: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            helm: if seed.is_multiple_of(2) { "helm" } else { "helm3" },
            without,
            release: "r".into(),
            history: Vec::new(),
            truth: None,
            has_a_policy: seed % 4 >= 2,
            has_broken_a_promise: false,
            earlier_data: None,
            log: Vec::new(),
            commands: 0,
            refusals: 0,
        }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.dice.next_u32() as usize % choices.len()].clone()
    }

    fn run(&mut self) -> Result<(), String> {
        let first = json!({
            "enabled": true, "name": "db", "claim": "files", "service": "edge", "secret": "login", "ownSecret": true,
            "storage": self.pick(&["template", "claim"]), "keep": self.pick(&[true, false]), "stateful": false,
            "class": "slow", "size": 1, "major": 16, "patch": 0, "path": "/var/lib/postgresql/data",
            "image": "postgres", "key": KEY, "readsKey": true, "encodesTwice": false,
            "hook": self.without.is_none() && self.pick(&[true, false, false]),
        });
        // The policy comes after the first install, and so meets a claim of another class.
        self.deploy(first, "")?;
        if self.has_a_policy {
            self.cluster.sandbox.write("unclobber.yaml", POLICY);
        }
        for number in 0..STEPS_IN_A_SEQUENCE {
            let needing =
                GUARDS.iter().find(|(guard, _)| Some(*guard) == self.without && number % 2 == 0);
            let step = needing
                .map_or(self.pick(<Step as strum::VariantArray>::VARIANTS), |(_, step)| *step);
            self.log.push(format!("== {step:?}"));
            self.take(step, number)?;
            if self.has_broken_a_promise {
                return Err("the command was refused after its script".into());
            }
        }
        Ok(())
    }

    fn take(&mut self, step: Step, number: usize) -> Result<(), String> {
        let mut values = self.history.last().unwrap().clone();
        let plus = |value: &Value, more| json!(value.as_i64().unwrap() + more);
        let (key, value) = match step {
            Step::Patch => ("patch", plus(&values["patch"], 1)),
            Step::MajorVersion => ("major", plus(&values["major"], self.pick(&[1, -1]))),
            Step::RenameWorkload => ("name", format!("store{number}").into()),
            Step::RenameClaim => ("claim", format!("files{number}").into()),
            Step::RenameService => ("service", format!("edge{number}").into()),
            Step::RenameSecret => ("secret", format!("login{number}").into()),
            Step::ChangeKind => ("stateful", json!(values["stateful"] == false)),
            Step::ChangeStorage => ("storage", self.pick(&["template", "claim", "none"]).into()),
            Step::MoveMount => (
                "path",
                self.pick(&["/var/lib/postgresql/data", "/bitnami/postgresql", "/data"]).into(),
            ),
            Step::SwapImage if values["image"] == "postgres" => {
                ("image", "bitnami/postgresql".into())
            }
            Step::SwapImage => ("image", "postgres".into()),
            Step::DropKey => ("readsKey", json!(values["readsKey"] == false)),
            Step::EmptyKey => ("key", if values["key"] == KEY { "" } else { KEY }.into()),
            Step::EncodeTwice => ("encodesTwice", json!(values["encodesTwice"] == false)),
            Step::Resize => ("size", plus(&values["size"], 1)),
            Step::ChangeClass => ("class", self.pick(&["slow", "fast"]).into()),
            Step::ExistingSecret => ("ownSecret", json!(values["ownSecret"] == false)),
            Step::Rotate => {
                let allow = format!(
                    "--allow regenerated-value=Secret/{}",
                    values["secret"].as_str().unwrap()
                );
                return self.deploy(values, &allow);
            }
            Step::Split => return self.split(values, number),
            Step::Rollback => return self.roll_back(),
            Step::Reinstall => return self.reinstall(values),
        };
        values[key] = value;
        self.deploy(values, "")
    }

    /// Some users give up at a refusal, and some accept the loss that it names.
    fn deploy(&mut self, values: Value, flags: &str) -> Result<(), String> {
        let mut ran = self.with_advice(&self.upgrade(&self.release, &values, flags));
        let mut allows = flags.to_owned();
        if ran.code != 0 && self.pick(&[true, false, false, false]) {
            let offered = ran
                .stderr
                .lines()
                .filter_map(|line| line.strip_prefix("  help: to accept this and go on: "));
            allows = offered
                .filter(|allow| !REJECTIONS.iter().any(|id| allow.contains(id)))
                .chain([flags])
                .join(" ");
            ran = self.helm(&self.upgrade(&self.release, &values, &allows));
        }
        if ran.code == 0 {
            self.history.push(values);
            return self.verify(&allows);
        }
        if !ran.stderr.contains("error[") {
            return Err("Helm failed, and we had not refused".into());
        }
        self.give_up()
    }

    /// The advice may have deleted the workload, so the user deploys what they had.
    fn give_up(&mut self) -> Result<(), String> {
        let values = self.history.last().ok_or("the install was refused")?.clone();
        if settle(&self.cluster, &values).is_none() {
            if self.with_advice(&self.upgrade(&self.release, &values, "")).code != 0 {
                return Err("the way back is refused".into());
            }
            self.history.push(values);
        }
        self.verify("")
    }

    fn split(&mut self, values: Value, number: usize) -> Result<(), String> {
        let new = format!("r{number}");
        if self.with_advice(&self.upgrade(&new, &values, "--take-ownership --force-conflicts")).code
            != 0
        {
            return self.give_up();
        }
        let mut rest = values.clone();
        rest["enabled"] = false.into();
        self.with_advice(&self.upgrade(&self.release, &rest, ""));
        (self.release, self.history) = (new, vec![values]);
        self.verify("")
    }

    fn roll_back(&mut self) -> Result<(), String> {
        let [.., earlier, _] = &self.history[..] else { return Ok(()) };
        let earlier = earlier.clone();
        let ran = self.with_advice(&format!("rollback {}", self.release));
        if ran.code != 0 && !ran.stderr.contains("error[") {
            return Err("Helm's rollback failed, and we had not refused".into());
        }
        if ran.code != 0 {
            return self.give_up();
        }
        self.history.push(earlier);
        self.verify("")
    }

    /// An uninstall gives up the address on purpose. The user stops at a warning that data goes.
    fn reinstall(&mut self, mut values: Value) -> Result<(), String> {
        let ran = self.helm(&format!("uninstall {} --strict", self.release));
        if ran.stderr.contains("[pruned-state]") {
            return self.verify("");
        }
        if ran.code != 0 {
            self.follow(&ran.stderr, "warning[");
            if self.with_advice(&format!("uninstall {}", self.release)).code != 0 {
                return self.verify("");
            }
        }
        self.history.clear();
        let mut ran = self.with_advice(&self.upgrade(&self.release, &values, ""));
        // An earlier upgrade has kept the claim's class, so now the values must name that class.
        if ran.stderr.contains("error[leftover-claim]") && self.has_a_policy {
            ran = self.with_advice(&self.upgrade(&self.release, &values, "--allow leftover-claim"));
        } else if ran.stderr.contains("error[leftover-claim]") {
            values["class"] = if values["class"] == "slow" { "fast" } else { "slow" }.into();
            ran = self.with_advice(&self.upgrade(&self.release, &values, ""));
        }
        // The user gave up that data in an earlier step. An install cannot know that, and asks again.
        let has_no_data = self.truth.as_ref().is_some_and(|truth| truth.data.is_none());
        if has_no_data && ran.stderr.contains("error[orphaned-claim]") {
            let allows = "--allow orphaned-claim --allow leftover-claim";
            ran = self.with_advice(&self.upgrade(&self.release, &values, allows));
        }
        if ran.code != 0 {
            return Err("the reinstall is refused, even after the advice".into());
        }
        self.history.push(values);
        self.verify("--allow lost-address")
    }

    fn upgrade(&self, release: &str, values: &Value, flags: &str) -> String {
        self.cluster.sandbox.write("values.json", values.to_string());
        let flags = if self.helm == "helm3" {
            flags.replace("--force-conflicts", "")
        } else {
            flags.into()
        };
        let chart = repository("testdata/simulation");
        format!(
            "upgrade --install {release} {} -f values.json --disable-openapi-validation {flags}",
            chart.display()
        )
    }

    fn helm(&mut self, args: &str) -> Ran {
        let call =
            self.cluster.command(&format!("unclobber helm {args} -n {}", self.cluster.namespace));
        let ran = call
            .env("HELM_BIN", self.helm)
            .env("UNCLOBBER_ALLOW", self.without.unwrap_or_default())
            .run();
        let said = ran.stderr.lines().filter(|line| !line.starts_with([' ', 'n'])).join("\n");
        self.log.push(format!(
            "{} {}: exit {}\n{said:.900}",
            self.helm,
            args.split(" /").next().unwrap(),
            ran.code
        ));
        self.commands += 1;
        self.refusals += usize::from(ran.code != 0);
        ran
    }

    fn with_advice(&mut self, args: &str) -> Ran {
        let mut ran = self.helm(args);
        if ran.code == 1 && ran.stderr.contains("`kubectl") && self.run_the_script(args) {
            ran = self.helm(args);
            self.has_broken_a_promise |= ran.code != 0;
        }
        for _ in 0..3 {
            if ran.code == 0 || !self.follow(&ran.stderr, "error[") {
                break;
            }
            ran = self.helm(args);
        }
        ran
    }

    /// It is first cut off after one of its steps. False if it has stopped for a person.
    fn run_the_script(&mut self, args: &str) -> bool {
        let script = self.helm(&format!("{args} --diff-only=script")).stdout;
        self.cluster.command("shellcheck -").on(&script).ok();
        let ends = script.match_indices("\n\n#").map(|(end, _)| end).chain([script.len()]);
        let cut = self.pick(&ends.collect_vec());
        self.cluster.command("bash -c").arg(&script[..cut]).run();
        let ran = self.cluster.command("bash -c").arg(&script).run();
        self.log.push(format!("the script: exit {}\n{}", ran.code, ran.stdout));
        assert!(ran.code == 0 || ran.stderr.contains("A person must"), "{script}\n{}", ran.stderr);
        ran.code == 0
    }

    /// Runs the commands in the findings of one severity, and says whether any has succeeded.
    fn follow(&mut self, diagnostics: &str, severity: &str) -> bool {
        let findings = diagnostics.split("  see: ").filter(|finding| finding.contains(severity));
        let quoted = findings.flat_map(|finding| finding.split('`').skip(1).step_by(2));
        let mut has_succeeded = false;
        for command in quoted.filter(|text| text.starts_with("kubectl ")) {
            let ran = self.cluster.command("bash -c").arg(command).run();
            self.log.push(format!("{command}: exit {}", ran.code));
            has_succeeded |= ran.code == 0;
        }
        has_succeeded
    }

    /// Each allowed finding excuses only the loss that it names.
    fn verify(&mut self, allows: &str) -> Result<(), String> {
        let values = self.history.last().unwrap();
        let now = settle(&self.cluster, values).ok_or("the workload is gone")?;
        let Some(truth) = self.truth.replace(now.clone()) else { return Ok(()) };
        let is_allowed = |ids: &[&str]| ids.iter().any(|id| allows.contains(id));
        let gives_up_the_data =
            truth.data.is_none() || is_allowed(&["pruned-state", "orphaned-claim"]);
        // After a wrong version, the files are still those of the version before.
        let is_cured = now.data.is_some() && now.data == self.earlier_data;
        if now.data != truth.data {
            self.earlier_data = truth.data.clone();
        }
        if now.data != truth.data
            && !is_cured
            && !gives_up_the_data
            && !is_allowed(&["moved-mount", "data-version"])
        {
            return Err(format!("the data was {:?}, and is {:?}", truth.data, now.data));
        }
        let is_locked_out =
            now.password != truth.password && truth.password.is_some() && !gives_up_the_data;
        if truth.key.is_some()
            && now.key != truth.key
            && !gives_up_the_data
            && !is_allowed(&["lost-key"])
        {
            return Err("the encryption key is gone".into());
        }
        if is_locked_out && !is_allowed(&["regenerated-value", "still-in-use", "lost-key"]) {
            return Err("the password has changed, or is gone".into());
        }
        let is_still_served =
            truth.address.as_ref().is_some_and(|old| now.served_addresses.contains(old));
        if now.address != truth.address && !is_still_served && !is_allowed(&["lost-address"]) {
            return Err(format!("the address was {:?}, and is {:?}", truth.address, now.address));
        }
        Ok(())
    }
}
