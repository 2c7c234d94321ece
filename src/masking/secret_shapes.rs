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

/// The first group of each is the secret. Each has a part that is quick to look for.
static CREDENTIALS: LazyLock<[(&str, Regex); 4]> = LazyLock::new(|| {
    [
        (
            "private key",
            r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----\s*(.*?)(?:\s*-----END|\z)",
        ),
        ("bearer", r"(?i)\bBearer[ \t]+([\w.~+/=-]{8,})"),
        ("basic", r"\bBasic[ \t]+([A-Za-z0-9+/]{8,}=*)"),
        ("'", r"(?i)\b(?:PASSWORD|IDENTIFIED(?:\s+WITH\s+\w+)?\s+BY)\s*\(?\s*'((?:[^'\n]|'')+)'"),
    ]
    .map(|(sign, text)| (sign, pattern(text)))
});
static XML_ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"<([\w.:-]+)(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[(.*?)\]\]>|([^<>]*[^<>\s]))\s*</")
});
static BLOCK_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^([ \t-]*)["']?([\w.-]+)["']?:\s*([|>][\d+-]*|\{.*\})?\s*$"#));
static SECRET_KIND: LazyLock<Regex> = LazyLock::new(|| pattern(r#"kind"?:\s*["']?Secret\b"#));
static JSON_DATA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""(?:data|stringData)"\s*:\s*\{((?:[^"}]|"(?:[^"\\]|\\.)*")*)\}"#));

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

/// Whether the variable or setting `name` holds a secret, as far as its name and its value show.
pub fn is_secret(name: &str, value: &str) -> bool {
    let is_a_setting = is_harmless(value) || matches!(value, "0" | "1");
    (looks_secret(name) && !is_a_setting)
        || !credentials(value).is_empty()
        || !secret_settings(value).is_empty()
}

/// Whether nothing rules out that this is a secret. Only a switch, a plain number or a path does.
pub fn could_be_secret(name: &str, value: &str) -> bool {
    const SHORTEST_PIN: usize = 4;
    let is_a_number =
        value.parse::<f64>().is_ok() && (value.len() < SHORTEST_PIN || !looks_secret(name));
    let is_a_path = value.starts_with('/')
        && value
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'/' | b'.' | b'_' | b'-'));
    let is_a_switch = SWITCHES.iter().any(|word| value.eq_ignore_ascii_case(word));
    !(value.is_empty() || is_a_switch || is_a_number || is_a_path)
}

/// The secrets that need no name: private keys, HTTP credentials, and passwords in URLs and in SQL.
pub fn credentials(text: &str) -> Vec<Range<usize>> {
    let mut found = url_passwords(text);
    let lower = text.to_ascii_lowercase();
    if !["private key", "bearer", "basic", "password", "identified"]
        .iter()
        .any(|sign| lower.contains(sign))
    {
        return found;
    }
    for (sign, pattern) in CREDENTIALS.iter().filter(|(sign, _)| lower.contains(sign)) {
        let secrets = pattern.captures_iter(text).filter_map(|captures| captures.get(1));
        // As in "Basic authentication".
        let is_a_word = |secret: &str| {
            sign.starts_with('b')
                && secret.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || byte == b'.')
        };
        let secrets =
            secrets.filter(|secret| !is_harmless(secret.as_str()) && !is_a_word(secret.as_str()));
        found.extend(secrets.map(|secret| secret.range()));
    }
    found
}

fn url_passwords(text: &str) -> Vec<Range<usize>> {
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
    found.extend(secret_elements(text));
    found.extend(secret_blocks(text));
    found
}

/// `<password>…</password>`
fn secret_elements(text: &str) -> Vec<Range<usize>> {
    if !text.contains("</") {
        return Vec::new();
    }
    let elements = XML_ELEMENT.captures_iter(text).filter(|element| names_a_secret(&element[1]));
    let values = elements.filter_map(|element| element.get(2).or(element.get(3)));
    values.filter(|value| !is_harmless(value.as_str())).map(|value| value.range()).collect()
}

/// The lines under `password: |`, and the data of a Secret's manifest.
fn secret_blocks(text: &str) -> Vec<Range<usize>> {
    let has_a_manifest = text.contains("Secret") && SECRET_KIND.is_match(text);
    if !has_a_manifest && !text.contains(['|', '>']) {
        return Vec::new();
    }
    let mut found = Vec::new();
    if has_a_manifest {
        found.extend(JSON_DATA.captures_iter(text).filter_map(|data| Some(data.get(1)?.range())));
    }
    let (mut line_start, mut open_at) = (0, None);
    for line in text.split_inclusive('\n') {
        let indent = line.len() - line.trim_start().len();
        if line.trim().is_empty() {
            // It neither ends a block, nor holds anything.
        } else if open_at.is_some_and(|outer| indent > outer) {
            found.push(line_start + indent..line_start + line.trim_end().len());
        } else if let Some(start) = BLOCK_START.captures(line) {
            let is_data = has_a_manifest && matches!(&start[2], "data" | "stringData");
            let flow = start.get(3).filter(|rest| is_data && rest.as_str().starts_with('{'));
            found.extend(flow.map(|map| line_start + map.start()..line_start + map.end()));
            let is_secret = is_data || (start.get(3).is_some() && names_a_secret(&start[2]));
            open_at = is_secret.then(|| start[1].len());
        } else {
            open_at = None;
        }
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
        credentials(text).into_iter().chain(secret_settings(text)).map(|span| &text[span]).collect()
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
            "<user><password>hush</password></user>",
            "password: |\n  hush\nport: 1",
            "CREATE ROLE app WITH LOGIN PASSWORD 'hush';",
            "CREATE USER app IDENTIFIED BY 'hush';",
            "-----BEGIN PRIVATE KEY-----\nhush\n-----END PRIVATE KEY-----",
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
            "Basic authentication, or a bearer credential",
            "kind: ConfigMap\ndata:\n  level: debug",
        ] {
            assert_eq!(secrets_in(text), [""; 0], "{text}");
        }
    }
}
