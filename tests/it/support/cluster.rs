//! The API server that `scripts/test` starts on loopback.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, Once};

use serde_json::Value;

use super::{Call, Sandbox, read_by_kubectl, repository};

pub fn kubeconfig() -> PathBuf {
    std::env::var_os("UNCLOBBER_TEST_KUBECONFIG").expect("run this test with scripts/test").into()
}

fn kubectl(args: &str) -> Call {
    Sandbox::new().command("kubectl").args(args).env("KUBECONFIG", kubeconfig())
}

/// The kubeconfig of a ServiceAccount with just these ClusterRoles of the shipped file.
pub fn kubeconfig_with(account: &str, roles: &[&str]) -> PathBuf {
    kubectl("apply --server-side --validate=false -f")
        .arg(repository("plugins/rbac/role.yaml"))
        .run()
        .ok();
    let account = format!("{account}-{}", std::process::id());
    kubectl("create serviceaccount").arg(&account).run().ok();
    for role in roles {
        kubectl(&format!("create clusterrolebinding {account}-{role} --clusterrole {role} --serviceaccount default:{account}")).run().ok();
    }
    let path = kubeconfig().with_file_name(&account);
    std::fs::copy(kubeconfig(), &path).unwrap();
    let token = kubectl("create token").arg(&account).run().ok();
    kubectl("config set-credentials admin --token")
        .arg(token.trim())
        .env("KUBECONFIG", &path)
        .run()
        .ok();
    path
}

pub fn reader_kubeconfig() -> &'static PathBuf {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        kubeconfig_with("reader", &["unclobber-reader", "unclobber-helm-releases"])
    });
    &PATH
}

/// The address of each request of ours that was no read, from the audit log.
pub fn our_writes() -> Vec<String> {
    let log = std::fs::read_to_string(kubeconfig().with_file_name("audit.log")).unwrap();
    let events = log.lines().filter(|line| line.contains(r#""userAgent":"unclobber/"#));
    let events = events.filter_map(|line| serde_json::from_str::<Value>(line).ok());
    events.map(|event| event["requestURI"].as_str().unwrap().into()).collect()
}

/// Installs a CRD of our own or of `$UNCLOBBER_CRDS` by its file's name, if it is at hand.
pub fn install_crd(stem: &str) -> bool {
    static INSTALLED: LazyLock<Mutex<HashSet<PathBuf>>> = LazyLock::new(Mutex::default);
    let folders = [repository("testdata/upgrades/crds")]
        .into_iter()
        .chain(std::env::var_os("UNCLOBBER_CRDS").map(Into::into));
    let Some(file) =
        folders.map(|folder| folder.join(format!("{stem}.yaml"))).find(|file| file.exists())
    else {
        return false;
    };
    let mut installed = INSTALLED.lock().unwrap();
    if installed.insert(file.clone()) {
        let mut crd = read_by_kubectl(std::fs::read(file).unwrap()).unwrap().remove(0);
        // Nothing here would serve a conversion webhook.
        crd["spec"].as_object_mut().unwrap().remove("conversion");
        drop_descriptions(&mut crd);
        kubectl("apply --server-side --validate=false -f -").on(crd.to_string()).ok();
        wait_until_established(crd["metadata"]["name"].as_str().unwrap());
    }
    true
}

pub fn wait_until_established(crd: &str) {
    // kubectl fails at once while the conditions are still null.
    let wait = || kubectl("wait --for=condition=Established crd").arg(crd).run().code;
    assert!((0..20).any(|_| wait() == 0), "{crd} is not established");
}

/// They are most of a CRD's size, and slow down every client.
fn drop_descriptions(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(drop_descriptions),
        Value::Object(map) => {
            map.retain(|key, value| key != "description" || !value.is_string());
            map.values_mut().for_each(drop_descriptions);
        }
        _ => {}
    }
}

/// One test's own namespace.
pub struct Cluster {
    pub namespace: String,
    pub sandbox: Sandbox,
}

impl Cluster {
    pub fn new() -> Self {
        /// How many namespaces there are, and those not yet in use. kubectl is slow to start.
        static STOCK: Mutex<(usize, Vec<String>)> = Mutex::new((0, Vec::new()));
        let (count, unused) = &mut *STOCK.lock().unwrap();
        if unused.is_empty() {
            unused.extend(
                (*count..*count + 20).map(|number| format!("test-{}-{number}", std::process::id())),
            );
            *count += unused.len();
            let namespace = |name| {
                format!("---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}}}\n")
            };
            kubectl("create --validate=false -f -")
                .on(unused.iter().map(namespace).collect::<String>())
                .ok();
        }
        Self { namespace: unused.remove(0), sandbox: Sandbox::new() }
    }

    /// Makes the classes `slow` and `fast`, which can grow, and `rigid`.
    pub fn with_classes(self) -> Self {
        static MADE: Once = Once::new();
        let class = |(name, grows)| {
            format!(
                "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {{name: {name}}}\nprovisioner: example.test/disk\nallowVolumeExpansion: {grows}\n"
            )
        };
        let classes = [("slow", true), ("fast", true), ("rigid", false)].map(class).join("---\n");
        MADE.call_once(|| drop(self.kubectl("apply -f -").on(classes).ok()));
        self
    }

    /// `line`, with the API server as its cluster.
    pub fn command(&self, line: &str) -> Call {
        self.sandbox.command(line).env("KUBECONFIG", kubeconfig())
    }

    pub fn kubectl(&self, args: &str) -> Call {
        self.command(&format!("kubectl -n {} {args}", self.namespace))
    }

    #[track_caller]
    pub fn get(&self, object: &str) -> Value {
        serde_json::from_str(&self.kubectl("get -o json").args(object).run().ok()).unwrap()
    }
}
