//! The secret values that a run has seen, and the spellings in which each can turn up.

use std::collections::{BTreeSet, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::mask::looks_secret;
use super::secret_shapes::{credentials, is_harmless, is_secret, secret_settings};
use crate::manifest::{Field, Kind};

/// A shorter value could be any word of a report.
const MIN_BYTES: usize = 6;
const MIN_BYTES_OF_A_PASSWORD: usize = 4;
/// A line of a Secret's file that is this long, and has no space, may be part of a key.
const MIN_BYTES_OF_A_LINE: usize = 20;
/// Nobody embeds a longer value in a URL or in another value.
const MAX_BYTES_TO_EMBED: usize = 4096;
const COMMON: [&str; 20] = [
    "admin",
    "administrator",
    "always",
    "cluster",
    "database",
    "default",
    "disable",
    "disabled",
    "elastic",
    "enabled",
    "localhost",
    "mysql",
    "password",
    "postgres",
    "postgresql",
    "production",
    "require",
    "root",
    "secret",
    "user",
];
/// Fields whose values anyone who can list the objects sees.
const PUBLIC_FIELDS: [&str; 3] = ["image", "mountPath", "storageClassName"];
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Default, Clone)]
pub struct SecretValues {
    values: BTreeSet<String>,
    /// Names, keys and images. A value that is one of these, or a word of one, is no secret.
    public: HashSet<String>,
}

impl SecretValues {
    /// Takes in a Secret's data, and the env values of any object whose names look secret.
    pub fn learn(&mut self, object: &Value) {
        let root = Field::root(object);
        ["metadata.name", "metadata.namespace"]
            .iter()
            .filter_map(|path| root.at(path).str())
            .for_each(|name| self.publish(name));
        if object["kind"] == Kind::SECRET.name {
            for (key, field) in root.get("data").entries() {
                let bytes = field
                    .str()
                    .and_then(|text| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok());
                match bytes.map(String::from_utf8) {
                    Some(Ok(text)) => self.add_key(key, &text),
                    _ => self.add_key(key, field.str().unwrap_or_default()),
                }
            }
            root.get("stringData")
                .entries()
                .for_each(|(key, field)| self.add_key(key, &field.text().unwrap_or_default()));
        } else if object["kind"] != Kind::CRD.name {
            self.learn_from_fields(&object["spec"]);
        }
    }

    pub fn add(&mut self, value: &str) {
        self.add_if_long(value, MIN_BYTES);
    }

    /// Takes in a value however short or common it is, and also what it is in base64.
    pub(super) fn add_always(&mut self, value: &str) {
        let decoded =
            BASE64_STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        for text in decoded.as_deref().into_iter().chain([value]) {
            let parts = text.lines().map(str::trim).chain([text]);
            self.values.extend(parts.filter(|part| !part.is_empty()).map(String::from));
        }
    }

    /// Takes in the secret ones among a chart's values.
    pub fn learn_settings(&mut self, values: &Value) {
        for field in Field::root(values).descendants() {
            let holder =
                Field::root(values).follow(field.pointer.parent().unwrap_or(&field.pointer));
            let name =
                holder.get("name").text().filter(|_| field.key() == "value").unwrap_or(field.key());
            self.learn_setting(&name, &field.text().unwrap_or_default());
        }
    }

