//! Names and values, checked as the API server checks them.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use schemars::JsonSchema;
use serde_with::DeserializeFromStr;

pub const MAX_NAME_BYTES: usize = 253;
const MAX_LABEL_BYTES: usize = 63;

macro_rules! checked_text {
    ($name:ident, $is_valid:expr, $problem:literal) => {
        #[derive(Debug, Clone, PartialEq, Eq, Hash, DeserializeFromStr, JsonSchema)]
        #[schemars(with = "String", inline)]
        pub struct $name(String);

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                if $is_valid(text) { Ok(Self(text.into())) } else { Err(format!($problem, text)) }
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

checked_text!(
    LabelKey,
    is_qualified_name,
    "`{}` is not a valid label key: use up to 63 letters, digits, `-`, `_` and `.`, with a \
     letter or digit at each end, after an optional lower-case `domain/`"
);
checked_text!(
    AnnotationKey,
    |text: &str| is_qualified_name(&text.to_ascii_lowercase()),
    "`{}` is not a valid key: use up to 63 letters, digits, `-`, `_` and `.`, with a letter or \
     digit at each end, after an optional `domain/`"
);
checked_text!(
    LabelValue,
    |text: &str| text.is_empty() || is_label_word(text),
    "`{}` is not a valid label value: use up to 63 letters, digits, `-`, `_` and `.`, with a \
     letter or digit at each end, or make it an annotation"
);
checked_text!(
    ClassName,
    is_subdomain,
    "`{}` is not a valid storage class name: use lower-case letters, digits, `-` and `.`"
);
checked_text!(
    ObjectName,
    is_subdomain,
    "`{}` is not a valid name: use lower-case letters, digits, `-` and `.`"
);
checked_text!(
    NamespaceName,
    |text: &str| text.len() <= MAX_LABEL_BYTES && is_dns_word(text),
    "`{}` is not a valid namespace name: use up to 63 lower-case letters, digits and `-`"
);

pub fn is_subdomain(text: &str) -> bool {
    text.len() <= MAX_NAME_BYTES && text.split('.').all(is_dns_word)
}

pub fn is_secret_key_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-._".contains(character)
}

fn is_qualified_name(text: &str) -> bool {
    match text.split_once('/') {
        Some((domain, name)) => is_subdomain(domain) && is_label_word(name),
        None => is_label_word(text),
    }
}

fn is_label_word(text: &str) -> bool {
    text.len() <= MAX_LABEL_BYTES
        && has_plain_ends(text)
        && text.chars().all(is_secret_key_character)
}

fn is_dns_word(text: &str) -> bool {
    has_plain_ends(text)
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn has_plain_ends(text: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_alphanumeric();
    text.starts_with(is_plain) && text.ends_with(is_plain)
}
