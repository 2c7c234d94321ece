//! An API server on loopback that holds some objects, and can forbid one read.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use serde_json::{Value, json};

/// The kinds that the guards ask for on their own, and whether each has a namespace.
const ASKED_FOR: [(&str, &str, bool); 16] = [
    ("v1", "Namespace", false),
    ("v1", "PersistentVolume", false),
    ("v1", "PersistentVolumeClaim", true),
    ("v1", "Secret", true),
    ("v1", "ConfigMap", true),
    ("v1", "Service", true),
    ("v1", "ServiceAccount", true),
    ("v1", "Pod", true),
    ("apps/v1", "Deployment", true),
    ("apps/v1", "StatefulSet", true),
    ("apps/v1", "DaemonSet", true),
    ("batch/v1", "CronJob", true),
    ("batch/v1", "Job", true),
    ("autoscaling/v1", "HorizontalPodAutoscaler", true),
    ("networking.k8s.io/v1", "Ingress", true),
    ("storage.k8s.io/v1", "StorageClass", false),
];

pub struct Server {
    pub address: SocketAddr,
    pub state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// The path of each read of objects.
    pub reads: Vec<String>,
    pub forbidden: Option<String>,
    is_stopped: bool,
}

impl Server {
    /// `rendered` are objects whose kinds it must serve too.
    pub fn start(live: Vec<Value>, rendered: &[Value]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        let (state, kinds) = (server.state.clone(), kinds(&live, rendered));
        std::thread::spawn(move || {
            for mut connection in listener.incoming().flatten() {
                let mut state = state.lock().unwrap();
                if state.is_stopped {
                    return;
                }
                let lines = BufReader::new(&connection).lines().map_while(Result::ok);
                let head = lines.take_while(|line| !line.is_empty()).collect_vec();
                let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else {
                    continue;
                };
                let (code, body) = answer(target, &live, &kinds, &mut state);
                let body = body.to_string();
                let length = body.len();
                let head =
                    format!("HTTP/1.1 {code} X\r\nConnection: close\r\nContent-Length: {length}");
                _ = connection.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
            }
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.lock().unwrap().is_stopped = true;
        _ = TcpStream::connect(self.address);
    }
}

fn kinds(live: &[Value], rendered: &[Value]) -> Vec<(String, String, bool)> {
    let kind_of = |object: &Value, is_live: bool| {
        let text = |key: &str| object[key].as_str().unwrap().to_owned();
        (text("apiVersion"), text("kind"), !is_live || object["metadata"]["namespace"].is_string())
    };
    let asked_for = ASKED_FOR.map(|(version, kind, scoped)| (version.into(), kind.into(), scoped));
    let live = live.iter().map(|object| kind_of(object, true));
    let all = live.chain(asked_for).chain(rendered.iter().map(|object| kind_of(object, false)));
    all.unique_by(|(version, kind, _)| (version.clone(), kind.clone())).collect()
}

/// A resource has the name of its kind here. The client learns that from discovery.
fn answer(
    target: &str,
    live: &[Value],
    kinds: &[(String, String, bool)],
    state: &mut State,
) -> (u16, Value) {
    let failure = |code| (code, json!({"kind": "Status", "code": code}));
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let steps = path.split('/').skip(2).collect_vec();
    let version_steps = if path.starts_with("/api/") { 1 } else { 2 };
    let Some((version, rest)) = steps.split_at_checked(version_steps) else { return failure(404) };
    let (namespace, kind, name) = match *rest {
        [] => {
            let served = kinds.iter().filter(|(own, ..)| *own == version.join("/"));
            let entries = served
                .map(|(_, kind, scoped)| json!({"name": kind, "kind": kind, "namespaced": scoped}));
            return (200, json!({"resources": entries.collect_vec()}));
        }
        ["namespaces", namespace, kind, ref name @ ..] => (Some(namespace), kind, name.first()),
        [kind, ref name @ ..] => (None, kind, name.first()),
    };
    state.reads.push(path.into());
    if state.forbidden.as_deref() == Some(path) {
        return failure(403);
    }
    let mut found = live.iter().filter(|object| {
        let metadata = &object["metadata"];
        object["kind"] == kind
            && namespace.is_none_or(|namespace| metadata["namespace"] == namespace)
            && (!query.contains("labelSelector")
                || (metadata["labels"]["owner"] == "helm") != query.contains("owner%21%3Dhelm"))
    });
    match name {
        Some(name) => found
            .find(|object| object["metadata"]["name"] == *name)
            .map_or(failure(404), |object| (200, object.clone())),
        None => (200, json!({"items": found.collect_vec()})),
    }
}
