//! Finds the files of an Application's sources, and the renderer that Argo CD would choose for each.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use super::installation;
use super::spec::{AppSource, Application, PluginSettings};
use crate::flags::PluginProgram;
use crate::hosts::argocd::source::{
    DirectorySettings, HelmSettings, KustomizeSettings, OtherWords, RenderSite, Variables, chart,
    directory, kustomization,
};
use crate::hosts::argocd::{KUSTOMIZE_OPTIONS, Parameters};
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::failure::{Failure, FailureCause, not_understood};
use crate::hosts::gitops::files::{FileTree, Inputs, join};
use crate::hosts::gitops::output::{AppOutput, objects_in, text_of};
use crate::hosts::gitops::scope::AppScope;
use crate::hosts::render::remote::{ChartVersion, RemoteChart};
use crate::input::Folder;
use crate::manifest::{CONFIG_FILE, Field};
use crate::masking::SecretValues;
use crate::support::process::{self, Failed};
use crate::support::wording::quoted;

/// What our plugin reads from the environment of its sidecar.
const PLUGIN_VARIABLES: [&str; 2] = [KUSTOMIZE_OPTIONS, "UNCLOBBER_CHECKSUM_KEY"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ArgoRecipe {
    parts: Vec<SourcePart>,
    namespace: Option<String>,
}

/// One source.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SourcePart {
    origin: SourceOrigin,
    /// The files that it takes from other sources, by `$NAME`.
    references: BTreeMap<String, FileTree>,
    variables: Variables,
    renderer: Renderer,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum SourceOrigin {
    Files { files: FileTree, folder: String },
    Remote(RemoteChart),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Renderer {
    Helm(HelmSettings),
    /// With the options of the build.
    Kustomize(KustomizeSettings, Vec<String>),
    Directory(DirectorySettings),
    /// With its parameters.
    OurPlugin(Value),
}

impl ArgoRecipe {
    pub fn new(scope: &AppScope, app: &Application) -> Result<Self> {
        let spec = scope.resource.root().get("spec");
        let sources = match (&app.source, &app.sources[..]) {
            (_, [_, ..]) => app.sources.iter().zip(spec.get("sources").items()).collect(),
            (Some(source), []) => vec![(source, spec.get("source"))],
            (None, []) if spec.has("sourceHydrator") => {
                bail!(not_understood("unclobber cannot follow its `sourceHydrator`"))
            }
            (None, []) => bail!("it has no `source`"),
        };
        let mut parts = Vec::new();
        for (source, written) in sources {
            if source.reference.is_empty() || !source.path.is_empty() || !source.chart.is_empty() {
                ["helm", "kustomize"].iter().for_each(|key| scope.use_text(&written.value[key]));
                parts.push(Planner { scope, app }.part(source, written.value)?);
            }
        }
        Ok(Self { parts, namespace: scope.resource.target_namespace().map(Into::into) })
    }

    pub fn may_generate(&self) -> bool {
        self.parts.iter().any(|part| match (&part.renderer, &part.origin) {
            (Renderer::Directory(_), _) => false,
            (Renderer::Helm(_), _) | (_, SourceOrigin::Remote(_)) => true,
            (_, SourceOrigin::Files { files, .. }) => {
                files.under("").any(|(path, _)| path.ends_with("Chart.yaml"))
                    || files.texts().any(|text| text.contains("helmChart"))
            }
        })
    }

    pub fn uses_a_plugin(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.renderer, Renderer::OurPlugin(_)))
    }

    /// Of two objects with one name, that of the later source wins.
    pub fn render(&self, gate: &Gate) -> Result<AppOutput> {
        let namespace = self.namespace.as_deref();
        let mut texts: Vec<_> = self.parts.iter().map(|part| part.render(gate)).try_collect()?;
        if texts.len() == 1 {
            return AppOutput::new(texts.remove(0), namespace);
        }
        let objects = objects_in(texts.join("\n---\n"), namespace)?;
        let last_first = objects.iter().collect_vec().into_iter().rev();
        let winners =
            last_first.unique_by(|it| (&it.identity, it.identity.name.is_empty().then_some(it.id)));
        AppOutput::new(text_of(winners.collect_vec().iter().rev().map(|it| it.value())), namespace)
    }
}

struct Planner<'a> {
    scope: &'a AppScope<'a>,
    app: &'a Application,
}

