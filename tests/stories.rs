//! Runs each story of `testdata/stories` as a test of its own, under each Helm that it is for.

#[path = "it/support/mod.rs"]
#[allow(dead_code, reason = "the other tests use the rest")]
mod support;

use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};
use support::cluster::Cluster;
use support::repository;

fn main() {
    let pattern = repository("testdata/stories/*.sh");
    let mut trials = Vec::new();
    for story in glob::glob(pattern.to_str().unwrap()).unwrap().map(Result::unwrap) {
        let text = std::fs::read_to_string(&story).unwrap();
        let only = text.lines().find_map(|line| line.strip_prefix("# helm: "));
        for helm in only.map_or(vec!["helm", "helm3"], |only| vec![only]) {
            let name = format!("stories::{}::{helm}", story.file_stem().unwrap().display());
            let (story, helm) = (story.clone(), helm.to_owned());
            // They need what `scripts/test` provides.
            trials.push(Trial::test(name, move || run(&story, &helm)).with_ignored_flag(true));
        }
    }
    let mut arguments = Arguments::from_args();
    let threads = std::env::var("RUST_TEST_THREADS").ok().and_then(|count| count.parse().ok());
    arguments.test_threads = arguments.test_threads.or(threads);
    libtest_mimic::run(&arguments, trials).exit();
}

fn run(story: &Path, helm: &str) -> Result<(), Failed> {
    let cluster = Cluster::new().with_classes();
    let ran = (cluster.command("bash -c").arg(r#". "$0"; . "$1"; . "$2"; . "$3""#))
        .arg(repository("testdata/stories/prelude.bash"))
        .arg(repository("testdata/stories/cures.bash"))
        .arg(repository("testdata/stories/gates.bash"))
        .arg(story)
        .env("NS", &cluster.namespace)
        .env("HELM_BIN", helm)
        .run();
    if ran.code == 0 { Ok(()) } else { Err((ran.stdout + &ran.stderr).into()) }
}
