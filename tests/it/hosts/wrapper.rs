use super::chart;
use crate::support::*;

const CLAIM: &str =
    "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: a}\nspec: {volumeMode: Block}\n";

#[test]
fn other_verbs_pass_straight_through_with_their_status() {
    let sandbox = Sandbox::new();
    sandbox.program("helm", r#"printf '[%s]' "$@"; cat; echo said >&2; exit 7"#);
    for args in ["-n install list --strict", "help", "upgrade --help", "lint --strict"] {
        let ran = sandbox.command("unclobber helm").args(args).arg("a b").on("!");
        assert_eq!(
            (ran.code, ran.stdout, &*ran.stderr),
            (7, format!("[{}][a b]!", args.replace(' ', "][")), "said\n")
        );
    }
}

#[test]
fn an_unknown_plugin_may_not_deploy_and_help_shows_our_flags() {
    let sandbox = Sandbox::new();
    sandbox.program("helm", "echo ran");
    let refusal = sandbox.command("unclobber helm spray upgrade web").run().fails(2);
    assert_mentions(&refusal, &["`spray`", "run Helm itself"]);
    let ran = sandbox.command("unclobber helm spray list").run();
    assert!(
        ran.stdout == "ran\n" && ran.stderr.contains("`spray`, so it runs unfiltered"),
        "{ran:?}"
    );
    let help = sandbox.command("unclobber helm --help").run().ok();
    assert_mentions(&help, &["--diff-only", "--with", "--allow ", "unclobber helm help"]);
    assert!(!help.contains("--applier"), "{help}");
}

#[test]
#[ignore = "needs scripts/test"]
fn a_client_dry_run_needs_no_cluster() {
    let sandbox = chart(&[("claim.yaml", CLAIM)]);
    sandbox.write("config", "{current-context: a, contexts: [{name: a, context: {cluster: c}}], clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1'}}]}");
    let install = || {
        sandbox
            .command("unclobber helm install r ./chart --dry-run=client")
            .env("KUBECONFIG", "config")
    };
    assert_mentions(&install().run().ok(), &["kind: PersistentVolumeClaim"]);
    let ran = install().args("--storage-class fast").run();
    assert_mentions(&ran.stderr, &["--dry-run=server"]);
    assert_mentions(&ran.ok(), &["storageClassName: fast"]);
}

#[test]
fn helm_is_told_when_the_wrapper_is_told_to_stop() {
    for signal in ["TERM", "HUP"] {
        let sandbox = Sandbox::new();
        // Under `nohup` a shell cannot catch SIGHUP, and Python can.
        let helm = format!(
            "import os, signal, sys, time
signal.signal(signal.SIG{signal}, lambda *_: (print('cancelled'), sys.exit(9)))
time.sleep(0.2); os.kill(os.getppid(), signal.SIG{signal}); time.sleep(10)"
        );
        sandbox.write("helm.py", helm).program("helm", "exec python3 helm.py");
        let ran = sandbox.command("unclobber helm test web").run();
        assert_eq!((ran.code, &*ran.stdout), (9, "cancelled\n"));
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn warnings_and_errors_are_shown_once() {
    let sandbox = chart(&[(
        "claim.yaml",
        &CLAIM.replace("volumeMode", "storageClassName: slow, volumeName"),
    )]);
    for helm in ["helm", "helm3"] {
        let run = |flags| {
            sandbox
                .command("unclobber --storage-class fast helm template r ./chart")
                .args(flags)
                .env("HELM_BIN", helm)
                .run()
        };
        for (ran, code) in [(run(""), 0), (run("--strict"), 1)] {
            assert_eq!(
                (ran.code, ran.stderr.matches("warning[static-claim]").count()),
                (code, 1),
                "{helm}: {}",
                ran.stderr
            );
        }
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn the_namespace_is_the_one_that_helm_uses() {
    let sandbox = chart(&[("claim.yaml", CLAIM)]);
    let contexts = "contexts: [{name: a, context: {cluster: c, namespace: current}}, {name: b, context: {cluster: c, namespace: chosen}}]";
    sandbox.write("config", format!("current-context: a\nclusters: [{{name: c, cluster: {{server: 'https://127.0.0.1:1'}}}}]\n{contexts}"));
    let rule = |name| format!("{{class: {name}, select: {{namespace: {name}}}, optional: true}}");
    sandbox.write(
        "unclobber.yaml",
        format!("storage: [{}]", ["current", "chosen", "variable", "flag"].map(rule).join(",")),
    );
    for helm in ["helm", "helm3"] {
        let call = |flags| {
            sandbox
                .command("unclobber helm template r ./chart --kubeconfig config")
                .args(flags)
                .env("HELM_BIN", helm)
        };
        let class = |call: Call| call.run().objects()[0]["spec"]["storageClassName"].clone();
        assert_eq!(class(call("")), "current");
        assert_eq!(class(call("--kube-context=b")), "chosen");
        assert_eq!(class(call("").env("HELM_NAMESPACE", "variable")), "variable");
        assert_eq!(class(call("-nflag").env("HELM_NAMESPACE", "variable")), "flag");
    }
}

#[test]
#[ignore = "needs scripts/test"]
fn what_would_bypass_the_filter_is_refused() {
    let sandbox = chart(&[("claim.yaml", CLAIM)]);
    let call = |flags| {
        sandbox.command("unclobber helm template r ./chart --storage-class fast").args(flags)
    };
    assert_mentions(
        &call("--post-renderer ./other").run().fails(2),
        &["./other", "one post-renderer"],
    );
    assert_mentions(
        &call("--output-dir out").env("HELM_BIN", "helm3").run().fails(2),
        &["--output-dir"],
    );
    let named_twice =
        call("--post-renderer=unclobber --post-renderer-args=--storage-class=slow").run().objects();
    assert_eq!(named_twice[0]["spec"]["storageClassName"], "slow");
}
