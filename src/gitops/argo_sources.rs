//! Renders the sources of an Application as Argo CD's repo server does.

use std::collections::HashMap;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use super::Gate;
use super::checkout::Place;
use super::programs::{self, ChartAt, extend_list};
use super::resource::Resource;
use crate::hosts::argocd::{Parameter, expanded_with, with_commas_escaped};
use crate::manifest::{Field, Identity, Kind};
use crate::{input, yaml};

/// The sources of one Application, ready to be rendered more than once.
pub struct Sources(Vec<Recipe>);

enum Recipe {
    Helm {
        chart: ChartAt,
        flags: Vec<String>,
        values: String,
    },
    /// With the kustomization as the Application has edited it, if it has.
    Kustomize {
        place: Place,
        edited: Option<Value>,
        flags: Vec<&'static str>,
    },
    /// This binary's `argocd` command reads the folder.
    Own {
        place: Place,
        command: &'static str,
        environment: Environment,
    },
}

type Environment = HashMap<&'static str, String>;

impl Sources {
    pub fn of(gate: &Gate, app: &Resource) -> Result<Self> {
        let spec = app.spec();
        let sources = if spec.get("sources").has_content() {
            spec.get("sources").items().collect()
        } else {
            vec![spec.get("source")]
        };
        let mut references = HashMap::new();
        for source in &sources {
            if let Some(name) = source.get("ref").str() {
                references.insert(
                    format!("${name}"),
                    gate.checkouts.place(text(source, "repoURL"), ".")?,
                );
            }
        }
        let rendered = sources
            .iter()
            .filter(|source| source.has("path") || source.has("chart") || !source.has("ref"));
        rendered
            .map(|source| Builder { gate, app, references: &references }.recipe(source))
            .try_collect()
            .map(Self)
    }

    pub fn may_generate(&self) -> bool {
        self.0.iter().any(|recipe| match recipe {
            Recipe::Helm { .. } => true,
            Recipe::Kustomize { flags, .. } => flags.contains(&"--enable-helm"),
            Recipe::Own { place, .. } => place.folder.join("Chart.yaml").exists(),
        })
    }

    /// Of two objects with one name, that of the later source wins.
    pub fn render(&self) -> Result<String> {
        let renders: Vec<_> = self.0.iter().map(Recipe::render).try_collect()?;
        if let [only] = &renders[..] {
            return Ok(only.clone());
        }
        let objects =
            input::objects_of(&Vec::from_iter(renders.into_iter().map(super::source)), None)?;
        let last_first = objects.iter().collect_vec().into_iter().rev();
        let winners = last_first
            .unique_by(|object| {
                (&object.identity, object.identity.name.is_empty().then_some(object.id))
            })
            .collect_vec();
        Ok(winners
            .iter()
            .rev()
            .map(|object| format!("---\n{}", yaml::block(object.value())))
            .collect())
    }
}

impl Recipe {
    fn render(&self) -> Result<String> {
        match self {
            Self::Helm { chart, flags, values } => programs::helm_template(chart, flags, values),
            Self::Kustomize { place, edited: None, flags } => {
                programs::kustomize_build(&place.folder, flags)
            }
            Self::Kustomize { place, edited: Some(edited), flags } => {
                programs::kustomize_build_as(place, edited, flags)
            }
            Self::Own { place, command, environment } => {
                let mut own = Command::new(std::env::current_exe()?);
                programs::output_of(
                    own.args(["argocd", command]).envs(environment).current_dir(&place.folder),
                    "",
                )
            }
        }
    }
}

struct Builder<'a> {
    gate: &'a Gate,
    app: &'a Resource,
    /// The sources that have a `ref`, by `$NAME`.
    references: &'a HashMap<String, Place>,
}

