//! Where a source is rendered, and the variables that Argo CD gives it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::input::Folder;

#[derive(Clone)]
pub struct RenderSite {
    /// The source's folder, confined to its repository.
    pub folder: Folder,
    /// The repositories that value files can name, by `$NAME`.
    pub references: BTreeMap<String, Folder>,
    pub variables: Variables,
}

/// Such as `ARGOCD_APP_NAME` and `KUBE_VERSION`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variables {
    pub values: BTreeMap<String, String>,
    pub other_words: OtherWords,
}

/// What becomes of a `$WORD` that is none of Argo CD's variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OtherWords {
    /// As under Argo CD's own renderers.
    Erased,
    /// It may be part of a password.
    Kept,
}

impl Variables {
    pub fn get(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    /// Fills in `$ARGOCD_APP_NAME` and the like, and `$$`.
    pub fn expand(&self, text: &str) -> String {
        static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\$\$|\$\{([^}]*)\}|\$([0-9*#@!?-]|\w+)").expect("it is valid")
        });
        let filled = REFERENCE.replace_all(text, |found: &Captures| {
            match found.get(1).or(found.get(2)).map(|name| name.as_str()) {
                None => "$".into(),
                Some(name) if name.starts_with("ARGOCD_APP_") => self.get(name).into(),
                Some(_) if self.other_words == OtherWords::Kept => found[0].to_owned(),
                Some(_) => String::new(),
            }
        });
        filled.into()
    }

    /// The app's own, or else the cluster's.
    pub(super) fn kube_version<'a>(&'a self, own: &'a str) -> &'a str {
        if own.is_empty() { self.get("KUBE_VERSION") } else { own }
    }

    pub(super) fn api_versions(&self, own: &[String]) -> Vec<String> {
        let of_the_cluster = self.get("KUBE_API_VERSIONS").split_terminator(',').map(String::from);
        if own.is_empty() { of_the_cluster.collect() } else { own.into() }
    }
}
