use insta::assert_snapshot;

use super::{deployment, namespace};
use crate::support::*;

#[test]
fn input_with_no_objects_never_becomes_empty_output() {
    for input in ["", "---\n# nothing\n---\nnull\n", "apiVersion: v1\nkind: List\nitems: []\n"] {
        assert_mentions(&unclobber("--storage-class a").on(input).fails(2), &["--allow-empty"]);
        assert_eq!(
            unclobber("--storage-class a --allow-empty").on(input).ok(),
            "# unclobber: the input has no objects\n"
        );
    }
}

#[test]
fn a_syntax_error_names_the_line_and_template_but_no_value() {
    let input = format!(
        "{}---\n# Source: shop/templates/secret.yaml\nkind: Secret\nstringData:\n  a: hush: hush\n",
        namespace("a")
    );
    assert_snapshot!(configured("{}").on(input).fails(2), @"error: stdin, line 9, column 10 (from shop/templates/secret.yaml): not valid YAML: mapping values are not allowed in this context; check the indentation and quoting at this place");
}

#[test]
fn a_document_that_is_no_object_is_refused() {
    for text in [
        "hush",
        "- hush",
        "Kind: hush\napiVersion: v1",
        "kind: A\napiVersion: v1\nmetadata: {name: 1}",
    ] {
        let message =
            configured("{}").on(format!("{}---\n# comment\n{text}\n", namespace("a"))).fails(2);
        assert!(message.contains("stdin, line 7") && !message.contains("hush"), "{message}");
    }
}

#[test]
fn a_duplicate_key_is_read_as_kubectl_reads_it_with_a_warning() {
    let input = format!("{}  labels: {{a: b}}\n  labels: {{c: d}}\n", namespace("a"));
    assert_snapshot!(unclobber("--namespace-label e=f").on(input).diff(), @"
    warning[duplicate-key]: stdin, line 6, column 3: the key `labels` is written twice, and kubectl keeps the last
      help: remove one of the two
      see: unclobber explain duplicate-key
    …
       labels: {a: b}
    -  labels: {c: d}
    +  labels: {c: d, e: f}
    ");
}

#[test]
fn a_list_is_edited_in_place() {
    let item = deployment("name: A\n")
        .replace("name: A", "name: A\n          value: b # note")
        .replace('\n', "\n  ");
    let input = format!(
        "apiVersion: v1\nitems:\n# the first\n- {}\n\n- {{apiVersion: v1, kind: Namespace, metadata: {{name: a}}}}\nkind: List\n",
        item.trim_end()
    );
    assert_snapshot!(unclobber("--lift-env A --namespace-label a=b").on(input).diff(), @r#"
    …
     # the first
    +- apiVersion: v1
    +  kind: Secret
    +  metadata:
    +    name: web-deployment-env
    +    annotations:
    +      unclobber/env-of: Deployment.apps
    +  type: Opaque
    +  data:
    +    app.A: Yg==
     - apiVersion: apps/v1
    …
               - name: A
    -            value: b # note
    +            valueFrom: # note
    +              secretKeyRef:
    +                name: web-deployment-env
    +                key: app.A
    +      metadata:
    +        annotations:
    +          unclobber/env-checksum: e57ee826f7f6bc11d0d67f5bb77eeb21b27590e795886613140e60f1bc7c8b36
     
    -- {apiVersion: v1, kind: Namespace, metadata: {name: a}}
    +- {apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {a: b}}}
     kind: List
    "#);
}

#[test]
fn json_stays_json() {
    let objects = objects(&testdata("shop.yaml"));
    let flags = "--namespace-label a=on --storage-class fast --lift-env *";
    let expected = unclobber(flags).on(testdata("shop.yaml")).objects();
    let layouts: [fn(&serde_json::Value) -> String; 3] = [
        |value| format!("{value}\n"),
        |value| format!("{value:#}"),
        |value| value.to_string().replace("\",", "\",\n"),
    ];
    for layout in layouts {
        let output = unclobber(flags).on(objects.iter().map(layout).collect::<String>()).ok();
        let values: Result<Vec<serde_json::Value>, _> =
            serde_json::Deserializer::from_str(&output).into_iter().collect();
        assert_eq!(values.unwrap(), expected);
    }
}

#[test]
fn files_and_folders_are_read_in_order_without_our_own() {
    let sandbox = Sandbox::new();
    sandbox
        .write("z.yaml", namespace("first").trim_end())
        .write("app/b/c.yml", namespace("third"))
        .write(
            "app/a.json",
            r#"{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "second"}}"#,
        )
        .write("app/rules.yaml", "{}")
        .write("app/other.yaml", "apiVersion: unclobber/v1\nkind: Unclobber\n")
        .write("app/kustomization.yaml", "resources: []")
        .write("app/.git/config.yaml", "no: object")
        .write("app/README.md", "words");
    let output =
        sandbox.command("unclobber -c app/rules.yaml z.yaml app -").on(namespace("last")).objects();
    assert_eq!(
        Vec::from_iter(output.iter().map(|object| &object["metadata"]["name"])),
        ["first", "second", "third", "last"]
    );
}

#[test]
fn characters_from_a_paste_are_named() {
    let clean = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  labels:\n    b: c\n";
    for (input, line, cause) in [
        (clean.replace("    b", "\tb"), "line 6", "tab"),
        (clean.replace("  name", "\u{a0}\u{a0}name"), "line 4", "no-break space"),
        (clean.replace("  ", "\u{a0}\u{a0}"), "line 4", "no-break space"),
        (clean.replace("kind: ", "kind:\u{a0}"), "line 2", "no-break space"),
        (format!("```yaml\n{clean}```\n"), "line 1", "Markdown"),
        (format!("{clean}```\n"), "line 7", "Markdown"),
    ] {
        assert_mentions(&unclobber("--namespace-label a=b").on(input).fails(2), &[line, cause]);
    }
    for (config, cause) in [
        ("```yaml\nstorage: []\n```\n", "Markdown"),
        ("storage:\n\t- class: a\n", "tab"),
        ("storage:\n\u{a0}\u{a0}- class: a\n", "no-break space"),
        ("live:\n\u{a0}\u{a0}applier: kubectl\n", "no-break space"),
    ] {
        assert_mentions(&configured(config).on(clean).fails(2), &[cause]);
    }
}
