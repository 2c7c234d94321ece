//! One key of a Secret, in whichever of `data` and `stringData` holds it.

use base64::prelude::{BASE64_STANDARD, Engine};
use json_patch::PatchOperation;

use crate::manifest::{Field, Kind, Object, patch};

pub enum SecretValue<'a> {
    Text(Field<'a>),
    Base64(Field<'a>),
}

impl<'a> SecretValue<'a> {
    /// `stringData` wins. A new key goes into `data`, since a key that is later dropped from
    /// `stringData` stays in the cluster.
    pub fn of(secret: &Field<'a>, key: &str) -> Self {
        let text = secret.get("stringData").get(key);
        if text.is_set() { Self::Text(text) } else { Self::Base64(secret.get("data").get(key)) }
    }

    pub fn field(&self) -> &Field<'a> {
        let (Self::Text(field) | Self::Base64(field)) = self;
        field
    }

    pub fn bytes(&self) -> Option<Vec<u8>> {
        match self {
            Self::Text(field) => field.str().map(Into::into),
            Self::Base64(field) => {
                BASE64_STANDARD.decode(field.str()?.replace(['\r', '\n'], "")).ok()
            }
        }
    }

    /// Bytes that are no text move the key to `data`.
    pub fn set_bytes(&self, secret: &Field, key: &str, bytes: Vec<u8>) -> Vec<PatchOperation> {
        let in_data =
            |bytes: &[u8]| patch::set(&secret.get("data").get(key), BASE64_STANDARD.encode(bytes));
        match (self, String::from_utf8(bytes)) {
            (_, Ok(text)) => vec![self.set(&text)],
            (Self::Text(field), Err(error)) => {
                vec![patch::remove(field), in_data(error.as_bytes())]
            }
            (Self::Base64(_), Err(error)) => vec![in_data(error.as_bytes())],
        }
    }

    pub fn set(&self, text: &str) -> PatchOperation {
        match self {
            Self::Text(field) => patch::set(field, text),
            Self::Base64(field) => patch::set(field, BASE64_STANDARD.encode(text)),
        }
    }
}

/// The keys of a Secret or a ConfigMap.
pub fn data_keys(object: &Object) -> impl Iterator<Item = &str> {
    let has_data = matches!(object.identity.kind(), Kind::SECRET | Kind::CONFIG_MAP);
    let maps = ["data", "stringData", "binaryData"].into_iter().filter(move |_| has_data);
    maps.flat_map(|map| object.root().get(map).entries()).map(|(key, _)| key)
}

/// What a container reads under `key` of a Secret or a ConfigMap.
pub fn data_value(object: &Object, key: &str) -> Option<Vec<u8>> {
    let root = object.root();
    if object.is(Kind::SECRET) {
        return SecretValue::of(&root, key).bytes();
    }
    let text = SecretValue::Text(root.get("data").get(key));
    text.bytes().or_else(|| SecretValue::Base64(root.get("binaryData").get(key)).bytes())
}

/// The text that `base64` stands for, if it is any.
pub fn decoded_text(base64: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(base64).ok()?).ok()
}

/// The value of one key of a Secret or a ConfigMap, if it is text.
pub fn data_text(object: &Object, key: &str) -> Option<String> {
    String::from_utf8(data_value(object, key)?).ok()
}
