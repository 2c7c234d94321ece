//! The manual's examples are tests.
//!
//! On each page, in order: a block whose first line is `# NAME.yaml` becomes that file; an `sh`
//! block must succeed; a `console` block must print what it shows. Other blocks are not run.
//! With `UPDATE_DOCS=true`, what a `console` block really prints is written into the page.
//! The current context is `prod`, a real API server with the namespace `shop`.

use itertools::Itertools;

use crate::support::cluster::kubeconfig;
use crate::support::*;

/// `.ci/run` runs these around the tests.
const RUN_BY_CI: &str = "cargo install --locked --path .\nscripts/test";

fn pages() -> Vec<(String, String)> {
    let docs =
        glob::glob(repository("docs/**/*.md").to_str().unwrap()).unwrap().map(Result::unwrap);
    let read = |path: std::path::PathBuf| {
        (path.display().to_string(), std::fs::read_to_string(path).unwrap())
    };
    docs.chain([repository("README.md")]).map(read).collect()
}

/// Helm and the wrapper write to one stderr, so Helm's line can come before or after ours.
fn settled(output: &str) -> String {
    let lines = output.trim_end().lines().map(str::trim_end);
    lines.sorted_by_key(|line| line.starts_with("Error: ")).join("\n")
}

#[test]
#[ignore = "needs scripts/test"]
fn examples_run_as_shown() {
    let mut commands = 0;
    for (page, text) in pages() {
        let sandbox = Sandbox::with(&["examples", "testdata"]);
        let context = std::fs::read_to_string(kubeconfig()).unwrap().replace("local", "prod");
        sandbox.write("home/.kube/config", context);
        // The tests have built what this would.
        sandbox
            .program("cargo", r#"[ "$1 $2 $3" = "run -q --" ] && shift 3 && exec unclobber "$@""#);
        let bash = |script: &str| sandbox.command("bash -o pipefail -c").arg(script).run();
        if commands == 0 {
            bash("kubectl create namespace shop");
        }
        for (language, block) in
            text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            let file = block
                .lines()
                .next()
                .and_then(|line| line.strip_prefix("# "))
                .filter(|name| name.ends_with(".yaml"));
            match (language, file) {
                ("yaml", Some(name)) => drop(sandbox.write(name, block)),
                ("sh", _) => {
                    let ran = bash(&format!("set -e\n{block}"));
                    assert_eq!(ran.code, 0, "{page}: {block}\n{}", ran.stderr);
                    commands += 1;
                }
                ("console", _) => {
                    for step in format!("\n{block}").replace("\\\n", "").split("\n$ ").skip(1) {
                        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                        let printed = bash(&format!("exec 2>&1\n{command}")).stdout;
                        if std::env::var_os("UPDATE_DOCS").is_some() && !shown.is_empty() {
                            let page_now = std::fs::read_to_string(&page).unwrap();
                            std::fs::write(&page, page_now.replacen(shown, &settled(&printed), 1))
                                .unwrap();
                        } else {
                            assert_eq!(settled(&printed), settled(shown), "{page}: {command}");
                        }
                        commands += 1;
                    }
                }
                ("shell", _) => assert_eq!(block, RUN_BY_CI, "{page}: no test runs this"),
                _ => {}
            }
        }
    }
    assert!(commands > 5, "the pages' blocks were not found");
}

#[test]
fn links_lead_somewhere() {
    for (page, text) in pages() {
        for target in text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let folder = std::path::Path::new(&page).parent().unwrap();
            assert!(target.contains("://") || folder.join(target).exists(), "{page}: {target}");
        }
    }
}
