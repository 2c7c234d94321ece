//! Each hazard under each real applier, in three ways: applied raw, to see whether harm happens;
//! judged by `check`, which must agree; and applied through the filter, which must do none.
//!
//! `@` in a manifest or a command stands for the cell's namespace.

mod metadata;
mod storage;
mod workloads;

use serde_json::Value;

use crate::support::cluster::Cluster;
use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Applier {
    Kubectl,
    ServerSide,
    Replace,
    Helm3,
    Helm4,
}
use Applier::*;

const ALL: &[Applier] = &[Kubectl, ServerSide, Replace, Helm3, Helm4];

struct Case {
    /// The id that `check` gives where there is harm.
    id: &'static str,
    /// Where the harm really happens. It is measured, and then compared with this.
    harms: &'static [Applier],
    /// Where the filter refuses; in the other harmful cells it mends.
    refuses: &'static [Applier],
    appliers: &'static [Applier],
    /// What applied `before`, if the user is switching appliers.
    earlier: Option<Applier>,
    before: String,
    /// kubectl commands, by people and controllers, between the two applies.
    meddling: &'static [&'static str],
    after: String,
    /// `OBJECT POINTER=VALUE`: what must hold afterwards.
    intact: &'static [&'static str],
    /// The filter copies a value that a snapshot does not hold.
    needs_cluster: bool,
}

impl Case {
    fn new(id: &'static str, before: impl Into<String>, after: impl Into<String>) -> Self {
        let (before, after) = (before.into(), after.into());
        Self {
            id,
            harms: &[],
            refuses: &[],
            appliers: ALL,
            earlier: None,
            before,
            meddling: &[],
            after,
            intact: &[],
            needs_cluster: false,
        }
    }

    fn run(self) {
        let failures: Vec<_> = self
            .appliers
            .iter()
            .filter_map(|&applier| Some(format!("{applier:?}: {}", self.cell(applier).err()?)))
            .collect();
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    }

    fn cell(&self, applier: Applier) -> Result<(), String> {
        let ensure = |holds: bool, what: String| if holds { Ok(()) } else { Err(what) };
        let cell = Cell::prepared(self, applier);
        let after = cell.fill(&self.after);
        let check = cell.unclobber("check --context local").on(&after);
        let filtered = cell.unclobber("--context local").on(&after);
        if filtered.code == 0 {
            let again = cell.unclobber("check --context local").on(&filtered.stdout);
            ensure(
                again.code == 0,
                format!("check finds harm in the filter's output: {}", again.stdout),
            )?;
            ensure(
                cell.unclobber("--context local").on(&filtered.stdout).stdout == filtered.stdout,
                "a second run differs".into(),
            )?;
        }
        let snapshot = cell.unclobber("snapshot --context local").on(&after).ok();
        ensure(
            !snapshot.contains("hush") && !snapshot.contains("aHVza"),
            format!("the snapshot leaks: {snapshot}"),
        )?;
        cell.cluster.sandbox.write("live.yaml", &snapshot);
        let offline = cell.unclobber("--live-file live.yaml").on(&after);
        let is_same = (offline.code, &offline.stdout) == (filtered.code, &filtered.stdout);
        ensure(
            is_same || self.needs_cluster,
            format!("the snapshot gives another result: {}\n{snapshot}", offline.stderr),
        )?;
        let said = format!("{}{}{}", check.stdout, check.stderr, filtered.stderr);
        ensure(!said.contains("hush"), format!("a value leaks: {said}"))?;

        let harm = cell.harm_of(self, cell.apply(&after));
        ensure(
            harm.is_some() == self.harms.contains(&applier),
            format!("applied raw, the harm is {harm:?}"),
        )?;
        ensure(
            check.code == i32::from(harm.is_some()),
            format!("the harm is {harm:?}, and check says: {said}"),
        )?;
        if harm.is_none() {
            return ensure(
                check.stdout.is_empty() && filtered.stdout == after,
                format!("no harm, but: {said}"),
            );
        }
        ensure(
            check.stdout.contains(&format!("error[{}]", self.id)),
            format!("another id: {said}"),
        )?;
        if self.refuses.contains(&applier) {
            return ensure(
                (filtered.code, filtered.stdout.as_str()) == (1, ""),
                format!("not refused: {said}"),
            );
        }
        let cell = Cell::prepared(self, applier);
        let harm = cell.harm_of(self, cell.apply_filtered(&cell.fill(&self.after)));
        ensure(harm.is_none(), format!("through the filter, the harm is {harm:?}"))
    }
}

