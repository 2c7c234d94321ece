use itertools::Itertools;

use super::files;
use crate::support::flux::post_rendered;
use crate::support::*;

const CONFIG: &str = r#"
patches:
  - select: {kind: [Deployment, StatefulSet]}
    merge: {spec: {template: {spec: {priorityClassName: high, nodeSelector: {on: "yes"}}}}}
  - select: {kind: Deployment}
    json:
      - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: LEVEL, value: "1.10"}}
      - {op: add, path: /spec/template/spec/tolerations/-, value: {key: spot}}
namespaces: [{labels: {team: on, v: 1.10}, annotations: {note: "a: b\n"}, remove: [app.kubernetes.io/version]}]
services: [{labels: {mirror: true}, annotations: {port: 80}}]
storage: [{class: fast}]
protect: [{}]
"#;

#[test]
#[ignore = "needs scripts/test"]
fn the_exported_patches_give_the_filters_objects() {
    for (name, input) in files("UNCLOBBER_CORPUS") {
        // kustomize rejects an object with no name or a second copy, and is slow on schemas.
        let is_spared = |it: &&str| {
            it.contains("\n  generateName:") || it.len() > 20_000 && it.contains("openAPIV3Schema")
        };
        let input = input.split("\n---\n").filter(|it| !is_spared(it));
        let input = input.map(str::trim_end).unique().join("\n---\n");
        let run =
            |command: &str| configured(CONFIG).args(command).args("--allow-unmatched").on(&input);
        // kustomize respells a little, so the filter's output goes through it too.
        let filtered = post_rendered("spec: {}", &run("").ok());
        let [patched, filtered] =
            [post_rendered(&run("export flux").ok(), &input), filtered].map(|ran| {
                assert_eq!(ran.code, 0, "{name}: {}", ran.stderr);
                read_by_kubectl(ran.stdout).unwrap()
            });
        for (patched, filtered) in patched.iter().zip_eq(&filtered) {
            assert_eq!(
                json_patch::diff(filtered, patched).0,
                [],
                "{name}: {}",
                patched["metadata"]["name"]
            );
        }
    }
}
