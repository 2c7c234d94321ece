//! Runs programs in a folder of their own, with none of the user's settings.

pub mod applier;
pub mod cluster;
pub mod diff;
pub mod flux;
pub mod gate;
#[allow(dead_code, reason = "the replay uses the rest")]
pub mod server;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_unclobber");

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn testdata(path: &str) -> String {
    std::fs::read_to_string(repository("testdata").join(path)).unwrap()
}

/// A working folder and a home, with the binary on PATH.
#[derive(Clone)]
pub struct Sandbox(Arc<TempDir>);

impl Sandbox {
    pub fn new() -> Self {
        Self(Arc::new(TempDir::new().unwrap()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// A sandbox with copies of these folders of the repository.
    pub fn with(folders: &[&str]) -> Self {
        let sandbox = Self::new();
        for folder in folders {
            sandbox.command("cp -R").arg(repository(folder)).arg(".").run().ok();
        }
        sandbox
    }

    /// Puts a shell script on PATH, ahead of any program of that name.
    pub fn program(&self, name: &str, script: &str) -> &Self {
        // Written by a child, since a file that this process has open cannot be run.
        let write = format!("mkdir -p bin && cat >bin/{name} && chmod +x bin/{name}");
        self.command("sh -c").arg(write).on(format!("#!/bin/sh\n{script}\n")).ok();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is a program and its arguments, with blanks between them.
    pub fn command(&self, line: &str) -> Call {
        let mut words = line.split_whitespace();
        let inherited = std::env::var_os("PATH").unwrap();
        let ours = Path::new(BINARY).parent().unwrap().to_owned();
        let path = [self.path("bin"), ours].into_iter().chain(std::env::split_paths(&inherited));
        let (path, name) = (Vec::from_iter(path), words.next().unwrap());
        // For a bare name `Command` would fork, and copying this process costs more than the run.
        let found = path.iter().map(|folder| folder.join(name)).find(|file| file.is_file());
        let mut command = Command::new(found.unwrap_or(name.into()));
        command.args(words).current_dir(self.0.path()).env_clear();
        command.env("PATH", std::env::join_paths(path).unwrap()).env("HOME", self.path("home"));
        // kubectl and Helm live briefly, and would spend a quarter of that collecting garbage.
        command.env("GOGC", "800");
        Call { command, stdin: Vec::new(), sandbox: self.clone() }
    }

    /// A shell line under a 2 GiB memory cap and a cap on processor time.
    pub fn capped(&self, line: &str) -> Call {
        // The cap counts address space, of which the allocator would reserve 1 GiB at a time.
        let shell = self.command("bash -c").env("MIMALLOC_ARENA_RESERVE", "128MiB");
        shell.arg(format!("ulimit -v 2097152 -t 30; {line}"))
    }

    /// Makes `server` the context `mock`.
    pub fn connect(&self, server: &server::Server) -> &Self {
        let config = serde_json::json!({
            "clusters": [{"name": "mock", "cluster": {"server": format!("http://{}", server.address)}}],
            "contexts": [{"name": "mock", "context": {"cluster": "mock"}}],
        });
        self.write("home/.kube/config", config.to_string())
    }
}

pub fn unclobber(flags: &str) -> Call {
    Sandbox::new().command(&format!("unclobber {flags}"))
}

/// The filter, with `config` as `./unclobber.yaml`.
pub fn configured(config: &str) -> Call {
    Sandbox::new().write("unclobber.yaml", config).command("unclobber")
}

pub struct Call {
    command: Command,
    stdin: Vec<u8>,
    sandbox: Sandbox,
}

impl Call {
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(mut self, words: &str) -> Self {
        self.command.args(words.split_whitespace());
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn within(mut self, folder: &str) -> Self {
        self.command.current_dir(self.sandbox.path(folder));
        self
    }

    pub fn on(mut self, stdin: impl AsRef<[u8]>) -> Ran {
        self.stdin = stdin.as_ref().into();
        self.run()
    }

    pub fn run(mut self) -> Ran {
        let piped =
            self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap_or_else(|error| panic!("{piped:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A program may well exit before it has read its input.
            scope.spawn(|| drop(stdin.write_all(&self.stdin).map(move |()| drop(stdin))));
            child.wait_with_output().unwrap()
        });
        let ran = Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
            stdin: String::from_utf8_lossy(&self.stdin).into(),
        };
        assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);
        ran
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    stdin: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self.stdout
    }

    /// The stderr of a run that must fail with `code` and print nothing.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!((self.code, self.stdout.as_str()), (code, ""), "{}", self.stderr);
        self.stderr
    }

    /// The diagnostics, and then the lines that changed.
    #[track_caller]
    pub fn diff(self) -> String {
        assert_eq!(self.code, 0, "{}", self.stderr);
        let diff = similar::TextDiff::from_lines(&self.stdin, &self.stdout);
        let hunks = diff.unified_diff().context_radius(1).to_string();
        let lines = hunks.lines().map(|line| if line.starts_with("@@") { "…" } else { line });
        self.stderr + &itertools::join(lines, "\n")
    }

    /// The output's objects. Only for plain YAML, which every reader reads alike.
    #[track_caller]
    pub fn objects(self) -> Vec<Value> {
        objects(&self.ok())
    }
}

pub fn objects(yaml: &str) -> Vec<Value> {
    let documents =
        serde_yaml::Deserializer::from_str(yaml).map(|text| Value::deserialize(text).unwrap());
    documents.filter(|value| !value.is_null()).collect()
}

#[track_caller]
pub fn find<'a>(objects: &'a [Value], kind: &str, name: &str) -> &'a Value {
    let found =
        objects.iter().find(|object| object["kind"] == kind && object["metadata"]["name"] == name);
    found.unwrap_or_else(|| panic!("no {kind} {name}"))
}

pub fn decoded(data: &Value) -> String {
    String::from_utf8(BASE64_STANDARD.decode(data.as_str().unwrap()).unwrap()).unwrap()
}

/// What kubectl makes of a stream, or its complaint.
pub fn read_by_kubectl(stream: impl AsRef<[u8]>) -> Result<Vec<Value>, String> {
    let ran =
        Sandbox::new().command("kubectl patch --local --type=merge -p {} -o json -f -").on(stream);
    if ran.code != 0 {
        return Err(ran.stderr);
    }
    let mut json = serde_json::Deserializer::from_str(&ran.stdout);
    json.disable_recursion_limit();
    Ok(json.into_iter().map(Result::unwrap).collect())
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// Whether `text` shows the word that tests put into secrets, plain or in base64.
pub fn leaks(text: &str) -> bool {
    text.contains("hush") || text.contains("aHVza")
}

pub fn catalog_rows() -> Vec<Value> {
    let files = glob::glob(repository("src/catalog/**/*.yaml").to_str().unwrap()).unwrap();
    let rows = |path| serde_yaml::from_str::<Vec<Value>>(&std::fs::read_to_string(path).unwrap());
    let files = files.map(Result::unwrap).filter(|path| !path.ends_with("databases.yaml"));
    files.flat_map(|path| rows(path).unwrap()).collect()
}
