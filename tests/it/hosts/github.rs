//! The GitHub Action's script, against a mock of GitHub. It installs the real binary from a real archive.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::gate::{CLAIM, repository_with_an_app};
use crate::support::*;

struct GitHub {
    sandbox: Sandbox,
    server: Child,
    address: String,
}

impl GitHub {
    fn with(comments: &[Value]) -> Self {
        let sandbox = repository_with_an_app();
        // Packing the whole binary would take most of the test's time.
        sandbox.program("unclobber", &format!("env >\"$HOME.env\"; exec '{BINARY}' \"$@\""));
        let pack = r#"for target in {x86_64,aarch64}-{unknown-linux-musl,apple-darwin}; do
                "$0" "$target" bin/unclobber
            done
            rm bin/unclobber && cd dist && sha256sum unclobber-* >SHA256SUMS"#;
        sandbox.command("bash -ec").arg(pack).arg(repository("scripts/pack-release")).run().ok();
        let base = sandbox.command("git rev-parse HEAD").within("checkout").run().ok();
        let pull = json!({"number": 7, "base": {"sha": base.trim()}, "head": {"sha": "c0ffee"}});
        sandbox.write("event.json", json!({"pull_request": pull}).to_string());
        sandbox.write("comments.json", json!(comments).to_string());

        let mut server = Command::new("python3")
            .arg(repository("testdata/github/server.py"))
            .current_dir(sandbox.path(""))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { sandbox, server, address: format!("http://127.0.0.1:{port}") }
    }

    /// The step of `action.yml`, with its own command and variables.
    fn action(&self, inputs: &[(&str, &str)]) -> Call {
        let action = &objects(&std::fs::read_to_string(repository("action.yml")).unwrap())[0];
        let step = &action["runs"]["steps"][0];
        let mut call = (self.sandbox.command("bash -ec").arg(step["run"].as_str().unwrap()))
            .within("checkout")
            .env("GITHUB_ACTION_PATH", repository(""))
            .env("GITHUB_SERVER_URL", &self.address)
            .env("GITHUB_API_URL", format!("{}/api", self.address))
            .env("GITHUB_REPOSITORY", "team/platform")
            .env("GITHUB_EVENT_NAME", "pull_request")
            .env("GITHUB_EVENT_PATH", self.sandbox.path("event.json"))
            .env("GITHUB_STEP_SUMMARY", self.sandbox.path("summary"))
            .env("GITHUB_OUTPUT", self.sandbox.path("output"));
        let usual = [("app", "apps"), ("token", "write"), ("action_repository", "tools/unclobber")];
        for (variable, expression) in step["env"].as_object().unwrap() {
            let name = expression.as_str().unwrap().split(['.', ' ']).nth(2).unwrap();
            let given = inputs.iter().chain(&usual).find(|(input, _)| *input == name);
            let default = action["inputs"][name]["default"].as_str().unwrap_or_default();
            call = call.env(variable, given.map_or(default, |(_, value)| value));
        }
        call
    }

    fn comments(&self) -> Vec<String> {
        let all: Vec<Value> = serde_json::from_str(&self.sandbox.read("comments.json")).unwrap();
        all.iter().map(|comment| comment["body"].as_str().unwrap().into()).collect()
    }

    fn drop_the_claim(&self) {
        std::fs::remove_file(self.sandbox.path(CLAIM)).unwrap();
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

#[test]
fn one_comment_follows_the_pull_request() {
    let marker = "<!-- unclobber unclobber -->\n";
    let forged = |id| json!({"id": id, "user": {"login": "a", "type": "User"}, "body": marker});
    let github = GitHub::with(&Vec::from_iter((0..120).map(forged)));
    github.action(&[]).run().ok();
    assert!(!github.comments()[120].contains("pruned-state"));
    assert!(!github.sandbox.read("home.env").contains("INPUT_TOKEN"));

    github.drop_the_claim();
    assert_eq!(github.action(&[]).run().code, 1);
    let comments = github.comments();
    assert_eq!(comments.len(), 121);
    assert!(comments[..120].iter().all(|body| body == marker));
    assert_mentions(&comments[120], &["pruned-state", "c0ffee"]);
    assert_eq!(github.sandbox.read("output"), "exit-code=0\nexit-code=1\n");

    github.action(&[("name", "other"), ("args", "--allow 'pruned-state'")]).run().ok();
    assert_eq!(github.comments().len(), 122);

    assert_eq!(github.action(&[("app", "$(touch ran)")]).run().code, 2);
    assert_mentions(&github.comments()[120], &["could not check", "$(touch ran)"]);
}

#[test]
fn a_fork_gets_the_verdict_and_no_comment() {
    let github = GitHub::with(&[]);
    assert_mentions(&github.action(&[("token", "read")]).run().ok(), &["::warning::"]);
    github.drop_the_claim();
    assert_eq!(github.action(&[("token", "read")]).run().code, 1);
    assert_mentions(&github.sandbox.read("summary"), &["pruned-state"]);
    assert!(github.comments().is_empty());
}

#[test]
fn nothing_runs_unless_the_archive_and_the_event_are_right() {
    let github = GitHub::with(&[]);
    let stops = |call: Call, reason: &str| {
        let ran = call.run();
        assert_eq!(ran.code, 2, "{}", ran.stderr);
        assert_mentions(&ran.stdout, &[reason]);
        assert!(!github.sandbox.path("home.env").exists());
    };
    stops(github.action(&[("sha256", "00")]), "should have 00");
    stops(github.action(&[("version", "v9.9.9")]), "cannot download");
    stops(github.action(&[]).env("GITHUB_EVENT_NAME", "pull_request_target"), "on: pull_request");
    github.sandbox.command("bash -c").arg("echo | tee -a dist/*.tar.gz").run().ok();
    stops(github.action(&[]), "it was not run");
}
