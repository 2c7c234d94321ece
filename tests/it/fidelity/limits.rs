use crate::support::*;

const HEAD: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n";

fn capped(line: &str) -> Call {
    Sandbox::new().capped(line)
}

fn filter() -> Call {
    capped("unclobber --namespace-label a=b")
}

#[test]
fn endless_input_stops_at_the_limit() {
    assert_mentions(
        &capped("yes '# more' 2>/dev/null | unclobber --namespace-label a=b").run().fails(2),
        &["256 MiB"],
    );
}

#[test]
fn nesting_is_taken_up_to_the_limit() {
    let nested = |depth: usize| format!("{}1{}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    let yaml = |depth| format!("{HEAD}v: {}\n", nested(depth));
    let json = |depth| {
        format!(r#"{{"apiVersion":"v1","kind":"Namespace","metadata":{{}},"v":{}}}"#, nested(depth))
    };
    for document in [&yaml as &dyn Fn(usize) -> String, &json] {
        assert_mentions(&filter().on(document(1000)).ok(), &["labels", &nested(1000)]);
        for depth in [1001, 1_000_000] {
            assert_mentions(&filter().on(document(depth)).fails(2), &["nesting", "1000"]);
        }
    }
    let through_aliases =
        format!("{HEAD}a: &a {}\nb: {}\n", nested(900), nested(900).replace('1', "*a"));
    assert_mentions(&filter().on(through_aliases).fails(2), &["nesting"]);
}

#[test]
fn aliases_expand_only_within_a_budget() {
    let levels = (1..12)
        .map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)));
    let laughs = format!("{HEAD}a0: &a0 lol\n{}", levels.collect::<String>());
    let wide = format!("{HEAD}a: &a {}\nb: [{}]\n", "x".repeat(1 << 20), "*a,".repeat(5000));
    let across_documents = format!(
        "{HEAD}a: &a {}\n{}",
        "x".repeat(1 << 20),
        "---\napiVersion: v1\nkind: ConfigMap\nb: *a\n".repeat(5000)
    );
    for input in [laughs, wide, across_documents] {
        assert_mentions(&filter().on(input).fails(2), &["aliases", "128 MiB"]);
    }
    assert_mentions(&filter().on(format!("{HEAD}a: &a [*a]\n")).fails(2), &["alias"]);
}

#[test]
fn a_closed_pipe_is_quiet_and_a_failed_write_is_an_error() {
    let long = format!("{HEAD}v: {}\n", "x".repeat(1 << 20));
    let closed = capped("set -o pipefail; unclobber --namespace-label a=b | head -c 3").on(&long);
    assert_eq!((closed.code, &*closed.stdout, &*closed.stderr), (0, "api", ""));
    if cfg!(target_os = "linux") {
        assert_mentions(
            &capped("unclobber --namespace-label a=b >/dev/full").on(HEAD).fails(2),
            &["cannot write"],
        );
    }
}

#[test]
fn an_edit_that_is_too_deep_for_the_editor_rewrites_the_document() {
    let (open, close) = ("{a: ".repeat(300), "}".repeat(300));
    let input = format!("apiVersion: v1\nkind: X\nv: {open}old{close}\n");
    let patch = format!("{{op: replace, path: /v{}, value: new}}", "/a".repeat(300));
    let ran = configured(&format!("patches: [{{json: [{patch}]}}]")).on(input);
    assert_mentions(&ran.stderr, &["rewritten-document"]);
    assert!(ran.ok().ends_with(&format!("\n{}a: new\n", "  ".repeat(300))));
}
