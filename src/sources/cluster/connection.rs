//! Which cluster to read, and as whom.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use kube::Config;
use kube::config::{
    AuthInfo, Cluster, Context, KubeConfigOptions, Kubeconfig, KubeconfigError, NamedCluster,
    NamedContext,
};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};

use super::client::client_for;
use super::credential::{Credential, LoginError};
use super::requests::{Requests, SharedAnswers, root_cause};
use crate::findings::ClusterFlags;
use crate::sources::answer::Unreadable;

/// A run logs in once, however often it connects.
static CREDENTIAL: OnceLock<Credential> = OnceLock::new();

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Connection {
    /// `None` only under Helm, which then takes the current context or the pod's own account.
    pub context: Option<String>,
    pub kubeconfig: Option<PathBuf>,
    pub overrides: Overrides,
    pub timeout: Duration,
    /// For runs side by side that should read discovery and cluster-wide lists only once.
    #[serde(skip)]
    pub shared: Option<SharedAnswers>,
}

/// What Helm's `--kube-*` flags change about a context.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Overrides {
    pub server: Option<String>,
    pub token: Option<String>,
    pub user: Option<String>,
    pub groups: Option<Vec<String>>,
    pub ca_file: Option<String>,
    pub tls_server_name: Option<String>,
    pub skips_tls_verify: bool,
}

impl Connection {
    /// The cluster, as a report names it.
    pub fn name(&self) -> String {
        let context = self.context.clone().or_else(|| self.read_kubeconfig().ok()?.current_context);
        match (&self.overrides.server, context) {
            (Some(server), _) => format!("server {server}"),
            (None, Some(context)) => format!("context {context}"),
            (None, None) => "the pod's own cluster".into(),
        }
    }

    /// The address of the context's API server.
    pub fn server(&self) -> Option<String> {
        let mut kubeconfig = self.read_kubeconfig().ok()?;
        cluster_of(&mut kubeconfig, self.context.as_ref()?).ok()??.server.clone()
    }

    /// It names the current context too, since that may change before a command is run.
    pub fn flags(&self) -> ClusterFlags {
        let context = self.context.clone().or_else(|| self.read_kubeconfig().ok()?.current_context);
        ClusterFlags {
            kubeconfig: self.kubeconfig.as_ref().map(|path| path.to_string_lossy().into()),
            context: context.filter(|name| !name.is_empty()),
            server: self.overrides.server.clone(),
        }
    }

    pub(super) async fn open(&self) -> Result<Requests, Unreadable> {
        let mut kubeconfig = self.read_kubeconfig()?;
        let context = self.context.clone().or(kubeconfig.current_context.clone());
        let context = context.filter(|name| !name.is_empty());
        let mut config = match (&context, &self.overrides.server) {
            (None, None) => Config::incluster()
                .map_err(|_| Unreadable("the kubeconfig has no current context".into()))?,
            _ => {
                let name = context.clone().unwrap_or_else(|| add_blank_context(&mut kubeconfig));
                let cluster = cluster_of(&mut kubeconfig, &name)?;
                let names_proxy = cluster.as_ref().is_some_and(|it| it.proxy_url.is_some());
                cluster.into_iter().for_each(|cluster| self.overrides.apply_to_cluster(cluster));
                let options =
                    KubeConfigOptions { context: Some(name), ..KubeConfigOptions::default() };
                let mut config =
                    Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(explain)?;
                config.proxy_url.take_if(|_| !names_proxy && is_loopback(&config.cluster_url));
                config
            }
        };
        if config.cluster_url.scheme().is_none() {
            let advice = "start it with https://";
            return Err(Unreadable(format!("the kubeconfig's `server` is not a URL; {advice}")));
        }
        self.overrides.apply_to_user(&mut config);
        config.default_retry = false;
        let cluster = context
            .map_or_else(|| config.cluster_url.to_string(), |name| format!("context {name}"));
        self.log_in(&mut config.auth_info).await.map_err(|why| {
            Unreadable(format!("{cluster}: the kubeconfig's login command {why}"))
        })?;
        let client = client_for(config)
            .map_err(|error| Unreadable(format!("{cluster}: {}", root_cause(&error))))?;
        Ok(Requests::new(client, self.timeout, cluster, self.shared.clone()))
    }

