//! A CA, its certificates and their keys are kept together or not at all.

use std::collections::HashMap;
use std::time::SystemTime;

use itertools::Itertools;

use super::certificate::{self, Certificate, KEY_SAMPLE};
use super::tokens::TokenClass;
use super::values::{Decision, Value};

/// An Ed25519 private key is this short, and does not hold its public key.
const MAX_BARE_KEY_BYTES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, strum::Display)]
pub enum Renewal {
    #[strum(to_string = "the cluster does not have all of them")]
    Incomplete,
    #[strum(to_string = "they do not cover the names that the chart now asks for")]
    Names,
    #[strum(to_string = "one of them expires within 30 days")]
    Expiry,
    #[strum(to_string = "the current ones do not belong together")]
    Split,
    #[strum(
        to_string = "one of them is in a hook, and Helm 3 does not let a post-renderer change hooks"
    )]
    HiddenHook,
}

/// Two values that belong together, by their indices.
#[derive(Clone, Copy)]
enum Link {
    Issued {
        ca: usize,
        certificate: usize,
    },
    /// The CA is not generated, or is in no field.
    SameIssuer(usize, usize),
    Key {
        certificate: usize,
        key: usize,
    },
    BareKey {
        certificate: usize,
        key: usize,
    },
}

pub struct CertificateSet {
    /// The indices of its values.
    pub members: Vec<usize>,
    links: Vec<Link>,
}

impl Link {
    fn ends(self) -> (usize, usize) {
        match self {
            Self::Issued { ca: one, certificate: other }
            | Self::SameIssuer(one, other)
            | Self::Key { certificate: one, key: other }
            | Self::BareKey { certificate: one, key: other } => (one, other),
        }
    }
}

/// `object_of` tells which object a field is in.
pub fn sets<O: Eq + std::hash::Hash>(
    values: &[Value],
    object_of: impl Fn(usize) -> O,
) -> Vec<CertificateSet> {
    let blocks = values.iter().positions(|value| value.class() == Some(TokenClass::Pem));
    let (certificates, keys): (Vec<_>, Vec<_>) =
        blocks.partition_map(|index| match Certificate::parse(&values[index].second) {
            Some(certificate) => itertools::Either::Left((index, certificate)),
            None => itertools::Either::Right(index),
        });
    let mut links = issuing_links(&certificates);
    let by_sample: HashMap<_, _> = certificates
        .iter()
        .filter_map(|(index, certificate)| Some((certificate.key_sample()?, *index)))
        .collect();
    let by_object = certificates
        .iter()
        .flat_map(|(index, _)| values[*index].fields().map(|field| (object_of(field), *index)));
    let by_object = by_object.into_group_map();
    for key in keys {
        let bytes = certificate::der(&values[key].second).unwrap_or_default();
        let owner = bytes.windows(KEY_SAMPLE).find_map(|window| by_sample.get(window));
        links.extend(owner.map(|&certificate| Link::Key { certificate, key }));
        if bytes.len() <= MAX_BARE_KEY_BYTES {
            let beside = values[key].fields().filter_map(|field| by_object.get(&object_of(field)));
            links.extend(beside.flatten().map(|&certificate| Link::BareKey { certificate, key }));
        }
    }
    connected(certificates.iter().map(|(index, _)| *index), &links)
}

fn issuing_links(certificates: &[(usize, Certificate)]) -> Vec<Link> {
    let names = |(index, ca): &(usize, Certificate)| ca.as_issuer().map(|name| (name, *index));
    let authorities: HashMap<_, _> = certificates.iter().flat_map(names).collect();
    let mut first_of_issuer = HashMap::new();
    let issued = certificates.iter().filter(|(_, certificate)| !certificate.is_self_signed());
    let link = |(index, certificate): &(usize, Certificate)| match authorities
        .get(&certificate.issuer())
    {
        Some(&ca) => Link::Issued { ca, certificate: *index },
        None => {
            Link::SameIssuer(*first_of_issuer.entry(certificate.issuer()).or_insert(*index), *index)
        }
    };
    issued.map(link).collect()
}

fn connected(starts: impl Iterator<Item = usize>, links: &[Link]) -> Vec<CertificateSet> {
    let both_ways = |link: &Link| [(link.ends().0, *link), (link.ends().1, *link)];
    let links_of = links.iter().flat_map(both_ways).into_group_map();
    let mut seen = std::collections::HashSet::new();
    let mut sets = Vec::new();
    for start in starts {
        let mut set = CertificateSet { members: Vec::new(), links: Vec::new() };
        let mut pending = vec![start];
        while let Some(member) = pending.pop() {
            if seen.insert(member) {
                set.members.push(member);
                let links = links_of.get(&member).into_iter().flatten();
                set.links.extend(links.clone());
                pending.extend(links.flat_map(|link| <[_; 2]>::from(link.ends())));
            }
        }
        if !set.members.is_empty() {
            sets.push(set);
        }
    }
    sets
}

impl CertificateSet {
    /// Why the live values cannot stay, if they cannot.
    pub fn renewal(
        &self,
        values: &[Value],
        decisions: &[Decision],
        now: SystemTime,
    ) -> Option<Renewal> {
        let mut live_pems = HashMap::new();
        let mut live = HashMap::new();
        for &member in &self.members {
            let Decision::Kept { value: pem, .. } = &decisions[member] else {
                return Some(Renewal::Incomplete);
            };
            live_pems.insert(member, pem);
            let Some(wanted) = Certificate::parse(&values[member].second) else { continue };
            let Some(current) = Certificate::parse(pem) else { return Some(Renewal::Incomplete) };
            if !current.covers(&wanted) {
                return Some(Renewal::Names);
            }
            if current.expires_soon(now) {
                return Some(Renewal::Expiry);
            }
            // A CA that signs in both renders is the user's own, so it must have signed the live one.
            let first = Certificate::parse(&values[member].copies[0].hole.first);
            let has_fixed_ca = !wanted.is_self_signed()
                && first.is_some_and(|first| first.issuer() == wanted.issuer());
            if has_fixed_ca && current.issuer() != wanted.issuer() {
                return Some(Renewal::Split);
            }
            live.insert(member, current);
        }
        let holds = |link: &Link| match *link {
            Link::Issued { ca, certificate } => {
                live[&ca].as_issuer().contains(&live[&certificate].issuer())
            }
            Link::SameIssuer(one, other) => live[&one].issuer() == live[&other].issuer(),
            Link::Key { certificate, key } => {
                let bytes = certificate::der(live_pems[&key]).unwrap_or_default();
                let sample = live[&certificate].key_sample();
                bytes.len() <= MAX_BARE_KEY_BYTES
                    || bytes.windows(KEY_SAMPLE).any(|window| Some(window) == sample)
            }
            Link::BareKey { .. } => true,
        };
        (!self.links.iter().all(holds)).then_some(Renewal::Split)
    }
}
