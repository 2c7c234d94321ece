//! What each renderer of a GitOps source needs: a place to work, programs, and charts.

pub mod chart;
pub mod remote;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::memo::Memo;
use crate::support::process;
use crate::{input, yaml};
use remote::{ChartForm, RemoteChart};

/// A renderer needs these to find programs and to reach a remote base. None is a credential.
const KEPT_VARIABLES: [&str; 4] = ["PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "SYSTEMROOT"];
/// These are kept unless they hold a password.
const PROXIES: [&str; 6] =
    ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy"];

#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// The files have been merged, so their renderer gets our environment.
    Merged,
    /// Anyone may have written them.
    Proposed,
}

pub struct Workspace {
    scratch: TempDir,
    trust: Trust,
    helm: OsString,
    /// Folders that stand for chart repositories, by URL or name.
    stand_ins: Vec<(String, PathBuf)>,
    pulled: Memo<(RemoteChart, ChartForm), Result<PathBuf, String>>,
}

impl Workspace {
    pub fn new(trust: Trust, helm: &OsStr, stand_ins: Vec<(String, PathBuf)>) -> Result<Self> {
        let scratch = process::scratch_folder()?;
        process::clean_up_on_signal(scratch.path())?;
        // A renderer runs in a folder of its own.
        let is_a_path = Path::new(helm).components().count() > 1;
        let helm = if is_a_path { std::path::absolute(helm)?.into() } else { helm.into() };
        Ok(Self { scratch, trust, helm, stand_ins, pulled: Memo::default() })
    }

    /// An empty folder, which is removed when it is dropped.
    pub fn folder(&self) -> Result<TempDir> {
        let parent = self.scratch.path().canonicalize()?;
        tempfile::Builder::new().prefix("work").tempdir_in(parent).context("cannot make a folder")
    }

    /// `text` without the start of each path into a folder of `folder`.
    pub fn without_own_paths(&self, text: &str) -> String {
        let parent = self.scratch.path().canonicalize().unwrap_or_default();
        let parent = regex_lite::escape(&parent.to_string_lossy());
        let own = regex_lite::Regex::new(&format!(r"{parent}/work\w+/?")).expect("it is escaped");
        own.replace_all(text, "").into()
    }

    /// For a program that reads the files.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        if self.trust == Trust::Proposed {
            command.env_clear();
            for name in KEPT_VARIABLES {
                command.envs(std::env::var_os(name).map(|value| (name, value)));
            }
            for name in PROXIES {
                let value = std::env::var(name).ok().filter(|value| !value.contains('@'));
                command.envs(value.map(|value| (name, value)));
            }
            command.env("HOME", self.scratch.path()).env("TMPDIR", self.scratch.path());
            command.env("GIT_ALLOW_PROTOCOL", "https:http").env("GIT_CONFIG_NOSYSTEM", "1");
            command.env("GIT_TERMINAL_PROMPT", "0").env("HELM_BIN", &self.helm);
        }
        command
    }

    pub fn helm(&self) -> Command {
        self.command(&self.helm)
    }

    /// With the user's credentials. A chart's templates can read neither files nor variables.
    pub fn helm_as_the_user(&self) -> Command {
        Command::new(&self.helm)
    }
}

pub fn read_yaml(file: &Path) -> Result<Value> {
    parse_yaml(&input::read_file(file)?.text).with_context(|| file.display().to_string())
}

/// The first document, or an empty map.
pub fn parse_yaml(text: &str) -> Result<Value> {
    for piece in yaml::split(text)? {
        let value = yaml::read(piece.body, piece.syntax)?.value;
        if !value.is_null() {
            return Ok(value);
        }
    }
    Ok(json!({}))
}

/// As Helm merges values. A null stays, since it removes the chart's default.
pub fn lay_over(values: &mut Value, layer: Value) {
    match (values, layer) {
        (Value::Object(base), Value::Object(layer)) => {
            for (key, value) in layer {
                lay_over(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (values, layer) => *values = layer,
    }
}

/// One spelling for the addresses of one repository, whether by HTTPS or by SSH.
pub fn plain_url(url: &str) -> String {
    let url = url.trim().trim_end_matches('/').trim_end_matches(".git").to_lowercase();
    let (scheme, rest) = url.split_once("://").unwrap_or(("", &url));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = match (scheme, host.split_once(':')) {
        ("ssh", Some((host, _port))) => host.into(),
        ("", Some((host, owner))) if owner.parse::<u16>().is_err() => format!("{host}/{owner}"),
        _ => host.to_owned(),
    };
    format!("{host}/{path}").trim_end_matches('/').into()
}

#[cfg(test)]
mod tests {
    use super::plain_url;

    #[test]
    fn the_addresses_of_one_repository_are_equal() {
        for url in [
            "https://user:token@Git.example.com/team/fleet.git/",
            "git@git.example.com:team/fleet.git",
            "ssh://git@git.example.com:22/team/fleet",
        ] {
            assert_eq!(plain_url(url), "git.example.com/team/fleet");
        }
        assert_ne!(plain_url("http://127.0.0.1:1/a"), plain_url("http://127.0.0.1:2/a"));
    }
}
