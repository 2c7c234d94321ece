//! Plants a secret in each place where one can come in, and looks for it in all that comes out.

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

/// Texts that give a secret away by their shape.
const SHAPES: [&str; 12] = [
    "password = SECRET",
    "password: |\n  SECRET\nport: 1",
    "postgres://app:SECRET@db/shop",
    "--api-token=SECRET",
    r#"{"clientSecret": "SECRET"}"#,
    "<user><password>SECRET</password></user>",
    "CREATE ROLE app LOGIN PASSWORD 'SECRET';",
    "CREATE USER app IDENTIFIED BY 'SECRET';",
    r#"proxy_set_header Authorization "Bearer SECRET";"#,
    "Authorization: Basic SECRET",
    "-----BEGIN PRIVATE KEY-----\nSECRET\n-----END PRIVATE KEY-----",
    "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  word: SECRET",
];

struct Planter {
    random: TestRng,
    planted: Vec<String>,
}

impl Planter {
    fn plant(&mut self, secret: String) -> String {
        self.planted.push(secret.clone());
        secret
    }

    fn word(&mut self) -> String {
        let word = format!("W{:x}7", self.random.random::<u64>());
        self.plant(word)
    }

    fn digits(&mut self) -> u64 {
        let number = self.random.random_range(1_000_000_000..9_000_000_000_u64);
        self.plant(number.to_string());
        number
    }

    fn shapes(&mut self) -> Vec<String> {
        SHAPES.iter().map(|shape| shape.replace("SECRET", &self.word())).collect()
    }

    /// One version of a release. Each call plants other secrets.
    fn release(&mut self) -> Vec<Value> {
        let (copied, pin, marked_up) = (self.word(), self.digits(), self.word());
        let files =
            self.shapes().into_iter().enumerate().map(|(at, text)| (format!("file-{at}"), text));
        let copies = [format!("login as {copied}"), format!("<a>{marked_up}&amp;&lt;</a>")];
        let files = files
            .chain(copies.into_iter().enumerate().map(|(at, text)| (format!("copy-{at}"), text)));
        let mut arguments = vec!["--password".into(), self.word(), copied.clone()];
        arguments.extend(self.shapes());
        let container = json!({
            "name": "main", "image": "postgres:16", "args": arguments,
            "env": [{"name": "DB_PASSWORD", "value": self.word()}, {"name": "OTHER", "value": self.word()}],
            "envFrom": [{"secretRef": {"name": "outside"}}],
            "volumeMounts": [{"name": "data", "mountPath": "/data"}],
        });
        let pod = json!({"spec": {"containers": [container], "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}});
        let data = json!({"word": BASE64_STANDARD.encode(copied), "pin": BASE64_STANDARD.encode(pin.to_string())});
        vec![
            object(
                "v1",
                "Secret",
                json!({"data": data, "stringData": {"marked": format!("{marked_up}&<")}}),
            ),
            object("v1", "ConfigMap", json!({"immutable": true, "data": Value::from_iter(files)})),
            object("apps/v1", "Deployment", json!({"spec": {"template": pod}})),
            object(
                "example.test/v1",
                "Db",
                json!({
                    "metadata": {"annotations": {"api-token": self.word()}},
                    "spec": {"adminPassword": self.word(), "password": self.digits(), "pin": pin},
                }),
            ),
        ]
    }
}

fn object(api_version: &str, kind: &str, rest: Value) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "app", "namespace": "shop"}});
    json_patch::merge(&mut object, &rest);
    object
}

/// As the cluster has it: with kubectl's record, and with a field that someone has set by hand.
fn as_live(mut object: Value, by_hand: String) -> Value {
    let edit = json!({"manager": "kubectl-edit", "operation": "Update", "fieldsV1": {"f:spec": {"f:rootPassword": {}}}});
    let record = json!({"kubectl.kubernetes.io/last-applied-configuration": object.to_string()});
    let changes = json!({"metadata": {"annotations": record, "managedFields": [edit]}, "spec": {"rootPassword": by_hand}});
    json_patch::merge(&mut object, &changes);
    object
}

fn stream(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{object}\n")).collect()
}

#[test]
fn no_planted_secret_comes_out() {
    let seeds = std::env::var("SEEDS").map_or(1, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut planter = Planter { random, planted: Vec::new() };
        let (outside, by_hand) = (planter.word(), planter.word());
        let mut live =
            Vec::from_iter(planter.release().into_iter().map(|old| as_live(old, by_hand.clone())));
        live.push(object("v1", "Secret", json!({"metadata": {"name": "outside"}, "data": {"word": BASE64_STANDARD.encode(&outside)}})));
        let mut input = planter.release();
        input[1]["data"]["outside"] = format!("say {outside}").into();

        let sandbox = Sandbox::new();
        sandbox.write("live.yaml", stream(&live)).write("input.yaml", stream(&input));
        sandbox.write("broken.yaml", stream(&input).replace(r#""kind":"Db""#, r#""kind":["#));
        sandbox.write(
            "patch.yaml",
            "patches: [{json: [{op: test, path: /spec/adminPassword, value: a}]}]",
        );
        sandbox.write("tmp/.keep", "");
        let mut printed = String::new();
        let mut run = |words: &str| {
            let call = sandbox.command(&format!("unclobber {words} --log-file log"));
            let ran = call.env("TMPDIR", sandbox.path("tmp")).run();
            printed += &(ran.stdout.clone() + &ran.stderr);
            ran
        };
        let against = "--live-file live.yaml --applier kubectl --lift-env *PASSWORD* input.yaml";
        for format in ["text", "json", "markdown", "github"] {
            assert_eq!(run(&format!("diff -o {format} --expand {against}")).code, 1);
            assert_eq!(run(&format!("plan -o {format} {against}")).code, 1);
            assert_eq!(
                run(&format!(
                    "check -o {format} --live-file live.yaml --applier replace input.yaml"
                ))
                .code,
                1
            );
        }
        run(&format!("--verbose {against}")).fails(1);
        run("-c patch.yaml input.yaml").fails(1);
        run("--protect broken.yaml").fails(2);
        run("--live-file broken.yaml --applier kubectl input.yaml").fails(3);
        assert!(run(&format!("snapshot {against}")).ok().contains("rootPassword"));

        printed += &sandbox.read("log");
        assert_eq!(std::fs::read_dir(sandbox.path("tmp")).unwrap().count(), 1);
        for secret in &planter.planted {
            let texts = SHAPES.map(|shape| shape.replace("SECRET", secret));
            let digests =
                texts.iter().chain([secret]).map(|text| hex::encode(Sha256::digest(text)));
            for spelling in digests.chain([secret.clone(), BASE64_STANDARD.encode(secret)]) {
                let line = printed.lines().find(|line| line.contains(&spelling));
                assert_eq!(line, None, "seed {seed}");
            }
        }
    }
}
