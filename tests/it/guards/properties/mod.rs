//! What holds for every catalog row and every guard. `SEEDS=N` tries more upgrades of each row.

mod sample;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::support::*;
use sample::Sample;

/// From a snapshot these copy no value, by design.
const STALE: [&str; 3] = ["[autoscaled-replicas]", "[injected-ca]", "does not store the value"];

/// These need an API server, Helm, a second render or a workload with data. The upgrade cases and
/// the stories test them.
const ELSEWHERE: [&str; 11] = [
    "helm-limit",
    "server-rejects",
    "regenerated-value",
    "moved-mount",
    "data-version",
    "lost-address",
    "foreign-deletion",
    "foreign-namespace",
    "lost-key",
    "lost-protection",
    "stale-pods",
];

/// With this many seeds, the samples trigger each guard that is not in `ELSEWHERE`. Fewer seeds
/// skip that check, so `scripts/test` must set `SEEDS` to at least this.
const ENOUGH_SEEDS: usize = 5;

#[test]
fn snapshots_agree_second_runs_change_nothing_and_no_secret_shows() {
    let seeds: usize = std::env::var("SEEDS").map_or(1, |seeds| seeds.parse().unwrap());
    let rows = catalog_rows();
    let samples = rows.iter().flat_map(|row| {
        // The more a row says, the more there is to get wrong.
        let count = (seeds * row.to_string().len() / 400).clamp(1, seeds);
        (0..if row["api"]
            .as_object()
            .is_some_and(|api| api.keys().any(|key| key != "clusterScoped"))
        {
            2 * seeds
        } else {
            count
        })
            .map(|seed| Sample::new(row, seed as u64))
    });
    let samples = Vec::from_iter(samples);
    let compared: Vec<String> = samples.par_iter().filter_map(judge).collect();

    assert!(compared.len() * 10 > samples.len() * 8, "only {} were compared", compared.len());
    if seeds >= ENOUGH_SEEDS {
        assert_every_guard_speaks(&compared.concat());
    }
}

fn assert_every_guard_speaks(findings: &str) {
    let ids = unclobber("explain").run().ok();
    let ids = ids.lines().filter_map(|line| line.split(' ').next());
    let unseen: BTreeSet<_> = ids
        .filter(|id| unclobber("explain").arg(id).run().ok().contains("Switch it off"))
        .filter(|id| !ELSEWHERE.contains(id) && !findings.contains(&format!("[{id}]")))
        .collect();
    assert!(unseen.is_empty(), "no sample meets {unseen:?}");
}

/// The findings, unless the snapshot said that it could not serve.
fn judge(sample: &Sample) -> Option<String> {
    let Sample { applier, config, input, live } = sample;
    let sandbox = Sandbox::new();
    sandbox.write("unclobber.yaml", config).write("live.yaml", live);
    let run = |args: &str, input: &str| {
        sandbox
            .command(&format!("unclobber {args} -n ns --applier {applier} --release r"))
            .on(input)
    };
    let about = format!("--applier {applier}\n{config}\n# input\n{input}# live\n{live}");

    let online = run("--live-file live.yaml", input);
    assert!(online.code < 2, "{}\n{about}", online.stderr);
    if online.code == 0 {
        let again = run("--live-file live.yaml", &online.stdout);
        assert!(again.stdout == online.stdout, "{again:#?}\n{about}");
    }
    let snapshot = run("snapshot --live-file live.yaml", input).ok();
    sandbox.write("snapshot.yaml", &snapshot);
    let offline = run("--live-file snapshot.yaml", input);
    let plan = run("plan --live-file live.yaml", input).stdout;
    for shown in [&online.stderr, &offline.stderr, &snapshot, &plan] {
        assert!(!leaks(shown), "{shown}\n{about}");
    }
    assert!(!offline.stdout.contains("<withheld>"), "{}\n{about}", offline.stdout);

    if offline.code == 3 || offline.stderr.contains("[not-checked]") {
        return None;
    }
    let is_stale = STALE.iter().any(|id| offline.stderr.contains(id));
    assert!(
        is_stale || offline.stdout == online.stdout && said(&offline) == said(&online),
        "{}\nfrom the snapshot:\n{}\n{about}\n{snapshot}",
        online.stderr,
        offline.stderr
    );
    Some(offline.stderr)
}

/// Where one finding stands for several changes, a snapshot points to the first that it can see.
/// It cannot tell drift in a value that it withholds.
fn said(ran: &Ran) -> Vec<&str> {
    let findings = ran.stderr.split("  see: ").filter(|it| !it.contains("would revert"));
    let is_place = |line: &&str| line.starts_with("  at ") || line.starts_with("  in ");
    findings
        .flat_map(str::lines)
        .filter(|it| !is_place(it) && !it.starts_with("unclobber explain"))
        .collect()
}