impl Planner<'_> {
    fn part(&self, source: &AppSource, written: &Value) -> Result<SourcePart> {
        let (checkouts, side) = (&self.scope.gate.checkouts, self.scope.side);
        let is_an_artifact = source.url.starts_with("oci://");
        if !source.chart.is_empty() || is_an_artifact {
            ensure!(
                source.plugin.is_none(),
                not_understood("unclobber cannot run a plugin on a chart from a repository")
            );
            let variables = self.variables(source, &source.target_revision)?;
            if let Some(files) = checkouts.mapped(&source.url, side) {
                let inner = if source.chart.is_empty() { &source.path } else { &source.chart };
                let folder = files.folder(inner).unwrap_or_default();
                return self.of_files(source, &files, folder, variables);
            }
            ensure!(
                matches!(&*source.path, "" | "."),
                not_understood(format!(
                    "unclobber cannot pull the artifact {}; unpack it, and pass --source {}",
                    source.url,
                    quoted(&format!("{}=FOLDER", source.url))
                ))
            );
            let origin = SourceOrigin::Remote(RemoteChart {
                repository: source.url.clone(),
                name: source.chart.clone(),
                version: ChartVersion::matching(&source.target_revision),
                uses_plain_http: false,
            });
            let references = self.references(&source.helm, &variables)?;
            return Ok(SourcePart {
                origin,
                references,
                variables,
                renderer: Renderer::Helm(source.helm.clone()),
            });
        }
        let revision =
            checkouts.revision(&source.url, &source.url, &source.target_revision, side)?;
        let folder = revision.files.folder(&source.path)?;
        let source = self.with_overrides(written, &revision.files, &folder)?;
        self.of_files(&source, &revision.files, folder, self.variables(&source, &revision.commit)?)
    }

    /// Files in the source's folder can change its settings, though not where it is.
    fn with_overrides(&self, written: &Value, files: &FileTree, folder: &str) -> Result<AppSource> {
        let mut merged = written.clone();
        let of_the_app = format!(".argocd-source-{}.yaml", self.scope.resource.identity().name);
        for name in
            [".argocd-source.yaml", &of_the_app].into_iter().filter(|it| files.has_file(folder, it))
        {
            let mut overrides = files.yaml(&join(folder, name).unwrap_or_default())?;
            let map = overrides.as_object_mut().with_context(|| format!("{name} is not a map"))?;
            map.retain(|key, _| {
                !["chart", "path", "repoURL", "targetRevision"].contains(&key.as_str())
            });
            json_patch::merge(&mut merged, &overrides);
        }
        let app: Application =
            self.scope.read(&json!({"kind": "Application", "spec": {"source": merged}}))?;
        Ok(app.source.unwrap_or_default())
    }

    fn of_files(
        &self,
        source: &AppSource,
        whole: &FileTree,
        folder: String,
        variables: Variables,
    ) -> Result<SourcePart> {
        let (renderer, mut inputs) = (self.renderer(source, whole, &folder)?, Inputs::of(whole));
        let mut references = BTreeMap::new();
        match &renderer {
            Renderer::Helm(settings) => {
                take_chart(&mut inputs, &folder, settings, &variables);
                references = self.references(settings, &variables)?;
            }
            Renderer::Kustomize(settings, _) => {
                inputs.kustomization(&folder)?;
                inputs.references(&folder, "", &json!([settings.components, settings.patches]))?;
            }
            Renderer::Directory(_) => take_directory(&mut inputs, whole, &folder),
            Renderer::OurPlugin(parameters) => {
                let parameters = Parameters::parse(&parameters.to_string())?;
                take_directory(&mut inputs, whole, &folder);
                take_chart(&mut inputs, &folder, &parameters.for_helm()?, &variables);
                inputs.kustomization(&folder)?;
                let configs = parameters.configs().chain([CONFIG_FILE]);
                take_configs(
                    &mut inputs,
                    whole,
                    configs.filter_map(|name| join(&folder, name)).collect(),
                );
            }
        }
        let origin = SourceOrigin::Files { files: self.scope.use_files(inputs), folder };
        Ok(SourcePart { origin, references, variables, renderer })
    }

    /// Argo CD drops settings that are empty, and then goes by the files.
    fn renderer(&self, source: &AppSource, files: &FileTree, folder: &str) -> Result<Renderer> {
        let kustomize = || {
            Renderer::Kustomize(source.kustomize.clone(), installation::build_options(self.scope))
        };
        let helm = || Renderer::Helm(source.helm.clone());
        let chosen = [
            source.helm != HelmSettings::default(),
            source.kustomize != KustomizeSettings::default(),
            source.directory != DirectorySettings::default(),
        ];
        Ok(match (&source.plugin, chosen) {
            (Some(plugin), [false, false, false]) => self.plugin(plugin)?,
            (None, [true, false, false]) => helm(),
            (None, [false, true, false]) => kustomize(),
            (None, [false, false, false]) if files.kustomization_in(folder).is_some() => {
                kustomize()
            }
            (None, [false, false, false]) if files.has_file(folder, "Chart.yaml") => helm(),
            (None, [false, false, _]) => Renderer::Directory(source.directory.clone()),
            _ => {
                bail!("a source can have only one of `helm`, `kustomize`, `directory` and `plugin`")
            }
        })
    }

    fn plugin(&self, plugin: &PluginSettings) -> Result<Renderer> {
        let name = &plugin.name;
        let declared =
            self.scope.gate.review.plugin.iter().rfind(|(other, _)| other == name).map(|it| it.1);
        let program = declared.or((name == "unclobber").then_some(PluginProgram::Unclobber));
        let has_settings = !plugin.parameters.is_empty() || !plugin.env.is_empty();
        Ok(match program {
            Some(PluginProgram::Unclobber) => Renderer::OurPlugin(plugin.parameters.clone().into()),
            Some(_) if has_settings => bail!(not_understood(format!(
                "unclobber does not know what the plugin `{name}` does with its `env` and `parameters`"
            ))),
            Some(PluginProgram::Helm) => Renderer::Helm(HelmSettings::default()),
            Some(PluginProgram::Kustomize) => {
                Renderer::Kustomize(KustomizeSettings::default(), installation::all_build_options())
            }
            None => bail!(not_understood(format!(
                "unclobber cannot run {}; if that only runs kustomize or Helm, pass --plugin {}",
                if name.is_empty() {
                    "the plugin that Argo CD discovers".into()
                } else {
                    format!("the plugin `{name}`")
                },
                quoted(&format!("{name}=kustomize"))
            ))),
        })
    }

    fn references(
        &self,
        settings: &HelmSettings,
        variables: &Variables,
    ) -> Result<BTreeMap<String, FileTree>> {
        let mut references = BTreeMap::new();
        for other in self.app.sources.iter().filter(|other| !other.reference.is_empty()) {
            let name = format!("${}", other.reference);
            let paths = file_names(settings)
                .filter_map(|file| file.strip_prefix(&name)?.strip_prefix('/'))
                .collect_vec();
            if paths.is_empty() {
                continue;
            }
            let checkouts = &self.scope.gate.checkouts;
            let whole = checkouts
                .revision(&other.url, &other.url, &other.target_revision, self.scope.side)?
                .files;
            let mut inputs = Inputs::of(&whole);
            paths.iter().for_each(|path| inputs.pattern("", &variables.expand(path)));
            references.insert(name, self.scope.use_files(inputs));
        }
        Ok(references)
    }

    fn variables(&self, source: &AppSource, commit: &str) -> Result<Variables> {
        let capabilities = self.scope.gate.capabilities()?;
        let short = |length| commit.get(..length).unwrap_or(commit);
        let values = [
            ("ARGOCD_APP_NAME", &*self.scope.resource.identity().name),
            ("ARGOCD_APP_NAMESPACE", &self.app.destination.namespace),
            ("ARGOCD_APP_PROJECT_NAME", &self.app.project),
            ("ARGOCD_APP_REVISION", commit),
            ("ARGOCD_APP_REVISION_SHORT", short(7)),
            ("ARGOCD_APP_REVISION_SHORT_8", short(8)),
            ("ARGOCD_APP_SOURCE_PATH", &source.path),
            ("ARGOCD_APP_SOURCE_REPO_URL", &source.url),
            ("ARGOCD_APP_SOURCE_TARGET_REVISION", &source.target_revision),
            ("KUBE_VERSION", &capabilities.version),
            ("KUBE_API_VERSIONS", &capabilities.apis.join(",")),
        ];
        let values = values.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Ok(Variables { values, other_words: OtherWords::Erased })
    }
}

