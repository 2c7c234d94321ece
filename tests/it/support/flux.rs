//! `export flux`, applied as Flux applies it.

use serde_json::{Value, json};

use super::{Ran, Sandbox, objects};

/// `manifests` through the real kustomize, with the patches of `export`.
pub fn post_rendered(export: &str, manifests: &str) -> Ran {
    let patches = &objects(export)[0]["spec"]["postRenderers"][0]["kustomize"]["patches"];
    let kustomization: Value = json!({"resources": ["in.yaml"], "patches": patches});
    let sandbox = Sandbox::new();
    sandbox.write("kustomization.yaml", kustomization.to_string()).write("in.yaml", manifests);
    sandbox.command("kustomize build").run()
}
