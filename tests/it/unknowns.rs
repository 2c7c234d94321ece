//! Clippy denies the methods that drop an unknown fact. This denies the patterns that do.

use crate::support::repository;

#[test]
fn no_rule_or_guard_drops_an_unknown_by_a_pattern() {
    let pattern =
        regex_lite::Regex::new(r"let (Some\()?Ok\(|matches!\([^;]*?, Ok\(|Err\(_\)").unwrap();
    let mut files = 0;
    for folder in ["guards", "rules"] {
        let sources = repository(&format!("src/{folder}/**/*.rs"));
        for path in glob::glob(sources.to_str().unwrap()).unwrap().map(Result::unwrap) {
            let code = std::fs::read_to_string(&path).unwrap();
            let found = pattern.find(&code).map(|found| found.as_str());
            assert_eq!(found, None, "{path:?} must use `?`, or `if_known` with a reason");
            files += 1;
        }
    }
    assert!(files > 40, "the sources were not found");
}
