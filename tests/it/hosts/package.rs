use crate::support::*;

#[test]
#[ignore = "needs scripts/test"]
fn the_release_workflow_passes_actionlint() {
    Sandbox::new()
        .command("actionlint")
        .arg(repository(".github/workflows/release.yml"))
        .run()
        .ok();
}