fn file_names(settings: &HelmSettings) -> impl Iterator<Item = &String> {
    settings.value_files.iter().chain(settings.file_parameters.iter().map(|it| &it.path))
}

fn take_chart(inputs: &mut Inputs, folder: &str, settings: &HelmSettings, variables: &Variables) {
    inputs.chart(folder);
    let own =
        file_names(settings).filter(|name| !name.starts_with('$') || name.contains("ARGOCD_APP_"));
    own.for_each(|name| inputs.pattern(folder, &variables.expand(name)));
}

/// Jsonnet can import any file.
fn take_directory(inputs: &mut Inputs, whole: &FileTree, folder: &str) {
    let has_jsonnet = whole.under(folder).any(|(path, _)| path.ends_with(".jsonnet"));
    inputs.path(if has_jsonnet { "" } else { folder });
}

/// Our configs, and each file that a text in one of them names.
fn take_configs(inputs: &mut Inputs, whole: &FileTree, mut pending: Vec<String>) {
    let mut seen = std::collections::HashSet::new();
    while let Some(file) = pending.pop() {
        if whole.file(&file).is_none() || !seen.insert(file.clone()) {
            continue;
        }
        inputs.path(&file);
        let (folder, config) =
            (file.rsplit_once('/').map_or("", |it| it.0), whole.yaml(&file).unwrap_or_default());
        pending.extend(
            Field::root(&config).descendants().filter_map(|field| join(folder, field.str()?)),
        );
    }
}

