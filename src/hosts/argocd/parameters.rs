//! The parameters that an Application can give the plugin.

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};
use strum::{Display, EnumIter, EnumMessage, EnumString, IntoEnumIterator, IntoStaticStr};

use super::source::{
    DirectorySettings, FileParameter, HelmParameter, HelmSettings, JsonnetSettings, JsonnetVariable,
};
use crate::support::suggest;

/// Each doc comment is the parameter's tooltip.
#[derive(
    Debug, Clone, Copy, PartialEq, Display, EnumIter, EnumMessage, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
enum Parameter {
    /// The Helm release's name. Default: the application's.
    ReleaseName,
    /// Helm value files or globs, relative to the chart, or to the repository if they start with /.
    ValueFiles,
    /// true passes over value files that do not exist.
    IgnoreMissingValueFiles,
    /// Helm values as YAML. They win over the value files.
    Values,
    /// Helm values, as --set.
    Set,
    /// Helm values, as --set-string.
    SetString,
    /// Helm values, as --set-file.
    SetFile,
    /// true leaves out the chart's crds folder.
    SkipCrds,
    /// true leaves out the chart's tests.
    SkipTests,
    /// true does not check the values against the chart's schema.
    SkipSchemaValidation,
    /// true also reads plain manifests in subfolders.
    Recurse,
    /// A glob on the paths of the plain manifests to read.
    Include,
    /// A glob on the paths of the plain manifests to leave out.
    Exclude,
    /// Jsonnet's external variables.
    JsonnetExtVars,
    /// Jsonnet's top-level arguments.
    JsonnetTlas,
    /// Jsonnet's external variables, as code.
    JsonnetExtCodes,
    /// Jsonnet's top-level arguments, as code.
    JsonnetTlaCodes,
    /// Jsonnet's library folders, relative to the repository.
    JsonnetLibs,
    /// The config file. Default: unclobber.yaml in the application's folder.
    Config,
    /// More configs, laid over the first.
    With,
    /// Labels for every Namespace.
    NamespaceLabel,
    /// Annotations for every Namespace.
    NamespaceAnnotation,
    /// Labels for every Service.
    ServiceLabel,
    /// Annotations for every Service.
    ServiceAnnotation,
    /// The storage class for every claim.
    StorageClass,
    /// Globs on the variables to move into Secrets.
    LiftEnv,
    /// true restarts pods when a Secret or a ConfigMap changes that they read only at start.
    RestartOnChange,
    /// true marks everything that holds data, so that it is never pruned.
    Protect,
    /// Guards to switch off, each as ID or ID=KIND/NAMESPACE/NAME.
    Allow,
    /// true accepts rules that match nothing.
    AllowUnmatched,
    /// true accepts a render with no objects, which can prune the whole application.
    AllowEmpty,
    /// true treats warnings as refusals.
    Strict,
    /// true fails where a check could not be made.
    RequireChecks,
}

#[derive(Clone, Copy, PartialEq)]
enum ParameterType {
    Switch,
    Text,
    List,
    Map,
}

#[derive(PartialEq)]
enum ParameterScope {
    Helm,
    Plugin,
    /// It becomes the filter's flag of the same name.
    Filter,
}

