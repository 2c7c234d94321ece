//! Loopback servers that fail in the ways that real ones do.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::support::*;

const NAMESPACE: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n";

fn reply(status: u16, body: serde_json::Value) -> String {
    format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.to_string().len()
    )
}

fn status(code: u16) -> String {
    reply(code, json!({"kind": "Status", "code": code, "message": "hush"}))
}

/// The filter, against a server that knows its kinds and answers all else with `answer(path)`.
fn served_by(answer: impl Fn(&str) -> String + Send + 'static) -> Call {
    with_kubeconfig(&server(answer), "token: hush")
}

/// Its entry in a kubeconfig.
fn server(answer: impl Fn(&str) -> String + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut connection in listener.incoming().map(Result::unwrap) {
            let head: Vec<_> = BufReader::new(&connection)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let path =
                head[0].strip_prefix("GET ").expect("it only reads").trim_end_matches(" HTTP/1.1");
            let kinds = json!({"resources": [
                {"name": "namespaces", "kind": "Namespace"},
                {"name": "storageclasses", "kind": "StorageClass"},
                {"name": "persistentvolumeclaims", "kind": "PersistentVolumeClaim", "namespaced": true},
            ]});
            let text = if path.ends_with("/v1") { reply(200, kinds) } else { answer(path) };
            drop(connection.write_all(text.as_bytes()));
        }
    });
    format!("server: 'http://{address}'")
}

fn with_kubeconfig(cluster: &str, user: &str) -> Call {
    let config = format!(
        "clusters: [{{name: c, cluster: {{{cluster}}}}}]\nusers: [{{name: u, user: {{{user}}}}}]\ncontexts: [{{name: x, context: {{cluster: c, user: u}}}}]"
    );
    Sandbox::new()
        .write("config", config)
        .command("unclobber --kubeconfig config --context x --applier kubectl --request-timeout 2 --ask-server never")
}

#[track_caller]
fn assert_unreadable(call: Call, parts: &[&str]) {
    let message = call.on(NAMESPACE).fails(3);
    assert_mentions(&message, parts);
    assert!(!message.contains("hush"), "{message}");
}

#[test]
fn an_expired_token() {
    assert_unreadable(served_by(|_| status(401)), &["401", "log in again"]);
}

#[test]
fn a_403() {
    assert_unreadable(served_by(|_| status(403)), &["get namespaces", "--allow lost-metadata"]);
}

#[test]
fn a_server_that_hangs() {
    let hang = |_: &str| {
        std::thread::sleep(Duration::from_secs(60));
        status(404)
    };
    assert_unreadable(served_by(hang), &["no answer in 2 s"]);
}

#[test]
fn a_connection_cut_mid_reply() {
    assert_unreadable(
        served_by(|_| status(200).replace("\"hush\"}", "")),
        &["check the connection"],
    );
}

#[test]
fn a_proxys_page_is_not_an_absent_object() {
    for code in [200, 404] {
        assert_unreadable(served_by(move |_| reply(code, json!("hush"))), &["not an API server"]);
    }
}

#[test]
fn a_busy_server_is_asked_again_but_not_for_ever() {
    let calls = AtomicUsize::new(0);
    let recovering =
        served_by(move |_| status([429, 500, 503, 404][calls.fetch_add(1, Ordering::Relaxed)]));
    assert_eq!(recovering.on(NAMESPACE).ok(), NAMESPACE);
    assert_unreadable(served_by(|_| status(500)), &["500"]);
}

#[test]
fn every_page_of_a_list_is_read() {
    let pages = served_by(|path| {
        match (path.contains("storageclasses"), path.contains("continue=next")) {
            (true, false) => reply(
                200,
                json!({"metadata": {"continue": "next"}, "items": [{"metadata": {"name": "slow"}}]}),
            ),
            (true, true) => reply(200, json!({"items": [{"metadata": {"name": "fast"}}]})),
            _ => status(404),
        }
    });
    pages.on(super::pvc("a", "fast", "1Gi")).ok();
}

