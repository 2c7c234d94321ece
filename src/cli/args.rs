//! The command line, as typed.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, Parser};

use crate::manifest::Glob;
use crate::manifest::names::{AnnotationKey, ClassName, LabelKey, LabelValue, NamespaceName};

/// Changes rendered Kubernetes manifests, without clobbering what the cluster holds.
#[derive(Parser)]
#[command(version, args_override_self = true)]
pub struct Cli {
    #[command(flatten)]
    pub filter: FilterArgs,
}

#[derive(Args, Default)]
pub struct FilterArgs {
    /// Files and folders to read, in order [default: stdin]
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,

    /// The config file [default: $UNCLOBBER_CONFIG, else ./unclobber.yaml if it exists]
    #[arg(short, long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// The namespace of objects that name none; never written into them
    #[arg(short, long, value_name = "NS")]
    pub namespace: Option<NamespaceName>,

    /// Accept input with no objects
    #[arg(long)]
    pub allow_empty: bool,

    /// Treat warnings as refusals
    #[arg(long)]
    pub strict: bool,

    /// List each change and its reason with the diagnostics
    #[arg(short, long)]
    pub verbose: bool,

    /// Also append diagnostics to this file [default: $UNCLOBBER_LOG_FILE]
    #[arg(long, value_name = "FILE")]
    pub log_file: Option<PathBuf>,

    #[command(flatten)]
    pub rules: RuleArgs,
}

#[derive(Args, Default)]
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

    /// Move the literal values of matching variables into Secrets
    #[arg(long, value_name = "GLOB")]
    pub lift_env: Vec<Glob>,

    /// Accept rules that match nothing
    #[arg(long)]
    pub allow_unmatched: bool,
}

fn pair<K: FromStr<Err = String>, V: FromStr<Err: Display>>(text: &str) -> Result<(K, V), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.parse()?, value.parse().map_err(|error: V::Err| error.to_string())?))
}