impl Parameter {
    fn role(self) -> (ParameterScope, ParameterType) {
        match self {
            Self::ReleaseName | Self::Values => (ParameterScope::Helm, ParameterType::Text),
            Self::ValueFiles => (ParameterScope::Helm, ParameterType::List),
            Self::Set | Self::SetString | Self::SetFile => {
                (ParameterScope::Helm, ParameterType::Map)
            }
            Self::IgnoreMissingValueFiles
            | Self::SkipCrds
            | Self::SkipTests
            | Self::SkipSchemaValidation => (ParameterScope::Helm, ParameterType::Switch),
            Self::Recurse => (ParameterScope::Plugin, ParameterType::Switch),
            Self::Include | Self::Exclude => (ParameterScope::Plugin, ParameterType::Text),
            Self::JsonnetExtVars
            | Self::JsonnetTlas
            | Self::JsonnetExtCodes
            | Self::JsonnetTlaCodes => (ParameterScope::Plugin, ParameterType::Map),
            Self::JsonnetLibs => (ParameterScope::Plugin, ParameterType::List),
            Self::NamespaceLabel
            | Self::NamespaceAnnotation
            | Self::ServiceLabel
            | Self::ServiceAnnotation => (ParameterScope::Filter, ParameterType::Map),
            Self::Config | Self::StorageClass => (ParameterScope::Filter, ParameterType::Text),
            Self::With | Self::LiftEnv | Self::Allow => {
                (ParameterScope::Filter, ParameterType::List)
            }
            Self::RestartOnChange
            | Self::Protect
            | Self::AllowUnmatched
            | Self::AllowEmpty
            | Self::Strict
            | Self::RequireChecks => (ParameterScope::Filter, ParameterType::Switch),
        }
    }
}

/// The list that Argo CD's UI builds its form from.
pub fn announce() -> String {
    let announcement = |name: Parameter| {
        let collection = match name.role().1 {
            ParameterType::Switch | ParameterType::Text => "string",
            ParameterType::List => "array",
            ParameterType::Map => "map",
        };
        let key = name.to_string();
        json!({"name": key, "title": key, "tooltip": name.get_documentation(), "collectionType": collection})
    };
    format!("{:#}\n", Value::from_iter(Parameter::iter().map(announcement)))
}

/// Each value that was given. A map's entries are `KEY=VALUE`.
#[derive(Clone)]
pub struct Parameters(Vec<(Parameter, String)>);

#[derive(Deserialize)]
struct Given {
    name: String,
    string: Option<String>,
    array: Option<Vec<String>>,
    map: Option<IndexMap<String, String>>,
}

impl Parameters {
    pub fn parse(json: &str) -> Result<Self> {
        // serde's own message could quote a value.
        let json = if json.trim().is_empty() { "null" } else { json };
        let given: Option<Vec<Given>> = serde_json::from_str(json).map_err(|error| {
            anyhow!("ARGOCD_APP_PARAMETERS is not a list of parameters (column {})", error.column())
        })?;
        let mut values = Vec::new();
        for parameter in given.into_iter().flatten() {
            let name = parameter.name()?;
            let own = parameter.values(name.role().1).context(format!("parameter `{name}`"))?;
            values.extend(own.into_iter().map(|value| (name, value)));
        }
        Ok(Self(values))
    }

    pub fn for_helm(&self) -> Result<HelmSettings> {
        let text = |name| self.text(name).unwrap_or_default().to_owned();
        let mut parameters = Vec::new();
        for (kind, force_string) in [(Parameter::Set, false), (Parameter::SetString, true)] {
            let pairs = self.pairs(kind)?.into_iter();
            parameters.extend(pairs.map(|(name, value)| HelmParameter {
                name,
                value,
                force_string,
            }));
        }
        let files = self.pairs(Parameter::SetFile)?.into_iter();
        Ok(HelmSettings {
            release_name: text(Parameter::ReleaseName),
            value_files: self.all(Parameter::ValueFiles).map(String::from).collect(),
            ignore_missing_value_files: self.is_on(Parameter::IgnoreMissingValueFiles),
            values: text(Parameter::Values),
            parameters,
            file_parameters: files.map(|(name, path)| FileParameter { name, path }).collect(),
            skip_crds: self.is_on(Parameter::SkipCrds),
            skip_tests: self.is_on(Parameter::SkipTests),
            skip_schema_validation: self.is_on(Parameter::SkipSchemaValidation),
            ..HelmSettings::default()
        })
    }

