//! Flux's `postBuild`: fills `${NAME}` in the manifests.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex_lite::{Captures, Regex};

/// It takes `${NAME}`, a default after `:=`, `:-`, `=` or `-`, and `$$` for a `$`.
pub fn substituted(text: &str, variables: &HashMap<String, String>) -> Result<String> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$\$|\$\{(\w+)(?::?[=-]([^${}]*))?\}|\$\{#?(\w*)").expect("it is valid")
    });
    let mut unsupported = None;
    let filled = REFERENCE.replace_all(text, |found: &Captures| {
        unsupported = unsupported.take().or(found.get(3).map(|name| name.as_str().to_owned()));
        let Some(name) = found.get(1) else { return "$".to_owned() };
        let value =
            variables.get(name.as_str()).map(String::as_str).filter(|value| !value.is_empty());
        value.or(found.get(2).map(|default| default.as_str())).unwrap_or_default().to_owned()
    });
    if let Some(name) = unsupported {
        bail!(
            "the substitution of `{name}` uses a string function, which unclobber cannot evaluate"
        );
    }
    Ok(filled.into())
}

#[cfg(test)]
mod tests {
    use super::substituted;

    #[test]
    fn it_fills_in_values_and_defaults_and_refuses_functions() {
        let variables = [("A".into(), "one".into())].into();
        assert_eq!(
            substituted("${A} ${B:=two} [${B}] $A $${A}", &variables).unwrap(),
            "one two [] $A ${A}"
        );
        assert!(substituted("${A/o/0}", &variables).is_err());
    }
}
