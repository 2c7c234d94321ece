//! The table of database versions, against the real servers: one version writes files, and another
//! opens them. `scripts/install-databases` fills the folder that `$UNCLOBBER_DATABASES` names.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use itertools::Itertools;
use serde_json::json;

use crate::support::*;

struct Server {
    package: &'static str,
    image: &'static str,
    /// Shell lines, which run in a folder of their own. No server listens on the network.
    create: &'static str,
    start: &'static str,
    says_when_ready: &'static str,
}

const SERVERS: [Server; 3] = [
    Server {
        package: "postgresql",
        image: "postgres",
        create: "initdb --no-locale -D data",
        start: "postgres -D data -c listen_addresses= -k $PWD",
        says_when_ready: "ready to accept connections",
    },
    Server {
        package: "mysql-server",
        image: "mysql",
        create: "mysqld --no-defaults --initialize-insecure --datadir=$PWD/data",
        start: "mysqld --no-defaults --datadir=$PWD/data --skip-networking --mysqlx=off --socket=$PWD/socket",
        says_when_ready: "ready for connections",
    },
    Server {
        package: "mongodb",
        image: "mongo",
        create: "mkdir data",
        start: "mongod --dbpath data --bind_ip $PWD/socket.sock --nounixsocket",
        says_when_ready: "Waiting for connections",
    },
];

/// The servers refuse to run as root.
fn shell(programs: &Path, folder: &Path, line: &str) -> Command {
    let mut command = Command::new("unshare");
    let script = format!("PATH={}/bin:$PATH; exec {line} 2>&1", programs.display());
    command
        .args(["--map-user=1000", "--map-group=1000", "bash", "-c", &script])
        .current_dir(folder);
    command
}

impl Server {
    fn starts(&self, programs: &Path, folder: &Path) -> bool {
        let mut child = shell(programs, folder, self.start).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let is_ready = lines.any(|line| line.contains(self.says_when_ready));
        if is_ready {
            Command::new("kill").arg(child.id().to_string()).status().unwrap();
        }
        lines.for_each(drop);
        child.wait().unwrap();
        is_ready
    }

    fn is_passed(&self, old: &str, new: &str) -> bool {
        let database = |version: &str| {
            let container = json!({"name": "db", "image": format!("{}:{version}", self.image),
                "volumeMounts": [{"name": "data", "mountPath": "/files"}]});
            let volume = json!({"name": "data", "persistentVolumeClaim": {"claimName": "data"}});
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "db", "namespace": "shop"},
                "spec": {"template": {"spec": {"containers": [container], "volumes": [volume]}}}})
        };
        let pvc = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim",
            "metadata": {"name": "data", "namespace": "shop"}, "status": {"phase": "Bound"}});
        let sandbox = Sandbox::new();
        sandbox.write("live.yaml", format!("{}\n---\n{pvc}", database(old)));
        let check = sandbox.command("unclobber check --applier kubectl --live-file live.yaml");
        !check.on(database(new).to_string()).stdout.contains("error[data-version]")
    }

    fn disagreements(&self, installed: &Path) -> Vec<String> {
        let pattern = installed.join(format!("{}-*", self.package));
        let folders = glob::glob(pattern.to_str().unwrap()).unwrap().flatten().collect_vec();
        assert!(folders.len() > 1, "{} is not installed twice", self.package);
        let version =
            |folder: &PathBuf| folder.to_str().unwrap().rsplit('-').next().unwrap().to_owned();
        let mut found = Vec::new();
        for writer in &folders {
            let written = Sandbox::new();
            let created = shell(writer, &written.path(""), self.create).output().unwrap();
            assert!(
                created.status.success() && self.starts(writer, &written.path("")),
                "{writer:?}"
            );
            for reader in &folders {
                let copy = Sandbox::new();
                copy.command("cp -a").arg(written.path("data")).arg(".").run().ok();
                let (old, new) = (version(writer), version(reader));
                let (opens, is_passed) =
                    (self.starts(reader, &copy.path("")), self.is_passed(&old, &new));
                let line =
                    format!("{} {old} to {new}: opens {opens}, passed {is_passed}", self.image);
                println!("{line}");
                found.extend((opens != is_passed).then_some(line));
            }
        }
        found
    }
}

pub fn compare() {
    let installed =
        PathBuf::from(std::env::var_os("UNCLOBBER_DATABASES").expect("set UNCLOBBER_DATABASES"));
    assert_eq!(SERVERS.iter().flat_map(|server| server.disagreements(&installed)).join("\n"), "");
}
