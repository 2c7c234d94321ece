//! Runs each story of `testdata/stories`, under each Helm that it is for.

use crate::support::cluster::Cluster;
use crate::support::*;

fn run_stories_about(subject: &str) {
    let pattern = repository(&format!("testdata/stories/{subject}-*.sh"));
    let stories =
        Vec::from_iter(glob::glob(pattern.to_str().unwrap()).unwrap().map(Result::unwrap));
    assert!(!stories.is_empty(), "no story is about {subject}");
    let mut failures = Vec::new();
    for story in stories {
        let text = std::fs::read_to_string(&story).unwrap();
        let only = text.lines().find_map(|line| line.strip_prefix("# helm: "));
        for helm in only.map_or(vec!["helm", "helm3"], |only| vec![only]) {
            let cluster = Cluster::new().with_classes();
            let ran = (cluster.command("bash -c").arg(r#". "$0"; . "$1""#))
                .arg(repository("testdata/stories/prelude.bash"))
                .arg(&story)
                .env("NS", &cluster.namespace)
                .env("HELM_BIN", helm)
                .run();
            if ran.code != 0 {
                failures.push(format!(
                    "{} under {helm}:\n{}{}",
                    story.display(),
                    ran.stdout,
                    ran.stderr
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs scripts/test"]
fn generated_values() {
    run_stories_about("generated");
}

#[test]
#[ignore = "needs scripts/test"]
fn predictions() {
    run_stories_about("predict");
}

#[test]
#[ignore = "needs scripts/test"]
fn data() {
    run_stories_about("data");
}

#[test]
#[ignore = "needs scripts/test"]
fn audits() {
    run_stories_about("audit");
}

#[test]
#[ignore = "needs scripts/test"]
fn pruning() {
    run_stories_about("prune");
}

#[test]
#[ignore = "needs scripts/test"]
fn reviews() {
    run_stories_about("review");
}

#[test]
#[ignore = "needs scripts/test"]
fn hosts() {
    run_stories_about("host");
}
