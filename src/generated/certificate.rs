//! As much of X.509 as tells which certificates and keys belong together.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::{AuthorityKeyIdentifier, SubjectAltName, SubjectKeyIdentifier};

const RENEW_BEFORE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Of a public key. Its private key holds the same bytes.
const KEY_SAMPLE: usize = 24;

pub struct Certificate(x509_cert::Certificate);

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
        self.is_named_by(other) || other.is_named_by(self)
    }

    pub(super) fn is_named_by(&self, issued: &Self) -> bool {
        self.0.tbs_certificate().subject() == issued.0.tbs_certificate().issuer()
    }

    /// Whether `issued` comes from this very CA, and not from another of the same name.
    pub(super) fn has_issued(&self, issued: &Self) -> bool {
        let own = self.0.tbs_certificate().get_extension::<SubjectKeyIdentifier>().ok().flatten();
        let named =
            issued.0.tbs_certificate().get_extension::<AuthorityKeyIdentifier>().ok().flatten();
        let identifiers = own.zip(named.and_then(|(_, it)| it.key_identifier));
        self.is_named_by(issued) && identifiers.is_none_or(|((_, own), named)| own.0 == named)
    }

    pub(super) fn has_key(&self, private: &[u8]) -> bool {
        let public =
            self.0.tbs_certificate().subject_public_key_info().subject_public_key.raw_bytes();
        let sample = public.get(public.len() / 3..).and_then(|rest| rest.get(..KEY_SAMPLE));
        sample.is_some_and(|sample| memchr::memmem::find(private, sample).is_some())
    }

    /// Its subject, its issuer and the names that it covers.
    pub(super) fn names(&self) -> (String, String, BTreeSet<Option<Vec<u8>>>) {
        let certificate = self.0.tbs_certificate();
        let others = certificate.get_extension::<SubjectAltName>().ok().flatten();
        let others: BTreeSet<_> =
            others.iter().flat_map(|(_, it)| &it.0).map(|it| it.to_der().ok()).collect();
        (certificate.subject().to_string(), certificate.issuer().to_string(), others)
    }

    pub(super) fn expires_soon(&self, now: SystemTime) -> bool {
        let end = self.0.tbs_certificate().validity().not_after.to_unix_duration();
        SystemTime::UNIX_EPOCH + end < now + RENEW_BEFORE
    }
}