impl Builder<'_> {
    fn recipe(&self, source: &Field) -> Result<Recipe> {
        let url = text(source, "repoURL");
        if let Some(name) = source.get("chart").str() {
            let pulled = ChartAt::Repository {
                url: url.into(),
                name: name.into(),
                version: text(source, "targetRevision").into(),
            };
            return self.helm(
                self.gate.checkouts.chart(url, name).map_or(pulled, ChartAt::Folder),
                source,
            );
        }
        let place = self.gate.checkouts.place(url, text(source, "path"))?;
        let mut source = source.value.clone();
        for file in [
            ".argocd-source.yaml".into(),
            format!(".argocd-source-{}.yaml", self.app.identity.name),
        ] {
            if place.folder.join(&file).exists() {
                json_patch::merge(&mut source, &programs::read_yaml(&place.file(&file)?)?);
            }
        }
        let source = Field::root(&source);
        let kustomization = programs::kustomization_in(&place.folder)?;
        let is_chosen = |key| source.get(key).is_set();
        if is_chosen("plugin") {
            let name = source.at("plugin.name").str().unwrap_or("unclobber");
            ensure!(
                name.starts_with("unclobber"),
                "it uses the plugin {name}, which unclobber cannot run"
            );
            self.own(place, "generate", &source, source.at("plugin.parameters").value)
        } else if is_chosen("directory")
            || (kustomization.is_none() && !place.folder.join("Chart.yaml").exists())
        {
            self.own(place, "render", &source, &directory_parameters(&source.get("directory")))
        } else if let Some(kustomization) = kustomization.filter(|_| !is_chosen("helm")) {
            let edited = is_chosen("kustomize")
                .then(|| edited(kustomization, &source.get("kustomize")))
                .transpose()?;
            Ok(Recipe::Kustomize { place, edited, flags: self.build_options() })
        } else {
            self.helm(ChartAt::Folder(place), &source)
        }
    }

    fn environment(&self, source: &Field) -> Environment {
        let namespace = self.app.spec().at("destination.namespace").text();
        HashMap::from([
            ("ARGOCD_APP_NAME", self.app.identity.name.clone()),
            ("ARGOCD_APP_NAMESPACE", namespace.unwrap_or_default()),
            ("ARGOCD_APP_PROJECT_NAME", text(&self.app.spec(), "project").into()),
            ("ARGOCD_APP_SOURCE_PATH", text(source, "path").into()),
            ("ARGOCD_APP_SOURCE_REPO_URL", text(source, "repoURL").into()),
            ("ARGOCD_APP_SOURCE_TARGET_REVISION", text(source, "targetRevision").into()),
        ])
    }

    fn own(
        &self,
        place: Place,
        command: &'static str,
        source: &Field,
        parameters: &Value,
    ) -> Result<Recipe> {
        let mut environment = self.environment(source);
        environment.insert("ARGOCD_APP_PARAMETERS", parameters.to_string());
        if place.folder.join("Chart.yaml").exists() {
            let capabilities = self.gate.capabilities()?;
            environment.extend([
                ("KUBE_VERSION", capabilities.version.clone()),
                ("KUBE_API_VERSIONS", capabilities.apis.join(",")),
            ]);
        }
        Ok(Recipe::Own { place, command, environment })
    }

    /// The options in `argocd-cm` that change a build. Those that run programs are never passed on.
    fn build_options(&self) -> Vec<&'static str> {
        let settings =
            Identity::new(Kind::CONFIG_MAP, self.app.identity.namespace.as_deref(), "argocd-cm");
        // Without an option that it needs, the build fails and says so.
        let settings = self.gate.get(&settings, "v1").ok().flatten().unwrap_or_default();
        let options = settings["data"]["kustomize.buildOptions"].as_str().unwrap_or_default();
        let known = [
            ("--enable-helm", "--enable-helm"),
            ("LoadRestrictionsNone", "--load-restrictor=LoadRestrictionsNone"),
        ];
        known.into_iter().filter(|(sign, _)| options.contains(sign)).map(|(_, flag)| flag).collect()
    }

    fn helm(&self, chart: ChartAt, source: &Field) -> Result<Recipe> {
        let (helm, environment, capabilities) =
            (source.get("helm"), self.environment(source), self.gate.capabilities()?);
        let expanded = |text: &str| {
            expanded_with(text, &|name| environment.get(name).cloned().unwrap_or_default())
        };
        let setting = |key, default: &str| {
            helm.get(key).text().filter(|text| !text.is_empty()).unwrap_or(default.into())
        };
        let release = setting("releaseName", &self.app.identity.name);
        ensure!(
            crate::manifest::names::is_subdomain(&release),
            "`{release}` is not a valid release name"
        );
        let own_apis = helm.get("apiVersions").items().filter_map(|api| api.text()).collect_vec();
        let mut flags = vec![
            format!("--name-template={release}"),
            format!("--namespace={}", setting("namespace", &environment["ARGOCD_APP_NAMESPACE"])),
            format!("--kube-version={}", setting("kubeVersion", &capabilities.version)),
            format!(
                "--api-versions={}",
                if own_apis.is_empty() { &capabilities.apis } else { &own_apis }.join(",")
            ),
        ];
        let may_lack_files = helm.value["ignoreMissingValueFiles"] == true;
        for name in helm.get("valueFiles").items().filter_map(|name| name.str()) {
            flags.extend(
                self.files(&chart, &expanded(name), may_lack_files)?
                    .iter()
                    .map(|file| format!("--values={file}")),
            );
        }
        for parameter in helm.get("parameters").items() {
            let flag = if parameter.value["forceString"] == true { "set-string" } else { "set" };
            let pair = format!(
                "{}={}",
                text(&parameter, "name"),
                expanded(&parameter.get("value").text().unwrap_or_default())
            );
            flags.push(format!("--{flag}={}", with_commas_escaped(&pair)));
        }
        for parameter in helm.get("fileParameters").items() {
            let files = self.files(&chart, &expanded(text(&parameter, "path")), false)?;
            flags.extend(
                files.iter().map(|file| format!("--set-file={}={file}", text(&parameter, "name"))),
            );
        }
        let switches = [
            ("skipCrds", false, "--include-crds"),
            ("skipTests", true, "--skip-tests"),
            ("skipSchemaValidation", true, "--skip-schema-validation"),
        ];
        flags.extend(
            switches
                .into_iter()
                .filter(|(key, when, _)| (helm.value[key] == true) == *when)
                .map(|(.., flag)| flag.into()),
        );
        let values = if helm.get("valuesObject").has_content() {
            yaml::block(&helm.value["valuesObject"])
        } else {
            setting("values", "")
        };
        Ok(Recipe::Helm { chart, flags, values })
    }

    /// The files that a name or a glob stands for, in the chart's repository or in a `$ref`.
    fn files(&self, chart: &ChartAt, name: &str, may_be_missing: bool) -> Result<Vec<String>> {
        let in_reference = name
            .split_once('/')
            .and_then(|(reference, path)| Some((self.references.get(reference)?, path)));
        let (place, path) = match (in_reference, chart) {
            (Some(found), _) => found,
            (None, ChartAt::Folder(place)) if !name.contains("://") => (place, name),
            _ => bail!(
                "the value file {name} is not in a checkout; pull the chart, and map its repository with --source"
            ),
        };
        let found = glob::glob(&place.unchecked(path).to_string_lossy())
            .with_context(|| format!("{name} is not a glob"))?
            .flatten();
        let found = found
            .sorted_by_key(|file| (file.parent().map(std::path::Path::to_owned), file.clone()))
            .map(|file| file.canonicalize())
            .collect::<Result<Vec<_>, _>>()?;
        ensure!(
            found.iter().all(|file| file.starts_with(&place.root))
                && (may_be_missing || !found.is_empty()),
            "{name} is missing, or leads out of the repository"
        );
        Ok(found.iter().map(|file| file.display().to_string()).collect())
    }
}

