//! `testdata/generating`, a chart that makes its passwords and certificates anew at each render.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

use crate::support::applier::Applier;
use crate::support::cluster::Cluster;
use crate::support::*;

/// Each Secret's keys, the CA bundle, and each Deployment's pod template.
struct State(BTreeMap<String, String>);

impl State {
    fn of(cluster: &Cluster) -> Self {
        let mut state = BTreeMap::new();
        for object in cluster.get("secrets,deployments -l owner!=helm")["items"].as_array().unwrap()
        {
            let name = object["metadata"]["name"].as_str().unwrap();
            for (key, value) in object["data"].as_object().into_iter().flatten() {
                let text = if key == "keystore" { value.to_string() } else { decoded(value) };
                state.insert(format!("{name}/{key}"), text);
            }
            state.extend(
                object.pointer("/spec/template").map(|it| (format!("pods/{name}"), it.to_string())),
            );
        }
        let webhooks =
            cluster.get(&format!("validatingwebhookconfiguration/{}", cluster.namespace));
        state.insert(
            "caBundle".into(),
            decoded(&webhooks["webhooks"][0]["clientConfig"]["caBundle"]),
        );
        Self(state)
    }

    fn assert_works(&self, cluster: &Cluster) {
        let Self(state) = self;
        cluster.sandbox.write("ca.pem", &state["caBundle"]);
        cluster.command("openssl verify -CAfile ca.pem").on(&state["serving/tls.crt"]).ok();
        let public = |command: &str, pem: &str| cluster.command(command).on(pem).ok();
        assert_eq!(
            public("openssl x509 -noout -pubkey", &state["serving/tls.crt"]),
            public("openssl pkey -pubout", &state["serving/tls.key"])
        );
        let password = &state["database/password"];
        let in_url = state["client/url"].split([':', '@']).nth(2).unwrap().replace('+', " ");
        assert_eq!(percent_encoding::percent_decode_str(&in_url).decode_utf8_lossy(), *password);
        assert_eq!(decoded(&state["client/authorization"][6..].into()), format!("app:{password}"));
        for (user, hash) in state["registry/htpasswd"].lines().filter_map(|it| it.split_once(':')) {
            assert!(bcrypt::verify(&state[&format!("registry/{user}-password")], hash).unwrap());
        }
    }
}

/// Runs `deploy` with each step's arguments, and expects just those things to change.
fn follow(cluster: &Cluster, steps: &[(&str, &str)], deploy: impl Fn(&str) -> String) {
    deploy(steps[0].0);
    let mut before = State::of(cluster);
    for (args, expected) in steps {
        let said = deploy(args);
        let after = State::of(cluster);
        after.assert_works(cluster);
        let changed =
            after.0.iter().filter(|(key, value)| before.0.get(*key) != Some(value)).map(|it| it.0);
        assert_eq!(
            changed.filter(|it| *it != "pods/restless").join(" "),
            *expected,
            "{args}\n{said}"
        );
        assert_ne!(before.0["pods/restless"], after.0["pods/restless"]);
        let mut values = before.0.values().chain(after.0.values()).flat_map(|it| it.lines());
        assert!(values.all(|value| value.len() < 10 || !said.contains(value)), "{said}");
        before = after;
    }
}

const CERTIFICATES: &str = "caBundle pods/webhook serving/tls.crt serving/tls.key";

fn helm_upgrade(real: Applier, args: &str) -> Ran {
    real.helm("unclobber helm upgrade --install r --disable-openapi-validation")
        .arg(repository("testdata/generating"))
        .args(args)
        .run()
}

#[test]
#[ignore = "needs scripts/test"]
fn an_upgrade_changes_what_the_user_changed_and_what_derives_from_it() {
    for name in ["helm", "helm-server-side"] {
        let cluster = Cluster::new();
        let real = Applier { cluster: &cluster, name, is_strict: false };
        let steps = [
            ("", ""),
            ("--set host=new.example.test", "client/app.ini client/url pods/client"),
            (
                "--reuse-values --set dnsName=new.example.test,registryPassword=hush-new",
                "caBundle pods/registry pods/webhook registry/htpasswd registry/robot-password serving/tls.crt serving/tls.key",
            ),
            (
                "--reuse-values --set password=hush-set",
                "client/authorization client/url database/password pods/client",
            ),
            (
                "--reuse-values --set password= --lift-env *TOKEN",
                "client-deployment-env/main.API_TOKEN pods/client",
            ),
        ];
        let token = std::cell::RefCell::new(String::new());
        follow(&cluster, &steps, |args| {
            let ran = helm_upgrade(real, args);
            assert_eq!(ran.code, 0, "{}", ran.stderr);
            if args.is_empty() {
                let env = &cluster.get("deployment/client")["spec"]["template"]["spec"]["containers"]
                    [0]["env"];
                token.replace(env[0]["value"].as_str().unwrap().into());
            }
            ran.stderr
        });
        assert_eq!(State::of(&cluster).0["client-deployment-env/main.API_TOKEN"], *token.borrow());

        // Only Helm 4 lets the filter give a hook the kept password.
        let ran = helm_upgrade(real, "--reuse-values --set migration=true --lift-env *TOKEN");
        match name {
            "helm" => {
                assert_mentions(&ran.stderr, &["error[regenerated-value]: Secret", "/migration"])
            }
            _ => assert_eq!(State::of(&cluster).0["migration/password"], "hush-set"),
        }
    }
}

