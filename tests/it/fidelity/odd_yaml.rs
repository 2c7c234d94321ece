//! `testdata/cases/yaml`, where the right answer is kubectl's.

use serde_json::Value;

use super::{files, labelling, lost_lines};
use crate::support::*;

/// kubectl takes this, and silently drops an object.
const DROPS_AN_OBJECT: &str = "s_dots";
/// kubectl's own answer varies from run to run.
const UNDECIDED: &str = "key_collide";

/// Has the filter write out its own reading of `v`.
fn copying() -> Call {
    configured("patches: [{json: [{op: copy, from: /v, path: /copy}]}]")
}

#[test]
#[ignore = "needs scripts/test"]
fn each_file_means_what_it_means_to_kubectl_also_after_an_edit() {
    for (name, input) in files("cases/yaml").into_iter().filter(|(name, _)| name != UNDECIDED) {
        let Some(mut expected) = read_by_kubectl(&input).ok().filter(|_| name != DROPS_AN_OBJECT)
        else {
            let ran = labelling().on(&input);
            assert!(
                ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains("line "),
                "{name}: {ran:?}"
            );
            continue;
        };
        if !expected[0]["v"].is_null() {
            let copied = read_by_kubectl(copying().on(&input).ok()).unwrap();
            assert!(
                copied[0]["copy"] == expected[0]["v"] && copied[0]["v"] == expected[0]["v"],
                "{name}: {}",
                copied[0]
            );
        }
        for object in &mut expected {
            object["metadata"]["labels"]["added"] = "here".into();
        }
        assert_eq!(read_by_kubectl(labelling().on(&input).ok()), Ok(expected), "{name}");
    }
}

#[test]
fn each_file_that_is_taken_keeps_its_bytes() {
    let mut taken = 0;
    for (name, input) in files("cases/yaml") {
        let untouched = configured("{}").on(&input);
        if untouched.code == 0 {
            taken += 1;
            assert_eq!(untouched.stdout.as_bytes(), input, "{name}");
            let edited = labelling().on(&input).ok();
            let mut lost = lost_lines(&input, &edited);
            lost.retain(|line| !line.contains("metadata") || !line.contains('{'));
            assert_eq!(lost, [""; 0], "{name}:\n{edited}");
        }
    }
    assert_eq!(taken, 51);
}

#[test]
fn scalars_keep_the_meaning_that_kubectl_gives_them() {
    let input = "apiVersion: v1\nkind: X\nv: [y, No, yEs, ~, 0644, 089, 0x_1F, 0b101, 1_000, 1e3, 1.10, .5, ._5, 1:30, 2024-01-01, 1e999, \
                 !!binary aGk=, !x 1, {on: a, 010: b, 1.50: c}, \"a\\'b\", {a:, b: }, !a] x, !a, y, !,, z]\n";
    let output = copying().on(input).ok();
    let copy = &objects(&output[input.len()..])[0]["copy"];
    let expected = r#"[true, false, "yEs", null, 420, 89, 31, 5, 1000, 1000, 1.1, 0.5, "._5", "1:30", "2024-01-01", "1e999",
        "hi", "1", {"true": "a", "8": "b", "1.5": "c"}, "a'b", {"a:": null, "b": null}, "x", "y", "z"]"#;
    assert_eq!(*copy, serde_json::from_str::<Value>(expected).unwrap());
}

#[test]
fn what_kubectl_drops_is_a_warning() {
    for (name, id) in [
        ("dup_key", "duplicate-key"),
        (UNDECIDED, "duplicate-key"),
        ("root_dedent", "dropped-text"),
    ] {
        assert_mentions(
            &configured("{}")
                .args("--strict")
                .on(testdata(&format!("cases/yaml/{name}.yaml")))
                .fails(1),
            &[id],
        );
    }
}

#[test]
fn text_that_makes_a_library_panic_is_an_ordinary_error() {
    assert_mentions(
        &configured("{}").on("apiVersion: v1\nkind: X\nv: [!<a>, b]\n").fails(2),
        &["line 3"],
    );
}

#[test]
fn a_second_document_behind_a_lone_carriage_return_is_refused() {
    assert_mentions(
        &labelling().on("apiVersion: v1\nkind: X\r---\nv: 1\n").fails(2),
        &["silently drop"],
    );
}

#[test]
fn a_key_behind_a_carriage_return_in_a_comment_is_not_kept_as_a_comment() {
    let remove = configured("patches: [{json: [{op: remove, path: /v}]}]");
    let output = remove.on("# note\rv: 1\napiVersion: v1\nkind: X\n").objects();
    assert_eq!(output, [serde_json::json!({"apiVersion": "v1", "kind": "X"})]);
}
