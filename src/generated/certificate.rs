//! As much of X.509 as tells which certificates and keys belong together.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::{AuthorityKeyIdentifier, SubjectAltName, SubjectKeyIdentifier};

const RENEW_BEFORE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// So many bytes of a public key are looked for in private keys, which hold a copy of it.
pub(super) const KEY_SAMPLE: usize = 24;

pub struct Certificate(x509_cert::Certificate);

/// One CA, as the certificates that it has issued name it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Authority {
    name: String,
    /// Tells two CAs of one name apart.
    key: Option<Vec<u8>>,
}

/// The bytes of the first PEM block in `text`.
pub(super) fn der(text: &str) -> Option<Vec<u8>> {
    let body = text.split("-----").nth(2)?.replace("\\n", "");
    BASE64_STANDARD.decode(body.split_whitespace().collect::<String>()).ok()
}

impl Certificate {
    pub fn parse(pem: &str) -> Option<Self> {
        x509_cert::Certificate::from_der(&der(pem)?).ok().map(Self)
    }

    /// Whether one is, by its names, the other's issuer.
    pub fn is_related_to(&self, other: &Self) -> bool {
        self.subject() == other.issuer().name || other.subject() == self.issuer().name
    }

    fn subject(&self) -> String {
        self.0.tbs_certificate().subject().to_string()
    }

    pub(super) fn issuer(&self) -> Authority {
        let certificate = self.0.tbs_certificate();
        let extension = certificate.get_extension::<AuthorityKeyIdentifier>().ok().flatten();
        let key = extension.and_then(|(_, identifier)| identifier.key_identifier);
        Authority {
            name: certificate.issuer().to_string(),
            key: key.map(|key| key.as_bytes().into()),
        }
    }

    /// The ways in which the certificates that this one issues can name it.
    pub(super) fn as_issuer(&self) -> [Authority; 2] {
        let extension = self.0.tbs_certificate().get_extension::<SubjectKeyIdentifier>();
        let key = extension.ok().flatten().map(|(_, identifier)| identifier.0.as_bytes().into());
        [key, None].map(|key| Authority { name: self.subject(), key })
    }

    pub(super) fn is_self_signed(&self) -> bool {
        self.as_issuer().contains(&self.issuer())
    }

    pub(super) fn key_sample(&self) -> Option<&[u8]> {
        let key = self.0.tbs_certificate().subject_public_key_info().subject_public_key.raw_bytes();
        key.get(key.len() / 3..)?.get(..KEY_SAMPLE)
    }

    /// Whether this is valid for the subject and for every other name of `wanted`.
    pub(super) fn covers(&self, wanted: &Self) -> bool {
        self.subject() == wanted.subject() && self.other_names().is_superset(&wanted.other_names())
    }

    fn other_names(&self) -> BTreeSet<Vec<u8>> {
        let extension = self.0.tbs_certificate().get_extension::<SubjectAltName>().ok().flatten();
        let names = extension.iter().flat_map(|(_, names)| &names.0);
        names.filter_map(|name| name.to_der().ok()).collect()
    }

    pub(super) fn expires_soon(&self, now: SystemTime) -> bool {
        let end = self.0.tbs_certificate().validity().not_after.to_unix_duration();
        SystemTime::UNIX_EPOCH + end < now + RENEW_BEFORE
    }
}
