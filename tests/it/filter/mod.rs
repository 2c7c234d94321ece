mod config;
mod env;
mod env_file;
mod env_into;
mod input;
mod layers;
mod namespaces;
mod operators;
mod patches;
mod protect;
mod services;
mod storage;
mod stored;

/// A Deployment `web` whose container `app` has these env items.
fn deployment(env: &str) -> String {
    workload("apps/v1", "Deployment", "name: web", env)
}

fn workload(api_version: &str, kind: &str, metadata: &str, env: &str) -> String {
    let env: String = env.lines().map(|item| format!("        - {}\n", item.trim())).collect();
    format!(
        "apiVersion: {api_version}\nkind: {kind}\nmetadata: {{{metadata}}}\nspec:\n  template:\n    spec:\n      \
         containers:\n      - name: app\n        env:\n{env}"
    )
}

fn namespace(name: &str) -> String {
    format!("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {name}\n")
}
