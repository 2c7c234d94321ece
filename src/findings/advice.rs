//! A way out of a finding. Its commands are data until they are printed, so that each one gets the
//! right cluster, and each name stays one word.

use std::fmt;

use itertools::Itertools;
use serde_json::Value;

use crate::manifest::Identity;
use crate::support::wording::quoted;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Advice {
    pub text: String,
    /// They run in this order.
    pub commands: Vec<Command>,
    /// Set if a script may run the commands, with no person to decide.
    pub cure: Option<Cure>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cure {
    pub phase: Phase,
    /// The object that the commands change.
    pub object: Identity,
    /// Its UID when it was checked, if it existed and live state shows that.
    pub uid: Option<String>,
}

/// In the order of a script: what can be undone comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    Create,
    Mark,
    Grow,
    Delete,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Command {
    program: Program,
    cluster: ClusterFlags,
    namespace: Option<String>,
    words: Vec<String>,
    plumbing: Option<Plumbing>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Program {
    Kubectl,
    Helm,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Plumbing {
    Input(String),
    /// A file that only the user can read.
    PrivateFile(String),
}

/// What sends a command to the cluster that was checked. It never holds a credential.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ClusterFlags {
    pub kubeconfig: Option<String>,
    pub context: Option<String>,
    pub server: Option<String>,
}

impl Advice {
    pub fn to_run(text: impl Into<String>, commands: impl IntoIterator<Item = Command>) -> Self {
        Self { text: text.into(), commands: commands.into_iter().collect(), cure: None }
    }

    pub fn curing(self, phase: Phase, object: &Identity) -> Self {
        Self { cure: Some(Cure { phase, object: object.clone(), uid: None }), ..self }
    }

    /// For a step that a person must decide on.
    pub fn by_hand(self) -> Self {
        Self { cure: None, ..self }
    }

    pub fn after(self, words: &str) -> Self {
        Self { text: format!("{words}{}", self.text), ..self }
    }

    pub fn send_to(&mut self, cluster: &ClusterFlags) {
        self.commands.iter_mut().for_each(|command| command.cluster = cluster.clone());
    }
}

impl Command {
    pub fn kubectl<'w>(namespace: Option<&str>, words: impl IntoIterator<Item = &'w str>) -> Self {
        Self {
            program: Program::Kubectl,
            cluster: ClusterFlags::default(),
            namespace: namespace.map(Into::into),
            words: words.into_iter().map(Into::into).collect(),
            plumbing: None,
        }
    }

    /// `unclobber helm`.
    pub fn helm<'w>(namespace: &str, words: impl IntoIterator<Item = &'w str>) -> Self {
        Self { program: Program::Helm, ..Self::kubectl(Some(namespace), words) }
    }

    /// `kubectl VERB KIND NAME MORE`.
    pub fn on<'w>(object: &Identity, verb: &str, more: impl IntoIterator<Item = &'w str>) -> Self {
        let kind = object.kind();
        let resource = if kind.is_custom() { kind.to_string() } else { kind.name.into() };
        let mut command =
            Self::kubectl(object.namespace.as_deref(), [verb, &resource.to_lowercase()]);
        let more = more.into_iter().map(String::from);
        // kubectl would take a name such as `--all` for a flag.
        if object.name.starts_with('-') {
            let (flags, others): (Vec<_>, Vec<_>) = more.partition(|word| word.starts_with('-'));
            command.words.extend([flags, vec!["--".into(), object.name.clone()], others].concat());
        } else {
            command.words.extend([object.name.clone()].into_iter().chain(more));
        }
        command
    }

    pub fn patch(object: &Identity, patch: &Value) -> Self {
        Self::on(object, "patch", ["-p", &patch.to_string()])
    }

    /// The same cluster is asked for the UID of `object`. It prints nothing if there is none.
    pub fn uid_of(&self, object: &Identity) -> Self {
        let flags = ["--ignore-not-found", "--output=jsonpath={.metadata.uid}"];
        Self { cluster: self.cluster.clone(), ..Self::on(object, "get", flags) }
    }

    pub fn reading(self, input: &Value) -> Self {
        Self { plumbing: Some(Plumbing::Input(input.to_string())), ..self }
    }

    pub fn into_private_file(self, file: String) -> Self {
        Self { plumbing: Some(Plumbing::PrivateFile(file)), ..self }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let ClusterFlags { kubeconfig, context, server } = &self.cluster;
        let (program, context_flag, server_flag) = match self.program {
            Program::Kubectl => ("kubectl", "--context", "--server"),
            Program::Helm => ("unclobber helm", "--kube-context", "--kube-apiserver"),
        };
        let flags = [
            ("--kubeconfig", kubeconfig),
            (context_flag, context),
            (server_flag, server),
            ("-n", &self.namespace),
        ];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some([flag, value.as_deref()?]));
        let (flags, words) = (flags.flatten(), self.words.iter().map(String::as_str));
        let words = match self.program {
            Program::Kubectl => flags.chain(words).map(quoted).join(" "),
            Program::Helm => words.chain(flags).map(quoted).join(" "),
        };
        match &self.plumbing {
            None => write!(formatter, "{program} {words}"),
            Some(Plumbing::Input(text)) => {
                write!(formatter, "echo {} | {program} {words}", quoted(text))
            }
            Some(Plumbing::PrivateFile(file)) => {
                write!(formatter, "(umask 077; {program} {words} > {})", quoted(file))
            }
        }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.commands.is_empty() {
            true => formatter.write_str(&self.text),
            false => write!(formatter, "{}: `{}`", self.text, self.commands.iter().join(" && ")),
        }
    }
}

impl From<String> for Advice {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Advice {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

#[cfg(test)]
mod tests {
    use super::Command;
    use crate::manifest::{Identity, Kind};

    #[test]
    fn a_name_stays_a_name() {
        let role =
            |name| Identity::new(Kind::new("rbac.authorization.k8s.io", "Role"), Some("a"), name);
        let delete = |name| Command::on(&role(name), "delete", ["--wait=false"]).to_string();
        assert_eq!(delete("--all"), "kubectl -n a delete role --wait=false -- --all");
        assert_eq!(delete("it's $(x)"), r"kubectl -n a delete role 'it'\''s $(x)' --wait=false");
    }
}