/// An Application's `directory`, as parameters of our plugin.
fn directory_parameters(directory: &Field) -> Value {
    let string = |name: Parameter, key| json!({"name": name.to_string(), "string": directory.get(key).text()});
    let variables = |name: Parameter, list, is_code: bool| {
        let chosen = directory
            .get("jsonnet")
            .get(list)
            .items()
            .filter(|variable| (variable.value["code"] == true) == is_code);
        let map =
            Value::from_iter(chosen.map(|variable| {
                (text(&variable, "name").to_owned(), variable.get("value").text())
            }));
        json!({"name": name.to_string(), "map": map})
    };
    json!([
        string(Parameter::Recurse, "recurse"),
        string(Parameter::Include, "include"),
        string(Parameter::Exclude, "exclude"),
        variables(Parameter::JsonnetExtVars, "extVars", false),
        variables(Parameter::JsonnetExtCodes, "extVars", true),
        variables(Parameter::JsonnetTlas, "tlas", false),
        variables(Parameter::JsonnetTlaCodes, "tlas", true),
        {"name": Parameter::JsonnetLibs.to_string(), "array": directory.value["jsonnet"]["libs"]},
    ])
}

/// As `kustomize edit` leaves the file, for an Application's `kustomize`.
fn edited(mut kustomization: Value, settings: &Field) -> Result<Value> {
    for key in ["namePrefix", "nameSuffix", "namespace", "commonAnnotations"]
        .into_iter()
        .filter(|key| settings.get(key).has_content())
    {
        json_patch::merge(&mut kustomization, &json!({key: settings.value[key]}));
    }
    let labels = settings.get("commonLabels");
    if labels.has_content() && settings.value["labelWithoutSelector"] == true {
        let entry = json!({"pairs": labels.value, "includeTemplates": settings.value["labelIncludeTemplates"] == true});
        extend_list(&mut kustomization, "labels", &[entry], None);
    } else if labels.has_content() {
        json_patch::merge(&mut kustomization, &json!({"commonLabels": labels.value}));
    }
    let images = settings
        .get("images")
        .items()
        .filter_map(|image| image.str())
        .map(image_entry)
        .collect_vec();
    extend_list(&mut kustomization, "images", &images, Some("name"));
    let count = |entry: Field| {
        anyhow::Ok(
            json!({"name": entry.value["name"], "count": entry.get("count").text().unwrap_or_default().parse::<u32>()?}),
        )
    };
    let replicas: Vec<_> = settings.get("replicas").items().map(count).try_collect()?;
    extend_list(&mut kustomization, "replicas", &replicas, Some("name"));
    for list in ["patches", "components"] {
        extend_list(&mut kustomization, list, settings.get(list).as_slice(), None);
    }
    Ok(kustomization)
}

/// From `[OLD=]NAME[:TAG][@DIGEST]`.
fn image_entry(text: &str) -> Value {
    let (old, new) = text.split_once('=').map_or((None, text), |(old, new)| (Some(old), new));
    let (rest, digest) =
        new.split_once('@').map_or((new, None), |(rest, digest)| (rest, Some(digest)));
    let (name, tag) = rest
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))
        .map_or((rest, None), |(name, tag)| (name, Some(tag)));
    let mut entry = json!({});
    json_patch::merge(
        &mut entry,
        &json!({"name": old.unwrap_or(name), "newName": old.map(|_| name), "newTag": tag, "digest": digest}),
    );
    entry
}

fn text<'a>(map: &Field<'a>, key: &str) -> &'a str {
    map.get(key).str().unwrap_or_default()
}