impl SourcePart {
    fn render(&self, gate: &Gate) -> Result<String> {
        let (workspace, copy) = (&gate.workspace, gate.workspace.folder()?);
        let folder = match &self.origin {
            SourceOrigin::Files { files, folder } => {
                files.write_to(copy.path()).map(|()| copy.path().join(folder))?
            }
            SourceOrigin::Remote(chart) => {
                workspace.unpack(chart, copy.path()).map(|()| copy.path().into())?
            }
        };
        let (mut references, mut copies) = (BTreeMap::new(), Vec::new());
        for (name, files) in &self.references {
            let root = workspace.folder()?;
            files.write_to(root.path())?;
            references.insert(name.clone(), Folder::confined(root.path(), root.path()));
            copies.push(root);
        }
        let site = RenderSite {
            folder: Folder::confined(&folder, copy.path()),
            references,
            variables: self.variables.clone(),
        };
        match &self.renderer {
            Renderer::Helm(settings) => {
                let mut secrets = SecretValues::default();
                let printed = chart::render(workspace, &site, settings, &mut secrets);
                gate.secrets().extend(secrets);
                printed?.text()
            }
            Renderer::Kustomize(settings, options) => {
                kustomization::render(workspace, &site, settings, options)?.text()
            }
            Renderer::Directory(settings) => {
                let sources = directory::read(&site, settings, &[])?;
                Ok(sources.iter().map(|source| format!("---\n{}\n", source.as_yaml())).collect())
            }
            Renderer::OurPlugin(parameters) => self.by_our_plugin(gate, &site, parameters),
        }
    }

    fn by_our_plugin(&self, gate: &Gate, site: &RenderSite, parameters: &Value) -> Result<String> {
        // The plugin gets no credentials, so it could not pull these.
        if site.folder.path().join("Chart.yaml").exists() {
            gate.workspace.add_dependencies(&site.folder)?;
        }
        let mut plugin = gate.workspace.command(std::env::current_exe()?);
        plugin.args(["argocd", "generate"]).current_dir(site.folder.path());
        plugin.envs(&self.variables.values).env("ARGOCD_APP_PARAMETERS", parameters.to_string());
        plugin
            .envs(PLUGIN_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        plugin.envs(kubeconfig(gate).map(|path| ("KUBECONFIG", path)));
        process::run(&mut plugin, "").map_err(with_its_cause)?.text()
    }
}

/// For a config of the plugin that reads the cluster.
fn kubeconfig(gate: &Gate) -> Option<std::ffi::OsString> {
    let named = gate.cluster.as_ref()?.connection.kubeconfig.as_deref().map(std::path::absolute);
    let default = || Some(std::env::home_dir()?.join(Path::new(".kube/config")).into());
    named
        .and_then(|path| Some(path.ok()?.into()))
        .or(std::env::var_os("KUBECONFIG"))
        .or_else(default)
}

fn with_its_cause(error: anyhow::Error) -> anyhow::Error {
    let cause = match error.downcast_ref::<Failed>().and_then(|failed| failed.status.code()) {
        Some(1) => FailureCause::Refused,
        Some(3) => FailureCause::Unreadable,
        _ => return error,
    };
    Failure { cause, message: error.to_string() }.into()
}
