//! Too slow for every run, and they leave the API server unfit for other tests:
//! `scripts/test long::every_field`, or `scripts/test long::corpus_under::helm_3`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::cluster::upgrades::case::APPLIERS;
use crate::cluster::{one_field, optional_fields, simulation};
use crate::corpus::files;
use crate::support::applier::Applier;
use crate::support::cluster::{Cluster, install_crd};
use crate::support::read_by_kubectl;

#[test]
#[ignore = "needs scripts/test"]
fn every_field() {
    APPLIERS.into_iter().for_each(|applier| one_field::compare(applier, |_| true));
}

#[test]
#[ignore = "needs scripts/test"]
fn every_optional_field() {
    optional_fields::compare(|_, _| true);
}

#[test]
#[ignore = "needs scripts/test"]
fn many_sequences_lose_nothing() {
    let seed = |name, default| std::env::var(name).map_or(default, |seed| seed.parse().unwrap());
    let seeds = seed("FIRST_SEED", 0)..seed("LAST_SEED", 199) + 1;
    assert_eq!(simulation::losses(seeds, None).join("\n\n"), "");
}

#[test]
#[ignore = "needs scripts/test"]
fn the_simulation_fails_without_any_one_data_guard() {
    let is_never_missed = |guard: &&str| {
        let loss = (0..30).find_map(|seed| simulation::losses(seed..seed + 1, Some(guard)).pop());
        println!("without {guard}: {:?}", loss.as_ref().and_then(|loss| loss.lines().next()));
        loss.is_none()
    };
    let guards = simulation::GUARDS.into_iter().map(|(guard, _)| guard);
    assert_eq!(Vec::from_iter(guards.filter(is_never_missed)), [""; 0]);
}

#[test]
#[ignore = "needs $UNCLOBBER_SCHEMAS"]
fn every_schema() {
    crate::corpus::schemas::survey();
}

#[test]
#[ignore = "needs $UNCLOBBER_DATABASES"]
fn database_versions() {
    crate::cluster::database_versions::compare();
}

/// Each stream is installed and then applied again. Where that succeeds, `check` must pass it,
/// and its diff must be empty.
fn corpus(applier: &str) {
    let (mut alarms, mut passed) = (Vec::new(), [0, 0]);
    for (name, input) in files("UNCLOBBER_CORPUS") {
        let cluster = Cluster::new();
        let real = Applier { cluster: &cluster, name: applier, is_strict: true };
        let objects = prepared(&cluster, &input);
        let input = stream(objects.iter());
        for (round, passed) in passed.iter_mut().enumerate() {
            let check = real.unclobber("check --context local --allow unknown-class").on(&input);
            for when in ["auto", "never"].into_iter().filter(|_| round == 1 && check.code == 0) {
                let diff = real.unclobber("diff --context local --allow unknown-class -o json");
                let diff: Value = serde_json::from_str(
                    &diff.args(&format!("--ask-server {when}")).on(&input).ok(),
                )
                .unwrap();
                // With no dry run, and no patch to go by, a CRD's defaults look like changes.
                let is_blind =
                    when == "never" && (applier.ends_with("server-side") || applier == "replace");
                let is_custom = |it: &Value| {
                    it["group"]
                        .as_str()
                        .is_some_and(|it| it.contains('.') && !it.ends_with("k8s.io"))
                };
                let changed = diff["objects"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter(|it| !(is_blind && is_custom(it)));
                alarms
                    .extend(changed.map(|it| format!("{name}, {when}: {:.1500}", it.to_string())));
            }
            match real.apply(&input) {
                Ok(()) if check.code == 0 => *passed += 1,
                Ok(()) => {
                    alarms.push(format!("{name}, round {round}: {}{}", check.stdout, check.stderr))
                }
                Err(why) => {
                    let why =
                        why.lines().find(|line| !line.starts_with("Warning")).unwrap_or_default();
                    println!("{name}, round {round}: check exits {}; {why:.200}", check.code);
                    break;
                }
            }
        }
        let is_in_the_way = |it: &&Value| {
            ["Cluster", "Webhook", "APIService", "Class"].iter().any(|word| {
                it["kind"].as_str().unwrap().contains(word) && it["metadata"]["namespace"].is_null()
            })
        };
        let in_the_way = stream(objects.iter().filter(is_in_the_way));
        real.kubectl("delete --wait=false --ignore-not-found -f -").on(in_the_way);
    }
    println!("{applier}: {} installed, {} applied again", passed[0], passed[1]);
    assert!(alarms.is_empty() && passed[1] > 10, "{}", alarms.join("\n"));
}

/// Moves a stream to namespaces of its own, and makes those and the CRDs that it expects. No pod
/// runs here, so its hooks go.
fn prepared(cluster: &Cluster, input: &str) -> Vec<Value> {
    let mut objects = read_by_kubectl(input).unwrap();
    objects.retain(|it| it["metadata"]["annotations"]["helm.sh/hook"].is_null());
    let (mut needed, mut rendered) = (BTreeSet::new(), BTreeSet::new());
    for object in &mut objects {
        let (key, names) = match object["kind"] == "Namespace" {
            true => ("name", &mut rendered),
            false => ("namespace", &mut needed),
        };
        if let Some(Value::String(name)) = object["metadata"].get_mut(key) {
            *name = format!("{}-{name}", cluster.namespace);
            names.insert(name.clone());
        }
    }
    for namespace in needed.difference(&rendered) {
        cluster.kubectl("create namespace").arg(namespace).run();
    }
    crate::corpus::crds_of(&objects).for_each(|stem| assert!(install_crd(stem)));
    objects
}

fn stream<'a>(objects: impl Iterator<Item = &'a Value>) -> String {
    objects.map(|object| format!("---\n{object}\n")).collect()
}

mod corpus_under {
    macro_rules! under {
        ($($test:ident: $applier:literal),*) => {$(
            #[test]
            #[ignore = "needs scripts/test"]
            fn $test() {
                super::corpus($applier);
            }
        )*};
    }

    under!(kubectl: "kubectl", server_side: "server-side", replace: "replace", helm_3: "helm", helm_4: "helm-server-side");
}

/// The stories of `testdata/real`. Its README says what `$UNCLOBBER_PROGRAMS` must hold.
mod real_programs {
    use crate::support::{Sandbox, repository};

    fn run(story: &str, helm: &str) {
        let programs = std::env::var_os("UNCLOBBER_PROGRAMS").expect("see testdata/real/README.md");
        let sandbox = Sandbox::new();
        let ran = (sandbox.command("env").arg(repository("scripts/isolated")).args("bash -c"))
            .arg(r#"cd "$0"; . "$1/stories/prelude.bash"; . "$1/real/prelude.bash"; . "$1/real/$2.sh""#)
            .arg(sandbox.path(""))
            .arg(repository("testdata"))
            .arg(story)
            .env("UNCLOBBER_PROGRAMS", programs)
            .env("HELM_BIN", helm)
            .run();
        println!("{}", ran.stdout);
        assert_eq!(ran.code, 0, "{}", ran.stderr);
    }

    macro_rules! stories {
        ($($test:ident: $story:literal under $helm:literal),*) => {$(
            #[test]
            #[ignore = "needs scripts/test"]
            fn $test() {
                run($story, $helm);
            }
        )*};
    }

    stories!(
        flux_changes: "flux-changes" under "helm",
        minio: "minio" under "helm",
        knative: "knative" under "helm",
        percona_mongodb: "percona-mongodb" under "helm",
        flux: "flux" under "helm",
        helm_diff_3: "helm-diff" under "helm3",
        helm_diff_4: "helm-diff" under "helm"
    );
}
