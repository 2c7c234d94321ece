//! Files as people really save them.

use crate::support::*;

const CONFIG: &str = "namespaces:\n  - annotations:\n      note: |\n        é\n      v: 1.10\nstorage:\n  - class: fast\nenv:\n  - lift: ['*']\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

#[test]
fn each_way_to_save_the_input_and_the_config_gives_the_same_objects() {
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}---\r\n{}", text.replace('\n', "\r\n")).into(),
        |text| text.trim_end().into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    let input = testdata("shop.yaml");
    let expected = configured(CONFIG).on(&input).objects();
    for (index, save) in ways.iter().enumerate() {
        let ran = Sandbox::new()
            .write("unclobber.yaml", save(CONFIG))
            .command("unclobber --strict")
            .on(save(&input));
        assert_eq!(ran.stderr, "", "{index}");
        assert_eq!(objects(ran.ok().trim_start_matches('\u{feff}')), expected, "{index}");
    }
    let json = "{\n\t\"namespaces\": [{\"annotations\": {\"note\": \"\\u00e9\\n\", \"v\": 1.10}}], \"storage\": [{\"class\": \"fast\"}], \"env\": [{\"lift\": [\"*\"]}]}";
    assert_eq!(
        configured(json)
            .on(format!("Pulled: example.test/shop:1\nDigest: sha256:ab\n---\n{input}"))
            .objects(),
        expected
    );
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    assert_mentions(
        &configured("{}").on(b"apiVersion: v1\nkind: X\nv: caf\xe9\n").fails(2),
        &["line 3", "UTF-8"],
    );
}

#[test]
fn a_json_escape_that_yaml_lacks_survives_among_yaml() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.json", r#"{"apiVersion": "v1", "kind": "X", "v": "a\/b \uD83D\uDE00"}"#)
        .write("unclobber.yaml", "{}");
    assert_eq!(sandbox.command("unclobber a.json").run().ok(), sandbox.read("a.json"));
    assert_mentions(
        &sandbox.command("unclobber a.json -").on(testdata("shop.yaml")).ok(),
        &["v: \"a/b 😀\"\n"],
    );
}

#[test]
fn lone_carriage_returns_do_not_turn_the_whole_file_into_a_templates_name() {
    let message = configured("{}").on("# Source: a.yaml\rkind: Secret\rhush: a: b\r").fails(2);
    assert!(message.contains("(from a.yaml)") && !message.contains("hush"), "{message}");
}
