//! Renders one source as Argo CD's repo server does, for the plugin and for `--app` alike.

pub mod chart;
pub mod directory;
mod jsonnet;
pub mod kustomization;
mod settings;
mod site;
mod value_files;

pub use settings::{
    DirectorySettings, FileParameter, HelmParameter, HelmSettings, JsonnetSettings,
    JsonnetVariable, KustomizeSettings,
};
pub use site::{OtherWords, RenderSite, Variables};
