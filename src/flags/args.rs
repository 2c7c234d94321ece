//! The command line, as typed.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, Parser, Subcommand};

use super::audit::AuditArgs;
use super::config::ConfigArgs;
use super::live::LiveArgs;
use crate::manifest::Glob;
use crate::manifest::names::{AnnotationKey, ClassName, LabelKey, LabelValue, NamespaceName};
use crate::report::Format;

/// The filter's only argument under `unclobber helm`.
pub const POST_RENDERER: &str = "helm-post-renderer";

/// Under this name the binary acts as `unclobber helm`.
pub const HELM_LINK: &str = "unclobber-helm";

/// Changes rendered Kubernetes manifests, and stops upgrades that would lose data.
#[derive(Parser)]
#[command(version, args_override_self = true, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Print every flag and command
    #[arg(long, action = clap::ArgAction::HelpLong)]
    help_all: Option<bool>,

    #[command(flatten)]
    pub filter: FilterArgs,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show each change and why, as a diff. Prints no manifests
    Plan(ReportArgs),

    /// Check whether applying the input would lose data or fail. Applies no rule
    Check {
        #[command(flatten)]
        review: ReviewArgs,
        #[command(flatten)]
        report: ReportArgs,
    },

    /// Show what applying the filter's output would do to the cluster
    Diff {
        /// Exit 4 if anything would change
        #[arg(long)]
        detailed_exitcode: bool,
        #[command(flatten)]
        review: ReviewArgs,

        #[command(flatten)]
        report: ReportArgs,
    },

    /// List the data and the Helm releases that are at risk in a cluster, with commands to fix them
    Audit(AuditArgs),
    /// Explain a finding, and what to do about it
    Explain {
        /// A finding's id [default: list them]
        id: Option<String>,

        /// Print every explanation, as the manual's page
        #[arg(long, conflicts_with = "id")]
        markdown: bool,
    },

    /// Print settings for Argo CD or Flux, or an admission policy. Reads no live state
    Export {
        system: System,
        /// For `policy`: one policy for every PVC, CRD and Namespace, in the cluster or in -n. It takes no input
        #[arg(long)]
        all: bool,
        /// For `policy`: only warn of a deletion
        #[arg(long)]
        warn: bool,

        #[command(flatten)]
        filter: FilterArgs,
    },

    /// Print the ClusterRoles that the guards need
    Role,

    /// Save the live state that this input needs, without secrets, for --live-file
    Snapshot {
        /// Record the time, for --max-age. Two snapshots of the same state then differ
        #[arg(long)]
        timestamp: bool,

        #[command(flatten)]
        filter: FilterArgs,
    },

    /// Print a starter config for this input
    Init {
        /// Files and folders to read, in order [default: stdin]
        #[arg(value_name = "FILE")]
        inputs: Vec<PathBuf>,

        /// The namespace for objects that have none
        #[arg(short, long, value_name = "NS")]
        namespace: Option<NamespaceName>,

        /// The same chart rendered again, to find what it generates
        #[arg(long, value_name = "FILE")]
        second_render: Option<PathBuf>,
    },

    /// Run Helm with unclobber as its post-renderer. You can mix unclobber's flags with Helm's
    #[command(disable_help_flag = true)]
    Helm {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },

    #[command(name = POST_RENDERER, hide = true)]
    HelmPostRenderer,

    /// Run as an Argo CD plugin
    #[command(subcommand)]
    Argocd(ArgoCommand),

    /// Print the operator table, or suggest rows for it from CRDs
    Operators {
        /// Files or folders with CRDs, or - for stdin
        #[arg(long, value_name = "PATH", num_args = 1..)]
        crds: Vec<PathBuf>,

        #[command(flatten)]
        config: ConfigArgs,
    },

    /// Install the plugin for Helm or kustomize, or the link for helmfile
    #[command(subcommand)]
    Install(Host),

    /// Print the config's JSON Schema, for editors
    Schema,

    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct ReportArgs {
    /// The format of the report
    #[arg(short, long, value_name = "F", default_value = "text")]
    pub output: Format,

    #[command(flatten)]
    pub filter: FilterArgs,
}