    /// As for kubectl, a token or a client certificate in the kubeconfig outranks its plugin.
    async fn log_in(&self, user: &mut AuthInfo) -> Result<(), LoginError> {
        // kubectl trims the line end that an editor leaves in a token file, and our client does not.
        if let Some(text) =
            user.token_file.as_ref().and_then(|path| std::fs::read_to_string(path).ok())
        {
            (user.token, user.token_file) = (Some(text.trim().into()), None);
        }
        user.token.take_if(|token| token.expose_secret().is_empty());
        let has_a_login = user.token.is_some()
            || user.token_file.is_some()
            || user.client_certificate.is_some()
            || user.client_certificate_data.is_some();
        // It is taken in any case, so that the client never runs it.
        let Some(plugin) = user.exec.take() else { return Ok(()) };
        if has_a_login {
            return Ok(());
        }
        let credential = match CREDENTIAL.get() {
            Some(credential) => credential.clone(),
            None => Credential::from_plugin(&plugin, self.timeout).await?,
        };
        CREDENTIAL.get_or_init(|| credential).apply_to(user);
        Ok(())
    }

    /// As for kubectl, a file that only the environment names may be missing.
    fn read_kubeconfig(&self) -> Result<Kubeconfig, Unreadable> {
        if let Some(path) = &self.kubeconfig {
            return Kubeconfig::read_from(path).map_err(explain);
        }
        let paths = match crate::support::environment::path("KUBECONFIG") {
            Some(list) => std::env::split_paths(&list).collect(),
            None => Vec::from_iter(std::env::home_dir().map(|home| home.join(".kube/config"))),
        };
        let mut files = paths.iter().filter(|path| path.exists());
        files
            .try_fold(Kubeconfig::default(), |merged, path| {
                let mut next = Kubeconfig::read_from(path)?;
                next.current_context.take_if(|name| name.is_empty());
                merged.merge(next)
            })
            .map_err(explain)
    }
}

fn cluster_of<'a>(
    kubeconfig: &'a mut Kubeconfig,
    context: &str,
) -> Result<Option<&'a mut Cluster>, Unreadable> {
    let Some(found) = kubeconfig.contexts.iter().find(|named| named.name == context) else {
        let known = itertools::join(kubeconfig.contexts.iter().map(|named| &named.name), ", ");
        return Err(Unreadable(format!(
            "the kubeconfig has no context {context}; it has [{known}]"
        )));
    };
    let is_its = |named: &&mut NamedCluster| {
        found.context.as_ref().is_some_and(|context| context.cluster == named.name)
    };
    Ok(kubeconfig.clusters.iter_mut().find(is_its).and_then(|named| named.cluster.as_mut()))
}

/// kubectl never takes the environment's proxy for these.
fn is_loopback(url: &http::Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

impl Overrides {
    fn apply_to_cluster(&self, cluster: &mut Cluster) {
        cluster.server = self.server.clone().or(cluster.server.take());
        cluster.tls_server_name = self.tls_server_name.clone().or(cluster.tls_server_name.take());
        if self.ca_file.is_some() || self.skips_tls_verify {
            cluster.certificate_authority_data = None;
            cluster.certificate_authority.clone_from(&self.ca_file);
            cluster.insecure_skip_tls_verify = Some(self.skips_tls_verify);
        }
    }

    fn apply_to_user(&self, Config { auth_info: user, .. }: &mut Config) {
        if let Some(token) = &self.token {
            (user.token, user.token_file, user.exec) = (Some(token.as_str().into()), None, None);
        }
        user.impersonate = self.user.clone().or(user.impersonate.take());
        user.impersonate_groups = self.groups.clone().or(user.impersonate_groups.take());
    }
}

/// A context for the overrides to fill in, where there is no kubeconfig at all.
fn add_blank_context(kubeconfig: &mut Kubeconfig) -> String {
    let name = String::from("unclobber");
    let context = Some(Context { cluster: name.clone(), ..Context::default() });
    let context = NamedContext { name: name.clone(), context, ..NamedContext::default() };
    let cluster = NamedCluster { name: name.clone(), ..NamedCluster::default() };
    kubeconfig.contexts.insert(0, context);
    kubeconfig.clusters.insert(0, NamedCluster { cluster: Some(Cluster::default()), ..cluster });
    name
}

/// The parser's own message quotes the file, tokens and all.
fn explain(error: KubeconfigError) -> Unreadable {
    Unreadable(match error {
        KubeconfigError::Parse(_) => {
            "the kubeconfig is not valid; `kubectl config view` shows where".into()
        }
        other => other.to_string(),
    })
}