fn template(cluster: &Cluster, args: &str) -> String {
    let helm = cluster.command(&format!("helm template r -n {} {args}", cluster.namespace));
    helm.arg(repository("testdata/generating")).run().ok()
}

#[test]
#[ignore = "needs scripts/test"]
fn two_renders_and_kubectl_give_the_same_and_a_linked_set_rotates() {
    let cluster = Cluster::new();
    let real = Applier { cluster: &cluster, name: "kubectl", is_strict: false };
    let steps = [
        ("|immutable=true", ""),
        ("--allow regenerated-value=Secret/serving|immutable=true,days=20", CERTIFICATES),
        ("|immutable=true", CERTIFICATES),
        (
            "--allow regenerated-value=Secret/registry|immutable=true",
            "pods/registry registry/admin-password registry/htpasswd",
        ),
    ];
    follow(&cluster, &steps, |args| {
        let (flags, values) = args.split_once('|').unwrap();
        let [first, second] = [(); 2].map(|()| template(&cluster, &format!("--set {values}")));
        cluster.sandbox.write("second.yaml", second);
        let run = |command: &str, input: &str| {
            real.unclobber(command)
                .args("--context local --second-render second.yaml --lift-env *TOKEN")
                .args(flags)
                .on(input)
        };
        let ran = run("", &first);
        let said =
            ran.stderr.clone() + &run("diff", &first).stdout + &run("plan -o json", &first).stdout;
        let output = ran.ok();
        assert_eq!(real.unclobber("check --context local").on(&output).code, 0);
        real.apply(&output).unwrap();
        said
    });
}

#[test]
#[ignore = "needs scripts/test"]
fn without_secret_data_the_fields_are_named_and_keep_warns_of_its_harm() {
    let cluster = Cluster::new();
    let real = Applier { cluster: &cluster, name: "kubectl", is_strict: false };
    let [installed, first, second] =
        ["", "--set registryPassword=new", "--set registryPassword=new"]
            .map(|it| template(&cluster, it));
    cluster.sandbox.write("second.yaml", second);
    let named = |ran: Ran| {
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        let findings = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["id"] == "regenerated-value");
        (
            ran.code,
            findings
                .map(|it| it["path"].as_str().unwrap().rsplit('/').next().unwrap())
                .sorted()
                .join(" "),
        )
    };
    let fields = "admin-password app.ini authorization caBundle checksum~1secret checksum~1secret checksum~1tls \
                  htpasswd keystore password tls.crt tls.key url value";
    let check = "check -o json --second-render second.yaml";
    assert_eq!(named(real.unclobber(check).on(&first)), (0, fields.into()));
    let config = cluster.command("unclobber init --second-render second.yaml").on(&first).ok();
    assert!(config.matches(" /").count() == 14 && !config.contains("keep:"), "{config}");

    real.apply(&installed).unwrap();
    cluster.sandbox.write("live.yaml", real.unclobber("snapshot --context local").on(&first).ok());
    assert_eq!(
        named(real.unclobber(check).args("--live-file live.yaml").on(&first)),
        (1, fields.into())
    );

    cluster.sandbox.write("unclobber.yaml", "keep: [{select: {kind: Secret}, paths: [/data/*]}]");
    assert_mentions(
        &real.unclobber("snapshot --context local").on(&first).stderr,
        &["cannot be used for keep[0]"],
    );
    let warnings = |args| {
        let said = real.unclobber("--context local").args(args).on(&first).stderr;
        said.lines().filter(|line| line.starts_with("warning[kept-value]")).join("\n")
    };
    assert_mentions(&warnings(""), &["/serving", "ValidatingWebhookConfiguration"]);
    assert_mentions(&warnings("--second-render second.yaml"), &["/registry", "did not generate"]);
}

#[test]
#[ignore = "needs scripts/test"]
fn a_chart_with_nothing_random_is_rendered_once() {
    for name in ["helm", "helm-server-side"] {
        let cluster = Cluster::new();
        let real = Applier { cluster: &cluster, name, is_strict: false };
        cluster.sandbox.program(
            "counting",
            &format!("echo \"$@\" >>calls; exec {} \"$@\"", real.helm_program()),
        );
        for tag in ["1", "2"] {
            let upgrade =
                real.helm("unclobber helm upgrade --install r").env("HELM_BIN", "counting");
            upgrade.arg(repository("examples/notes")).args(&format!("--set tag={tag}")).run().ok();
        }
        assert_eq!(cluster.sandbox.read("calls").matches("upgrade").count(), 2);
    }
}
