//! What the kubelet makes of a literal env value.

use std::sync::LazyLock;

use regex_lite::Regex;

/// The value that the container sees, or `None` if that depends on a `$(REFERENCE)`.
pub fn as_seen(literal: &str) -> Option<String> {
    let mut seen = String::with_capacity(literal.len());
    let mut rest = literal;
    while let Some((before, after)) = rest.split_once('$') {
        if after.starts_with('(') && after.contains(')') {
            return None;
        }
        seen.extend([before, "$"]);
        rest = after.strip_prefix('$').unwrap_or(after);
    }
    Some(seen + rest)
}

/// What is left of `literal` without its `$(REFERENCES)`.
pub fn without_references(literal: &str) -> String {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\([^)]*\)").expect("it is valid"));
    REFERENCE.replace_all(literal, "").into()
}

/// Whether a later tool must be able to read it. `$${NAME}` tells that tool to leave it.
pub fn must_stay_readable(literal: &str) -> bool {
    is_placeholder(&literal.replace("$$", ""))
}

/// Whether it is for Bank-Vaults, the Argo CD Vault plugin, vals or envsubst to fill in.
pub fn is_placeholder(literal: &str) -> bool {
    static FORMS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(>>)?vault:.*[#/]|<path:[^>]+>|ref\+\w+://|\$\{[A-Za-z_][^}]*\}")
            .expect("it is valid")
    });
    (literal.contains(':') || literal.contains("${")) && FORMS.is_match(literal)
}

#[cfg(test)]
mod tests {
    use super::as_seen;

    #[test]
    fn a_doubled_dollar_is_one() {
        for (literal, seen) in [
            ("pa$$word", "pa$word"),
            ("$$(A)", "$(A)"),
            ("$$$", "$$"),
            ("$a$", "$a$"),
            ("$(a$$", "$(a$"),
        ] {
            assert_eq!(as_seen(literal).as_deref(), Some(seen));
        }
    }

    #[test]
    fn a_reference_has_no_known_value() {
        for literal in ["$(A)", "x$$$(A)y", "$()"] {
            assert_eq!(as_seen(literal), None);
        }
    }
}