struct Cell {
    cluster: Cluster,
    applier: Applier,
}

impl Cell {
    fn prepared(case: &Case, applier: Applier) -> Self {
        let cell = Self {
            cluster: Cluster::new("cell").with_classes(),
            applier: case.earlier.unwrap_or(applier),
        };
        cell.cluster
            .sandbox
            .write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 0.1.0\n");
        cell.cluster.sandbox.write("chart/templates/all.yaml", "{{ .Files.Get \"all.yaml\" }}");
        cell.apply(&cell.fill(&case.before)).unwrap();
        for step in case.meddling {
            let step = cell.fill(step);
            let (args, stdin) = step.split_once('\n').unwrap_or((&step, ""));
            cell.cluster.kubectl(args).on(stdin).ok();
        }
        Self { applier, ..cell }
    }

    fn fill(&self, text: &str) -> String {
        text.replace('@', &self.cluster.namespace)
    }

    fn unclobber(&self, args: &str) -> Call {
        let applier = ["kubectl", "server-side", "replace", "helm", "helm-server-side"]
            [self.applier as usize];
        self.cluster
            .command(&self.fill(&format!("unclobber {args} -n @ --applier {applier} --release r")))
    }

    fn apply(&self, manifests: &str) -> Result<(), String> {
        let kubectl = |args, tolerated: &str| {
            let ran = self.cluster.kubectl(args).on(manifests);
            let is_fine = ran.code == 0 || ran.stderr.lines().all(|line| line.contains(tolerated));
            if is_fine { Ok(()) } else { Err(ran.stderr) }
        };
        match self.applier {
            Kubectl => kubectl("apply -f -", "\n"),
            ServerSide => kubectl("apply --server-side -f -", "\n"),
            Replace => kubectl("replace -f -", "(NotFound)")
                .and_then(|()| kubectl("create -f -", "already")),
            Helm3 => self.helm("helm3", manifests),
            Helm4 => self.helm("helm", manifests),
        }
    }

    fn apply_filtered(&self, manifests: &str) -> Result<(), String> {
        if let Helm3 | Helm4 = self.applier {
            return self.helm("unclobber helm", manifests);
        }
        let filtered = self.unclobber("--context local").on(manifests);
        if filtered.code == 0 { self.apply(&filtered.stdout) } else { Err(filtered.stderr) }
    }

    fn helm(&self, program: &str, manifests: &str) -> Result<(), String> {
        self.cluster.sandbox.write("chart/all.yaml", manifests);
        let call = self.cluster.command(&self.fill(&format!(
            "{program} upgrade --install r ./chart -n @ --disable-openapi-validation"
        )));
        let ran = call.env("HELM_BIN", if self.applier == Helm3 { "helm3" } else { "helm" }).run();
        if ran.code == 0 { Ok(()) } else { Err(ran.stderr) }
    }

    /// A rejected apply, or the first thing that no longer holds.
    fn harm_of(&self, case: &Case, applied: Result<(), String>) -> Option<String> {
        let is_broken = |claim: &&&str| {
            let (object, expectation) = claim.split_once(' ').unwrap();
            let (pointer, expected) = expectation.split_once('=').unwrap();
            let json = self.cluster.kubectl("get -o json").arg(self.fill(object)).run().stdout;
            let Ok(live) = serde_json::from_str::<Value>(&json) else { return true };
            live.pointer(pointer).unwrap_or(&Value::Null).to_string().trim_matches('"')
                != self.fill(expected)
        };
        applied
            .err()
            .or_else(|| case.intact.iter().find(is_broken).map(|claim| format!("not {claim}")))
    }
}

/// A test for each case.
macro_rules! cases {
    ($($name:ident: $case:expr;)*) => {$(
        #[test]
        #[ignore = "needs scripts/test"]
        fn $name() {
            $case.run();
        }
    )*};
}
use cases;

fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> String {
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}}}\n{rest}\n")
}

/// Something for a release to hold.
fn filler() -> String {
    object("v1", "ConfigMap", "filler", "")
}

fn workload(kind: &str, settings: &str, container: &str) -> String {
    let template = format!(
        "{{metadata: {{labels: {{app: db, tier: a}}}}, spec: {{containers: [{{name: main, image: db, {container}}}]}}}}"
    );
    object(
        "apps/v1",
        kind,
        "db",
        &format!(
            "spec: {{selector: {{matchLabels: {{app: db}}}}, template: {template}, {settings}}}"
        ),
    )
}