#[derive(Args)]
pub struct ReviewArgs {
    /// Render and check the Argo CD or Flux resources in this file or folder, instead of manifests
    #[arg(long, value_name = "PATH", conflicts_with_all = ["inputs", "live_file", "applier", "second_render"])]
    pub app: Vec<PathBuf>,
    /// With --app: the folder that has a source, by its URL (Argo CD) or its name (Flux)
    #[arg(long, value_name = "NAME=FOLDER", requires = "app", value_parser = source)]
    pub source: Vec<(String, PathBuf)>,
    /// With --app: the commit that the change starts from. With no --context, it stands in for the cluster
    #[arg(long, value_name = "REF", requires = "app")]
    pub base: Option<String>,
    /// With --app: the Argo CD destination that the context is. Apps for others are skipped
    #[arg(long, value_name = "NAME", requires = "app")]
    pub destination: Option<String>,
    /// With --app: an Argo CD plugin that only runs `kustomize`, `helm` or `unclobber`
    #[arg(long, value_name = "NAME=PROGRAM", requires = "app", value_parser = plugin)]
    pub plugin: Vec<(String, PluginProgram)>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum PluginProgram {
    Kustomize,
    Helm,
    Unclobber,
}

fn plugin(text: &str) -> Result<(String, PluginProgram), String> {
    let advice = "write it as NAME=kustomize, NAME=helm or NAME=unclobber";
    let (name, program) = text.rsplit_once('=').ok_or(advice)?;
    Ok((name.into(), clap::ValueEnum::from_str(program, false).or(Err(advice))?))
}

fn source(text: &str) -> Result<(String, PathBuf), String> {
    let (name, folder) = text.rsplit_once('=').ok_or("write it as NAME=FOLDER")?;
    Ok((
        name.into(),
        std::fs::canonicalize(folder).map_err(|error| format!("cannot read {folder}: {error}"))?,
    ))
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum System {
    /// An Application's ignoreDifferences, for generated values, autoscaled replicas and injected CAs
    Argocd,
    /// A HelmRelease's patches, which do what the rules do, and what its drift detection must ignore
    Flux,
    /// A ValidatingAdmissionPolicy that denies deleting what holds data
    Policy,
}

#[derive(Subcommand)]
pub enum ArgoCommand {
    /// Render the chart, kustomization or manifests in this folder, and filter them
    Generate,
    /// Print a new snapshot for the app in this folder
    Snapshot {
        /// The kubeconfig's context for the app's cluster
        #[arg(long, value_name = "NAME")]
        context: String,
    },
    /// Print the parameters that an Application can set
    Parameters,
}

#[derive(Subcommand)]
pub enum Host {
    /// The post-renderer plugin that Helm 4 needs
    Helm {
        /// Install it even though `helm` is Helm 3, which then cannot load its plugins
        #[arg(long)]
        force: bool,
    },
    /// The legacy exec plugin, which `kubectl kustomize` runs
    Kustomize,
    /// A link named unclobber-helm, for helmfile's --helm-binary
    Helmfile {
        /// Where to put it [default: beside this binary]
        folder: Option<PathBuf>,
    },
}

#[derive(Args, Default, Clone)]
pub struct FilterArgs {
    /// Files and folders to read, in order [default: stdin]
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,

    #[command(flatten)]
    pub config: ConfigArgs,

    /// The namespace for objects that have none. It is not written into the output
    #[arg(short, long, value_name = "NS")]
    pub namespace: Option<NamespaceName>,

    /// A second render of the same chart. A value that differs from the input counts as generated
    #[arg(long, value_name = "FILE")]
    pub second_render: Option<PathBuf>,

    /// Accept input with no objects
    #[arg(long)]
    pub allow_empty: bool,

    /// Treat warnings as refusals
    #[arg(long)]
    pub strict: bool,

    /// Parse and validate even the documents that no rule can touch
    #[arg(long)]
    pub parse_all: bool,

    /// Also print each change and its reason to stderr
    #[arg(short, long)]
    pub verbose: bool,

    /// List every object and every line of a report, with no grouping
    #[arg(long)]
    pub expand: bool,

    /// Show the values of matching env variables in a plan or a diff, unless they are secret
    #[arg(long, value_name = "GLOB")]
    pub reveal_env: Vec<Glob>,

    /// Also append errors, warnings and notes to this file [default: $UNCLOBBER_LOG_FILE]
    #[arg(long, value_name = "FILE")]
    pub log_file: Option<PathBuf>,

    #[command(flatten)]
    pub rules: RuleArgs,

    #[command(flatten)]
    pub live: LiveArgs,
}

#[derive(Args, Default, Clone)]
#[command(next_help_heading = "Rules (these follow the config's)")]
pub struct RuleArgs {
    /// Set a label on every Namespace
    #[arg(long, value_name = "K=V", value_parser = pair::<LabelKey, LabelValue>)]
    pub namespace_label: Vec<(LabelKey, LabelValue)>,

    /// Set an annotation on every Namespace
    #[arg(long, value_name = "K=V", value_parser = pair::<AnnotationKey, String>)]
    pub namespace_annotation: Vec<(AnnotationKey, String)>,

    /// Set a label on every Service, also those that operators make
    #[arg(long, value_name = "K=V", value_parser = pair::<LabelKey, LabelValue>)]
    pub service_label: Vec<(LabelKey, LabelValue)>,

    /// Set an annotation on every Service, also those that operators make
    #[arg(long, value_name = "K=V", value_parser = pair::<AnnotationKey, String>)]
    pub service_annotation: Vec<(AnnotationKey, String)>,

    /// Set the storage class of every claim
    #[arg(long, value_name = "NAME")]
    pub storage_class: Option<ClassName>,

    /// Move the values of matching env variables into Secrets
    #[arg(long, value_name = "GLOB")]
    pub lift_env: Vec<Glob>,

    /// Restart pods when a Secret or a ConfigMap changes that they read only at start
    #[arg(long)]
    pub restart_on_change: bool,

    /// Mark everything that holds data, so that no applier deletes it
    #[arg(long)]
    pub protect: bool,

    /// Accept rules that match nothing
    #[arg(long)]
    pub allow_unmatched: bool,
}

fn pair<K: FromStr<Err = String>, V: FromStr<Err: Display>>(text: &str) -> Result<(K, V), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.parse()?, value.parse().map_err(|error: V::Err| error.to_string())?))
}
