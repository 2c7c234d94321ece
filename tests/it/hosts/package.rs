use crate::support::*;

#[test]
#[ignore = "needs scripts/test"]
fn the_workflows_pass_actionlint() {
    Sandbox::new()
        .command("actionlint")
        .arg(repository(".github/workflows/release.yml"))
        .arg(repository(".github/workflows/test.yml"))
        .run()
        .ok();
}
