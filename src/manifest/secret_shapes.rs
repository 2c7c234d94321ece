//! Finds the secrets that a text gives away by its shape: `password = …`, `--token …`, `user:…@host`.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::mask::{looks_secret, words_of};

/// `key` alone is most often the key of a map. After one of these words it is a secret.
const KINDS_OF_KEY: [&str; 14] = [
    "ACCESS",
    "ADMIN",
    "API",
    "APP",
    "AUTH",
    "CLIENT",
    "ENCRYPTION",
    "LICENSE",
    "MASTER",
    "PRIVATE",
    "ROOT",
    "SECRET",
    "SHARED",
    "SIGNING",
];
const SWITCHES: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "none", "null", "~"];

static URL_PASSWORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"://[^\s:/"']*:([^\s"',]+)@|\w:([^\s"',:]+)@tcp\("#));
static SETTING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([\w.-]+)(\\?["']?[ \t]*(?:=>|[=:])[ \t]*|[ \t]+)"#));
static VALUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?:\\?"((?:[^"\\\n]|\\[^"\n])*)|'([^'\n]*)|([^\s&;,"']+))"#));
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:\$[({]|\$[A-Z_]+$|\{\{|<withheld|[|>{\[][+-]?$|\{\}|\[\]|(?:/[a-z._-]+){2,}$)")
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Whether a field or a setting of this name holds a secret. It is stricter than `looks_secret`,
/// since Kubernetes has many fields such as `key` and `topologyKey`.
pub fn names_a_secret(name: &str) -> bool {
    let is_env_style = name.contains('_') && !name.contains(char::is_lowercase);
    looks_secret(name)
        && match &words_of(name)[..] {
            [only] if only == "KEY" => false,
            [.., kind, last] if last == "KEY" && !is_env_style => KINDS_OF_KEY.contains(&&**kind),
            _ => true,
        }
}

/// Whether a secret setting with this value only switches something, or points to the secret.
pub fn is_harmless(value: &str) -> bool {
    value.is_empty()
        || SWITCHES.iter().any(|word| value.eq_ignore_ascii_case(word))
        || REFERENCE.is_match(value)
}

pub fn url_passwords(text: &str) -> Vec<Range<usize>> {
    if !text.contains('@') {
        return Vec::new();
    }
    let is_port_and_path = |password: &str| {
        password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok())
    };
    let passwords =
        URL_PASSWORD.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2)));
    passwords
        .filter(|password| !is_port_and_path(password.as_str()) && !is_harmless(password.as_str()))
        .map(|password| password.range())
        .collect()
}

/// The values of the settings in `text` whose names say that they are secret.
pub fn secret_settings(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut line_start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let values = SETTING.captures_iter(line).filter_map(|setting| {
            let (name, separator) = (setting.get(1)?, setting.get(2)?);
            names_a_secret(name.as_str())
                .then(|| value_after(line, name.range(), separator.range()))?
        });
        found.extend(values.map(|value| line_start + value.start..line_start + value.end));
        line_start += line.len();
    }
    found
}

fn value_after(line: &str, name: Range<usize>, separator: Range<usize>) -> Option<Range<usize>> {
    let (start, rest) = (separator.end, line[separator.end..].trim_end());
    let starts_the_line = line[..name.start].trim_start().is_empty();
    let (is_flag, separator) = (line[name].starts_with("--"), &line[separator]);
    // With only a space after the name, this could be a sentence or the next flag.
    let is_spaced = separator.trim().is_empty();
    if is_spaced
        && (rest.starts_with('-') || !(is_flag || (starts_the_line && !rest.contains(' '))))
    {
        return None;
    }
    let found = VALUE.captures(rest)?;
    let value = match found.get(1).or(found.get(2)) {
        Some(quoted) => quoted.range(),
        None if starts_the_line && !is_flag && (separator.contains(' ') || !rest.contains('=')) => {
            0..rest.len()
        }
        None => found.get(3)?.range(),
    };
    (!is_harmless(&rest[value.clone()])).then(|| start + value.start..start + value.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets_in(text: &str) -> Vec<&str> {
        url_passwords(text)
            .into_iter()
            .chain(secret_settings(text))
            .map(|span| &text[span])
            .collect()
    }

    #[test]
    fn only_the_value_is_found() {
        for text in [
            "level = debug\npassword = hush\nport = 1",
            "redis://:hush@cache:6379/0",
            "app:hush@tcp(db:3306)/shop",
            r#"{"user": "app", "apiKey": "hush"}"#,
            "run --db-password hush --verbose",
            "--token=hush",
            "host=db password=hush sslmode=disable",
            "https://example.test/?token=hush&page=2",
            "requirepass hush",
        ] {
            assert_eq!(secrets_in(text), ["hush"], "{text}");
        }
    }

    #[test]
    fn ordinary_text_has_none() {
        for text in [
            "the password is read from a file",
            "topologyKey: zone\nkey: name",
            "password: ${DB_PASSWORD}\nuse_token: true\npassword_file: a",
            "https://example.test:8443/users/me@example.test",
            "run --no-password --verbose",
        ] {
            assert_eq!(secrets_in(text), [""; 0], "{text}");
        }
    }
}
