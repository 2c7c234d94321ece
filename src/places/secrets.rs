//! One key of a Secret, in whichever of `data` and `stringData` holds it.

use base64::prelude::{BASE64_STANDARD, Engine};
use json_patch::PatchOperation;

use crate::manifest::{Field, patch};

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

    pub fn bytes(&self) -> Option<Vec<u8>> {
        match self {
            Self::Text(field) => field.str().map(Into::into),
            Self::Base64(field) => {
                BASE64_STANDARD.decode(field.str()?.replace(['\r', '\n'], "")).ok()
            }
        }
    }

    pub fn set(&self, text: &str) -> PatchOperation {
        match self {
            Self::Text(field) => patch::set(field, text),
            Self::Base64(field) => patch::set(field, BASE64_STANDARD.encode(text)),
        }
    }
}