    pub fn for_a_directory(&self) -> Result<DirectorySettings> {
        let variables = |texts, codes| {
            let mut all = Vec::new();
            for (kind, code) in [(texts, false), (codes, true)] {
                let pairs = self.pairs(kind)?.into_iter();
                all.extend(pairs.map(|(name, value)| JsonnetVariable { name, value, code }));
            }
            anyhow::Ok(all)
        };
        Ok(DirectorySettings {
            recurse: self.is_on(Parameter::Recurse),
            include: self.text(Parameter::Include).unwrap_or_default().into(),
            exclude: self.text(Parameter::Exclude).unwrap_or_default().into(),
            jsonnet: JsonnetSettings {
                ext_vars: variables(Parameter::JsonnetExtVars, Parameter::JsonnetExtCodes)?,
                tlas: variables(Parameter::JsonnetTlas, Parameter::JsonnetTlaCodes)?,
                libs: self.all(Parameter::JsonnetLibs).map(String::from).collect(),
            },
        })
    }

    /// The config files that are named.
    pub fn configs(&self) -> impl Iterator<Item = &str> {
        self.all(Parameter::Config).chain(self.all(Parameter::With))
    }

    fn pairs(&self, name: Parameter) -> Result<Vec<(String, String)>> {
        let pairs = self.all(name).map(|pair| pair.split_once('='));
        let pairs = pairs.map(|pair| pair.map(|(key, value)| (key.into(), value.into())));
        pairs.collect::<Option<_>>().with_context(|| format!("parameter `{name}` takes a `map`"))
    }

    fn all(&self, name: Parameter) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(given, _)| *given == name).map(|(_, value)| value.as_str())
    }

    fn text(&self, name: Parameter) -> Option<&str> {
        self.all(name).last()
    }

    fn is_on(&self, name: Parameter) -> bool {
        self.text(name) == Some("true")
    }

    /// Joined by `=`, so that no value can pass for a flag.
    pub fn filter_flags(&self) -> Vec<String> {
        let flag = |(name, value): &(Parameter, String)| match name.role() {
            (ParameterScope::Filter, ParameterType::Switch) => {
                self.is_on(*name).then(|| format!("--{name}"))
            }
            (ParameterScope::Filter, _) => Some(format!("--{name}={value}")),
            _ => None,
        };
        self.0.iter().filter_map(flag).collect()
    }

    pub fn refuse_those_for_charts(&self) -> Result<()> {
        match self.0.iter().find(|(name, _)| name.role().0 == ParameterScope::Helm) {
            Some((name, _)) => bail!(
                "parameter `{name}` is for a chart, and this folder is not rendered as one; remove it"
            ),
            None => Ok(()),
        }
    }
}

impl Given {
    fn name(&self) -> Result<Parameter> {
        self.name.parse().map_err(|_| {
            let advice = suggest::did_you_mean(&self.name, Parameter::iter().map(Into::into));
            let advice = advice.unwrap_or("`unclobber argocd parameters` lists them".into());
            anyhow!("unknown parameter `{}`; {advice}", self.name)
        })
    }

    /// A field that was left empty in the UI is no value.
    fn values(self, shape: ParameterType) -> Result<Vec<String>> {
        let map = self.map.unwrap_or_default();
        ensure!(map.is_empty() || shape == ParameterType::Map, "it takes no `map`");
        ensure!(!map.keys().any(|key| key.contains('=')), "a key cannot hold `=`");
        let entries = map.into_iter().map(|(key, value)| format!("{key}={value}"));
        let values = self.string.into_iter().chain(self.array.into_iter().flatten()).chain(entries);
        let values: Vec<_> = values.filter(|value| !value.is_empty()).collect();
        match (shape, values.as_slice()) {
            (ParameterType::Switch, [word]) if word != "true" && word != "false" => {
                bail!("it takes `true` or `false`")
            }
            (ParameterType::Switch | ParameterType::Text, [_, _, ..]) => {
                bail!("it takes one `string`")
            }
            _ => Ok(values),
        }
    }
}