    pub fn learn_setting(&mut self, name: &str, value: &str) {
        if is_secret(name, value) {
            self.add_if_long(value, MIN_BYTES_OF_A_PASSWORD);
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.values.extend(other.values);
        self.public.extend(other.public);
    }

    pub(super) fn is_public(&self, value: &str) -> bool {
        self.public.contains(value)
    }

    pub(super) fn spellings(&self) -> HashSet<String> {
        self.values
            .iter()
            .filter(|value| !self.is_public(value))
            .flat_map(|value| spellings_of(value))
            .collect()
    }

    fn learn_from_fields(&mut self, value: &Value) {
        if let (Some(name), Some(text)) = (value["name"].as_str(), value["value"].as_str())
            && looks_secret(name)
            && !is_harmless(text)
        {
            self.add(text);
        }
        PUBLIC_FIELDS
            .iter()
            .filter_map(|key| value[key].as_str())
            .for_each(|text| self.publish(text));
        let items = value.as_array().into_iter().flatten();
        items
            .chain(value.as_object().into_iter().flat_map(|map| map.values()))
            .for_each(|child| self.learn_from_fields(child));
    }

    fn publish(&mut self, name: &str) {
        self.public.extend(name.split(['-', '.', '/', ':']).chain([name]).map(String::from));
    }

    fn add_key(&mut self, key: &str, value: &str) {
        self.public.insert(key.into());
        self.add_if_long(
            value,
            if looks_secret(key) { MIN_BYTES_OF_A_PASSWORD } else { MIN_BYTES },
        );
    }

    fn add_if_long(&mut self, value: &str, least: usize) {
        let is_part_of_a_key =
            |line: &&str| line.len() >= MIN_BYTES_OF_A_LINE && !line.contains(' ');
        let lines = value.lines().map(str::trim).filter(is_part_of_a_key).map(String::from);
        let passwords = credentials(value)
            .into_iter()
            .map(|span| percent_decode_str(&value[span]).decode_utf8_lossy().into_owned());
        let settings = secret_settings(value).into_iter().map(|span| value[span].to_owned());
        let parts = lines.chain(passwords).chain(settings).filter(|part| part.len() >= MIN_BYTES);
        let whole = [value, value.trim()]
            .into_iter()
            .filter(|_| value.trim().len() >= least)
            .map(String::from);
        let is_common =
            |text: &str| text.parse::<u16>().is_ok() || is_switch_or_common(text.trim());
        self.values.extend(whole.chain(parts).filter(|text| !is_common(text)));
    }
}

fn is_switch_or_common(text: &str) -> bool {
    COMMON
        .iter()
        .chain(&["true", "false", "none", "null"])
        .any(|word| text.eq_ignore_ascii_case(word))
}

fn spellings_of(value: &str) -> Vec<String> {
    let mut spellings = vec![value.to_owned(), BASE64_STANDARD.encode(value)];
    if value.len() > MAX_BYTES_TO_EMBED {
        return spellings;
    }
    let in_json = Value::from(value).to_string();
    let in_json = &in_json[1..in_json.len() - 1];
    let in_go_json =
        in_json.replace('&', "\\u0026").replace('<', "\\u003c").replace('>', "\\u003e");
    let in_url = utf8_percent_encode(value, RESERVED).to_string();
    spellings.extend([
        in_json.into(),
        in_go_json,
        value.replace('\'', "''"),
        in_xml(value, ["\"", "'"]),
        in_xml(value, ["&quot;", "&apos;"]),
        in_xml(value, ["&quot;", "&#39;"]),
        in_xml(value, ["&#34;", "&#39;"]),
        in_url.replace("%20", "+"),
        in_url.replace("%2F", "/"),
        in_url,
    ]);
    let embedded =
        (0..3).map(|offset| inside_base64(value, offset)).filter(|part| part.len() > MIN_BYTES + 1);
    spellings.extend(embedded.flat_map(|part| [part.replace('+', "-").replace('/', "_"), part]));
    spellings
}

/// Writers differ in how they spell the two kinds of quote.
fn in_xml(value: &str, [double, single]: [&str; 2]) -> String {
    let escaped = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    escaped.replace('"', double).replace('\'', single)
}

/// The characters that `value` alone decides, where it starts at `offset` of a longer encoded text.
fn inside_base64(value: &str, offset: usize) -> String {
    let encoded = BASE64_STANDARD.encode(" ".repeat(offset) + value);
    encoded[(offset * 8).div_ceil(6)..(offset + value.len()) * 8 / 6].into()
}
