//! The manual's examples are tests.
//!
//! On each page, in order: a block whose first line is `# NAME.yaml` becomes that file; an `sh`
//! block must succeed; a `console` block must print what it shows. Other blocks are not run.
//! A line `<!-- test: SCRIPT -->` does what a cluster with nodes would, with the stories' helpers.
//! With `UPDATE_DOCS=true`, what a `console` block really prints is written into the page.
//! The current context is `prod`, a real API server with the namespace `shop`.

use itertools::Itertools;

use crate::support::cluster::{Cluster, kubeconfig};
use crate::support::*;

/// `.ci/run` runs these around the tests.
const RUN_BY_CI: &str = "cargo install --locked --path .\nscripts/test";

fn pages() -> Vec<(String, String)> {
    let docs =
        glob::glob(repository("docs/**/*.md").to_str().unwrap()).unwrap().map(Result::unwrap);
    let read = |path: std::path::PathBuf| {
        (path.display().to_string(), std::fs::read_to_string(path).unwrap())
    };
    docs.chain(["README.md", "CONTRIBUTING.md", "testdata/real/README.md"].map(repository))
        .map(read)
        .collect()
}

fn hidden_step_as_a_block(line: &str) -> String {
    match line.strip_prefix("<!-- test: ").and_then(|rest| rest.strip_suffix(" -->")) {
        Some(script) => format!("```sh\n. testdata/stories/prelude.bash; {script}\n```"),
        None => line.into(),
    }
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
    Cluster::new().with_classes().kubectl("create namespace shop").run();
    for (page, text) in pages() {
        let sandbox = Sandbox::with(&["examples", "testdata"]);
        let context = std::fs::read_to_string(kubeconfig()).unwrap().replace("local", "prod");
        sandbox.write("home/.kube/config", context);
        // The tests have built what this would.
        sandbox
            .program("cargo", r#"[ "$1 $2 $3" = "run -q --" ] && shift 3 && exec unclobber "$@""#);
        let bash = |script: &str| sandbox.command("bash -o pipefail -c").arg(script).run();
        let text = text.lines().map(hidden_step_as_a_block).join("\n");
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

/// The name that GitHub gives to a heading.
fn anchor(heading: &str) -> String {
    let is_kept = |character: &char| character.is_alphanumeric() || " -_".contains(*character);
    heading.trim().to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

#[test]
fn links_lead_to_a_file_and_a_heading() {
    for (page, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let own = std::path::Path::new(&page);
            let target =
                if file.is_empty() { own.into() } else { own.with_file_name("").join(file) };
            assert!(target.exists(), "{page}: {link}");
            if !heading.is_empty() {
                let text = std::fs::read_to_string(target).unwrap();
                let headings = text.lines().filter(|line| line.starts_with('#'));
                let mut anchors = headings.map(|line| anchor(line.trim_start_matches('#')));
                assert!(anchors.contains(heading), "{page}: {link}");
            }
        }
    }
}

#[test]
fn each_page_is_in_the_index_and_each_guide_has_commands_that_run() {
    let index = std::fs::read_to_string(repository("docs/README.md")).unwrap();
    for (page, text) in pages() {
        let Some((_, name)) = page.rsplit_once("/docs/") else { continue };
        assert!(name == "README.md" || index.contains(&format!("]({name})")), "{name}");
        if name.starts_with("guides/") {
            assert!(text.contains("```sh\n") || text.contains("```console\n"), "{name}");
            assert!(!text.contains("```text"), "no test runs a `text` block of {name}");
        }
    }
}