/// The filter on a claim of class `fast`, where `classes` answers for the list of classes.
fn listing(classes: impl Fn(&str) -> String + Send + 'static) -> Ran {
    served_by(move |path| if path.contains("storageclasses") { classes(path) } else { status(404) })
        .on(super::pvc("a", "fast", "1Gi"))
}

#[test]
fn a_list_that_goes_in_a_circle_ends() {
    let page = |_: &str| reply(200, json!({"metadata": {"continue": "same"}, "items": []}));
    assert_mentions(&listing(page).fails(3), &["one page of a list twice"]);
}

#[test]
fn a_list_whose_token_has_expired_is_read_whole() {
    listing(|path| match (path.contains("continue="), path.contains("limit=")) {
        (true, _) => status(410),
        (false, true) => reply(200, json!({"metadata": {"continue": "old"}, "items": []})),
        (false, false) => reply(200, json!({"items": [{"metadata": {"name": "fast"}}]})),
    })
    .ok();
}

#[test]
fn a_dropped_connection_and_ten_429s_are_outlasted() {
    let throttled = status(429).replacen("\r\n", "\r\nRetry-After: 0\r\n", 1);
    for (failure, times) in [(String::new(), 2), (throttled, 10)] {
        let calls = AtomicUsize::new(0);
        let answer = move |_: &str| {
            if calls.fetch_add(1, Ordering::Relaxed) < times {
                failure.clone()
            } else {
                status(404)
            }
        };
        served_by(answer).on(NAMESPACE).ok();
    }
}

fn login(script: &str) -> String {
    format!(
        "exec: {{apiVersion: client.authentication.k8s.io/v1, command: sh, args: [-c, {script:?}]}}"
    )
}

#[test]
fn a_credential_plugin_runs_once_and_not_for_ever() {
    let script = r#"echo ran >&2; echo '{"status": {"token": "hush"}}'"#;
    let ran = with_kubeconfig(&server(|_| status(404)), &login(script)).on(NAMESPACE);
    assert_eq!((ran.code, &*ran.stderr), (0, "ran\n"));
    let hanging = with_kubeconfig(&server(|_| status(404)), &login("exec sleep 600"));
    assert_unreadable(hanging, &["login command gave no answer in 2 s"]);
}

#[test]
fn a_credential_plugin_does_not_run_beside_another_login() {
    let user = format!("token: hush, {}", login("echo ran >&2; exit 1"));
    let ran = with_kubeconfig(&server(|_| status(404)), &user).on(NAMESPACE);
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
}

#[test]
fn loopback_is_reached_past_the_environments_proxy() {
    let proxy = server(|_| status(500)).replace("server: ", "").replace('\'', "");
    served_by(|_| status(404)).env("HTTPS_PROXY", proxy).on(NAMESPACE).ok();
}

#[test]
fn a_broken_kubeconfig_is_not_quoted() {
    let server = "server: 'http://127.0.0.1:1'";
    assert_unreadable(with_kubeconfig(server, "token: [hush"), &["kubeconfig is not valid"]);
    let login = "exec: {apiVersion: client.authentication.k8s.io/v1, command: sh, args: [-c, 'echo hush; exit 1'], interactiveMode: Never}";
    assert_unreadable(with_kubeconfig(server, login), &["login command failed"]);
    assert_unreadable(with_kubeconfig(server, "").args("--context other"), &["no context other"]);
}

/// `served_by` fails on any request that is no GET.
#[test]
fn no_dry_run_goes_to_an_aggregated_api() {
    let aggregated = |path: &str| match path.contains("/apiservices/") {
        true => reply(200, json!({"kind": "APIService", "spec": {"service": {"name": "a"}}})),
        false => status(404),
    };
    let input = "apiVersion: example.test/v1\nkind: StorageClass\nmetadata: {name: a}\n";
    let ran = served_by(aggregated).args("--ask-server auto").on(input);
    assert_mentions(&ran.stderr, &["note[not-checked]", "aggregated"]);
    assert_eq!(ran.ok(), input);
    served_by(aggregated).args("--ask-server always").on(input).fails(3);
}
