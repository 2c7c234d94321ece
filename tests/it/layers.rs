//! A module uses only those on later lines of the table in `docs/design/architecture.md`, so no import
//! can go in a circle.

use std::collections::HashMap;

use crate::support::*;

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The modules that follow `crate::`, alone or in braces.
fn used_by(code: &str) -> Vec<&str> {
    let first_word = |text| str::split(str::trim_start(text), |it| !is_word(it)).next().unwrap();
    let mut modules = Vec::new();
    for path in code.split("crate::").skip(1) {
        match path.strip_prefix('{').and_then(|group| group.split_once('}')) {
            Some((group, _)) => modules.extend(group.split(',').map(first_word)),
            None => modules.push(first_word(path)),
        }
    }
    modules
}

#[test]
fn each_module_uses_only_those_below_it() {
    let page = std::fs::read_to_string(repository("docs/design/architecture.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split(" |").next());
    let mut layers = HashMap::new();
    for (layer, row) in rows.enumerate() {
        layers.extend(row.split('`').step_by(2).map(|module| (module, layer)));
    }

    let (source, mut imports) = (repository("src"), 0);
    for path in glob::glob(source.join("**/*.rs").to_str().unwrap()).unwrap().map(Result::unwrap) {
        let inside = path.strip_prefix(&source).unwrap().with_extension("");
        let module = inside.iter().next().unwrap().to_str().unwrap();
        let code = std::fs::read_to_string(&path).unwrap();
        let escape = "super::".repeat(inside.iter().count() - usize::from(inside.ends_with("mod")));
        let above_tests = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        assert!(!above_tests.contains(&escape), "{path:?} leaves its module through `super`");
        for used in used_by(&code).into_iter().filter(|used| *used != module) {
            assert!(layers[used] > layers[module], "{path:?} uses {used}");
            imports += 1;
        }
    }
    assert!(imports > 100, "the imports were not found");
}
