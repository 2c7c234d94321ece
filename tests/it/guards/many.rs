//! Releases with many objects of one kind.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::server::Server;
use crate::support::*;

fn object(kind: &str, number: usize, field: &str, data: Value) -> Value {
    let metadata = json!({"name": format!("n{number}"), "namespace": "shop"});
    json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, field: data})
}

#[test]
fn they_are_read_as_one_list_or_else_one_by_one() {
    let maps = |text| (0..20).map(move |at| object("ConfigMap", at, "data", json!({"a": text})));
    let server = Server::start(maps("old").skip(1).collect(), &[]);
    let list = "/api/v1/namespaces/shop/ConfigMap";
    let diff = || {
        let line = "unclobber diff --context mock --applier kubectl --ask-server never";
        let report = Sandbox::new().connect(&server).command(line).on(maps("new").join("\n")).ok();
        let reads = std::mem::take(&mut server.state.lock().unwrap().reads);
        (report, reads.iter().filter(|path| path.starts_with(list)).count())
    };
    let (report, reads) = diff();
    assert_mentions(&report, &["1 to create, 19 to update"]);
    assert_eq!(reads, 2);

    server.state.lock().unwrap().forbidden = Some(list.into());
    assert_eq!(diff(), (report, 21));
}

#[test]
fn each_bcrypt_hash_finds_the_password_beside_it() {
    let render = |seed: u8| {
        let secret = |at: u8| {
            let salt = [seed, at, 7, 9].repeat(4).try_into().unwrap();
            let hash = |text: &str| bcrypt::hash_with_salt(text, 4, salt).unwrap().to_string();
            let password = hash("a").replace(['.', '/'], "x")[40..].to_owned();
            let data = json!({"password": password, "htpasswd": format!("a:{}", hash(&password))});
            object("Secret", at.into(), "stringData", data)
        };
        (0..60).map(secret).join("\n")
    };
    let sandbox = Sandbox::new();
    sandbox.write("live.json", render(1)).write("second.json", render(2));
    let line = "unclobber diff --applier kubectl --live-file live.json --second-render second.json";
    assert_mentions(&sandbox.command(line).on(render(3)).ok(), &["60 unchanged"]);
}
