//! All that decides an app's render. Two equal plans render the same, so a change leaves an app
//! alone if it leaves its plan alone.

use anyhow::Result;
use serde_json::Value;

use crate::hosts::argocd::apps::{application, set, sources};
use crate::hosts::flux::{build, chart, release};
use crate::hosts::gitops::context::Gate;
use crate::hosts::gitops::failure::{Failure, FailureCause, not_understood};
use crate::hosts::gitops::files::{CommitSide, Inputs};
use crate::hosts::gitops::output::{AppOutput, text_of};
use crate::hosts::gitops::resource::{AppKind, Resource};
use crate::hosts::gitops::scope::{AppScope, Declared, InputsUsed};
use crate::manifest::Field;

#[derive(PartialEq)]
pub struct AppPlan {
    pub recipe: Result<Recipe, Failure>,
    pub usage: InputsUsed,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Recipe {
    Application(sources::ArgoRecipe),
    /// The Applications that a set generates, and their namespace.
    Set(Vec<Value>, Option<String>),
    Kustomization(build::BuildRecipe),
    Release(Box<release::ReleaseRecipe>),
}

impl AppPlan {
    pub fn new(gate: &Gate, side: CommitSide, resource: &Resource, declared: &Declared) -> Self {
        gate.secrets().learn_settings(&resource.value["spec"]);
        let scope = AppScope::new(gate, side, resource, declared);
        let recipe = Recipe::new(&scope).map_err(Failure::from);
        // An Application can have other sources beside the one that we lack.
        let is_of_flux = matches!(resource.kind, AppKind::Kustomization | AppKind::HelmRelease);
        if recipe
            .as_ref()
            .is_err_and(|failure| failure.cause != FailureCause::Elsewhere || !is_of_flux)
        {
            use_all_that_it_names(&scope);
        }
        Self { recipe, usage: scope.into_usage() }
    }

    /// Whether one of its files or values passes `test`.
    pub fn has_text(&self, test: impl Fn(&str) -> bool) -> bool {
        let InputsUsed { files, texts, .. } = &self.usage;
        texts.iter().any(|text| test(text))
            || files.iter().flat_map(|it| it.texts()).any(|text| test(&text))
    }
}

impl Recipe {
    fn new(scope: &AppScope) -> Result<Self> {
        let resource = scope.resource;
        if let Some(flaw) = &resource.flaw {
            return Err(flaw.clone().into());
        }
        Ok(match resource.kind {
            AppKind::Application => {
                Self::Application(sources::ArgoRecipe::new(scope, &application::read(scope)?)?)
            }
            AppKind::ApplicationSet => {
                Self::Set(set::generate(scope)?, resource.identity().namespace.clone())
            }
            AppKind::Kustomization => Self::Kustomization(build::BuildRecipe::new(scope)?),
            AppKind::HelmRelease => Self::Release(release::ReleaseRecipe::new(scope)?.into()),
            AppKind::ResourceSet => {
                return Err(not_understood("unclobber cannot render a ResourceSet").into());
            }
        })
    }

    pub fn render(&self, gate: &Gate) -> Result<AppOutput> {
        match self {
            Self::Application(recipe) => recipe.render(gate),
            Self::Set(applications, namespace) => {
                AppOutput::new(text_of(applications), namespace.as_deref())
            }
            Self::Kustomization(recipe) => recipe.render(gate),
            Self::Release(recipe) => chart::render(gate, recipe),
        }
    }

    /// Whether two renders can differ.
    pub fn may_generate(&self) -> bool {
        match self {
            Self::Application(recipe) => recipe.may_generate(),
            Self::Release(_) => true,
            Self::Set(..) | Self::Kustomization(_) => false,
        }
    }
}

/// With no recipe, an app counts as reading each path of the checkout that it names.
fn use_all_that_it_names(scope: &AppScope) {
    let (spec, checkouts) = (scope.resource.root().get("spec"), &scope.gate.checkouts);
    let is_ours = |url: &Field| {
        let url = url.str().unwrap_or_default();
        url.contains("{{") || checkouts.revision(url, url, "", scope.side).is_ok()
    };
    let urls = Vec::from_iter(spec.descendants().filter(|field| field.key() == "repoURL"));
    if !urls.is_empty() && !urls.iter().any(is_ours) {
        return;
    }
    let whole = checkouts.working(scope.side);
    let mut inputs = Inputs::of(whole);
    let is_a_path = |field: &Field| {
        let key = if field.is_item() {
            field.pointer.parent().and_then(|it| it.last())
        } else {
            field.pointer.last()
        };
        key.is_some_and(|key| {
            ["path", "chart", "valueFiles", "valuesFiles"].contains(&key.encoded())
        })
    };
    for path in spec.descendants().filter(is_a_path).filter_map(|field| field.str()) {
        let after_a_reference =
            path.strip_prefix('$').and_then(|rest| Some(rest.split_once('/')?.1));
        let path = after_a_reference.unwrap_or(path);
        inputs.pattern("", path);
        // The files up to a fault are all that the controller could have read.
        _ = whole.folder(path).and_then(|folder| inputs.folder(&folder));
    }
    scope.use_files(inputs);
}
