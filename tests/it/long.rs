//! Too slow for every run, and they leave the API server unfit for other tests:
//! `scripts/test long::every_field`, or `scripts/test long::corpus_under::helm_3`.

use crate::cluster::one_field;
use crate::cluster::upgrades::case::APPLIERS;
use crate::corpus::files;
use crate::support::applier::Applier;
use crate::support::cluster::{Cluster, install_crd};

#[test]
#[ignore = "needs scripts/test"]
fn every_field() {
    APPLIERS.into_iter().for_each(|applier| one_field::compare(applier, |_| true));
}

/// Each stream is installed and then applied again. Where that succeeds, `check` must pass it,
/// and its diff must be empty.
fn corpus(applier: &str) {
    let (mut alarms, mut passed) = (Vec::new(), [0, 0]);
    for (name, input) in files("UNCLOBBER_CORPUS") {
        let cluster = Cluster::new();
        let real = Applier { cluster: &cluster, name: applier, is_strict: true };
        let input = prepared(&cluster, &input);
        for (round, passed) in passed.iter_mut().enumerate() {
            let check = real.unclobber("check --context local --allow unknown-class").on(&input);
            for when in ["auto", "never"].into_iter().filter(|_| round == 1 && check.code == 0) {
                let diff = real.unclobber(&format!("diff --context local --detailed-exitcode --allow unknown-class --ask-server {when}")).on(&input);
                alarms.extend(
                    (diff.code != 0)
                        .then(|| format!("{name}, {when}: {:.1500}{}", diff.stdout, diff.stderr)),
                );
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
        // One with no pods behind it would break every later client.
        cluster
            .kubectl("delete apiservices -l !kube-aggregator.kubernetes.io/automanaged")
            .run()
            .ok();
    }
    println!("{applier}: {} installed, {} applied again", passed[0], passed[1]);
    assert!(alarms.is_empty() && passed[1] > 10, "{}", alarms.join("\n"));
}

/// Makes the namespaces and CRDs that a stream expects. No pod runs here, so its hooks go.
fn prepared(cluster: &Cluster, input: &str) -> String {
    let is_hook = |document: &&str| document.contains("helm.sh/hook");
    let input = itertools::join(input.split("\n---\n").filter(|it| !is_hook(it)), "\n---\n");
    let objects = crate::support::read_by_kubectl(&input).unwrap();
    let has = |kind: &str, name: &str| {
        objects.iter().any(|it| it["kind"] == kind && it["metadata"]["name"] == name)
    };
    let namespaces = objects.iter().filter_map(|it| it["metadata"]["namespace"].as_str());
    for namespace in itertools::Itertools::unique(namespaces).filter(|it| !has("Namespace", it)) {
        cluster.kubectl("create namespace").arg(namespace).run();
    }
    crate::corpus::crds_of(&objects).for_each(|stem| assert!(install_crd(stem)));
    input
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
