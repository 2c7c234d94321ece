//! Decides for each random value whether its live one goes out, and writes that everywhere.

use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

use super::certificate::{self, Certificate};
use super::parts::{self, Counterpart, Part};
use super::{Encoding, Generated, Usage};

/// As Go's `urlquery`.
const QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// Each try costs as much as the hash was made to.
const MAX_GUESSES: usize = 48;
const MAX_COST: u32 = 12;

/// A generated field, as the cluster and the user have it.
pub struct Standing<'a> {
    pub generated: Generated<'a>,
    pub live: Option<String>,
    /// The user wants its new values.
    pub is_rotated: bool,
}

/// One random value that is made of no other.
struct Random {
    first: String,
    second: String,
    live: Counterpart,
    /// Those of one set are kept together or not at all.
    set: usize,
    /// The fields that it stands in, in any form.
    fields: Vec<usize>,
    /// It also stands in a live value from which it cannot be read back.
    is_buried: bool,
}

#[derive(Default)]
pub struct Keeping {
    values: Vec<Random>,
    /// A field of each set of certificates that is let go, and why.
    pub renewals: Vec<(usize, &'static str)>,
    /// The fields that cannot be made to agree, and why.
    pub conflicts: Vec<(usize, &'static str)>,
}

impl Keeping {
    /// `passwords` are the texts that a salted hash may have been made of, the likeliest first.
    pub fn new(fields: &[Standing], passwords: &[String], now: SystemTime) -> Self {
        let mut keeping = Self::default();
        keeping.collect(fields);
        keeping.link_certificates(fields);
        for set in keeping.values.iter().map(|value| value.set).unique().collect_vec() {
            keeping.decide(set, fields, now);
        }
        for index in keeping
            .values
            .iter()
            .positions(|it| it.first.starts_with("$2") && it.first.len() == 60)
            .collect_vec()
        {
            keeping.check_hash(index, passwords);
        }
        keeping
    }

    /// The text that goes out for a field.
    pub fn text_of(&self, generated: &Generated) -> String {
        let part = |part: &Part| match part {
            Part::Fixed(text) => text.clone(),
            Part::Random { first, .. } => substitute(first, &self.kept()),
        };
        generated.parts.iter().map(part).collect()
    }

    /// Whether `text`, from the second render, holds a value that does not go out.
    pub fn contradicts(&self, text: &str) -> bool {
        let replaced = self.values.iter().filter_map(|it| match &it.live {
            Counterpart::Found(live) if *live != it.first => Some((&*it.second, &**live)),
            _ => None,
        });
        substitute(text, &replaced.collect_vec()) != text
    }

    /// Each rendered and kept value, so that no report shows it.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|it| &*it.first).chain(self.kept().into_iter().map(|(_, live)| live))
    }

    /// The longest first, since it may hold a shorter one.
    fn kept(&self) -> Vec<(&str, &str)> {
        let kept = self.values.iter().rev().filter_map(|it| match &it.live {
            Counterpart::Found(live) => Some((&*it.first, &**live)),
            _ => None,
        });
        kept.collect()
    }

    /// The shortest first, since a longer one may be made of them.
    fn collect(&mut self, fields: &[Standing]) {
        let mut all = Vec::new();
        for (index, Standing { generated, live, .. }) in fields.iter().enumerate() {
            let lives = live.iter().flat_map(|live| parts::counterparts(&generated.parts, live));
            let random = generated.parts.iter().filter_map(|part| match part {
                Part::Random { first, second } => Some((first, second)),
                Part::Fixed(_) => None,
            });
            let lives = lives.chain(std::iter::repeat(Counterpart::Missing));
            all.extend(
                random.zip(lives).map(|((first, second), live)| (index, first, second, live)),
            );
        }
        let is_in_secret = |index: usize| fields[index].generated.object.identity.kind == "Secret";
        all.sort_by_key(|(index, first, ..)| (first.len(), !is_in_secret(*index)));
        for (index, first, second, live) in all.into_iter().filter(|it| !it.1.is_empty()) {
            let pairs = self.values.iter().rev().map(|it| (&*it.first, &*it.second)).collect_vec();
            let is_derived = substitute(first, &pairs) == *second;
            let inside = self
                .values
                .iter()
                .positions(|it| substitute(first, &[(&it.first, &it.second)]) != *first);
            let inside = inside.collect_vec();
            for value in self
                .values
                .iter_mut()
                .enumerate()
                .filter(|(at, _)| inside.contains(at))
                .map(|it| it.1)
            {
                value.fields.push(index);
                match (&value.live, &live) {
                    (Counterpart::Found(_), _) | (_, Counterpart::Missing) => {}
                    _ if value.first == *first => value.live = live.clone(),
                    _ => value.is_buried = true,
                }
            }
            if !is_derived && fields[index].generated.usage == Usage::Credential {
                let (first, second, set) = (first.clone(), second.clone(), self.values.len());
                self.values.push(Random {
                    first,
                    second,
                    live,
                    set,
                    fields: vec![index],
                    is_buried: false,
                });
                inside.into_iter().for_each(|other| self.link(other, set));
            }
        }
    }

    fn link(&mut self, one: usize, other: usize) {
        let (from, to) = (self.values[one].set, self.values[other].set);
        self.values.iter_mut().filter(|it| it.set == from).for_each(|it| it.set = to);
    }

    fn link_certificates(&mut self, fields: &[Standing]) {
        let blocks = self.values.iter().enumerate().filter_map(|(index, value)| {
            let objects =
                value.fields.iter().map(|&at| fields[at].generated.object.id).collect_vec();
            Some((
                index,
                certificate::der(&value.first)?,
                Certificate::parse(&value.first),
                objects,
            ))
        });
        let blocks = blocks.collect_vec();
        for ((one, _, certificate, objects), (other, der, others, places)) in
            blocks.iter().cartesian_product(&blocks)
        {
            let Some(certificate) = certificate else { continue };
            let belongs = match others {
                Some(others) => certificate.has_issued(others),
                // An Ed25519 key does not hold its public one.
                None => {
                    certificate.has_key(der)
                        || der.len() < 64 && objects.iter().any(|it| places.contains(it))
                }
            };
            belongs.then(|| self.link(*one, *other));
        }
    }

    fn decide(&mut self, set: usize, fields: &[Standing], now: SystemTime) {
        let members = self.values.iter().filter(|value| value.set == set).collect_vec();
        let is_rotated = members.iter().flat_map(|it| &it.fields).any(|&at| fields[at].is_rotated);
        let is_new = members.iter().all(|it| it.live == Counterpart::Missing && !it.is_buried);
        let renewal = reason_to_renew(&members, now).filter(|_| !is_rotated && !is_new);
        self.renewals.extend(renewal.map(|why| (members[0].fields[0], why)));
        if is_rotated || renewal.is_some() {
            self.values
                .iter_mut()
                .filter(|it| it.set == set)
                .for_each(|it| it.live = Counterpart::Missing);
            return;
        }
        let is_lost = |it: &&&Random| {
            it.live == Counterpart::Unclear || it.live == Counterpart::Missing && it.is_buried
        };
        let why = "its live value cannot be told from the text around it";
        self.conflicts.extend(members.iter().filter(is_lost).map(|it| (it.fields[0], why)));
    }

    /// A salted hash stays only while it verifies the password that goes out.
    fn check_hash(&mut self, index: usize, passwords: &[String]) {
        let verifies = |password: &str, hash: &str| {
            hash.parse::<bcrypt::HashParts>().is_ok_and(|it| it.get_cost() <= MAX_COST)
                && bcrypt::verify(password, hash).unwrap_or(false)
        };
        let Random { first, live, fields, .. } = &self.values[index];
        let generated = self.values.iter().map(|value| &value.first);
        let mut guesses = passwords
            .iter()
            .chain(generated)
            .filter(|it| it.len() <= 72 && *it != first)
            .unique()
            .take(MAX_GUESSES);
        let is_needed = self.values.iter().any(|it| it.live != Counterpart::Missing);
        let password = is_needed.then(|| guesses.find(|it| verifies(it, first))).flatten();
        let outgoing = password.map(|password| substitute(password, &self.kept()));
        if matches!((live, &outgoing), (Counterpart::Found(hash), Some(it)) if verifies(it, hash)) {
            return;
        }
        if outgoing.as_ref() != password {
            self.conflicts.push((
                fields[0],
                "it is a hash of a password that is kept, and the cluster has no hash of that one",
            ));
        }
        self.values[index].live = Counterpart::Missing;
    }
}

fn reason_to_renew(set: &[&Random], now: SystemTime) -> Option<&'static str> {
    let live = |value: &Random| {
        if let Counterpart::Found(live) = &value.live { Some(live.clone()) } else { None }
    };
    let certificates = set.iter().filter_map(|it| {
        Some((Certificate::parse(&it.first)?, live(it).as_deref().and_then(Certificate::parse)))
    });
    let certificates = certificates.collect_vec();
    let pairs: Option<Vec<_>> =
        certificates.iter().map(|(new, live)| Some((new, live.as_ref()?))).collect();
    let is_whole = certificates.is_empty() || set.iter().all(|value| live(value).is_some());
    let Some(pairs) = pairs.filter(|_| is_whole) else {
        return Some("the cluster does not have all of them");
    };
    let is_split =
        |(ca, issued): (&(&Certificate, &Certificate), &(&Certificate, &Certificate))| {
            ca.0.has_issued(issued.0) && !ca.1.has_issued(issued.1)
        };
    if pairs.iter().any(|(new, live)| new.names() != live.names()) {
        Some("the names that they cover have changed")
    } else if pairs.iter().any(|(_, live)| live.expires_soon(now)) {
        Some("one expires within 30 days")
    } else {
        pairs
            .iter()
            .cartesian_product(&pairs)
            .any(is_split)
            .then_some("the live ones do not belong together")
    }
}

/// `text` with each first value as the second, also where a template has encoded or hashed it.
pub(super) fn substitute(text: &str, pairs: &[(&str, &str)]) -> String {
    let forms: [fn(&str) -> String; 5] = [
        |value| value.into(),
        |value| utf8_percent_encode(value, QUERY).to_string().replace("%20", "+"),
        |value| {
            let quoted = serde_json::Value::from(value).to_string();
            quoted[1..quoted.len() - 1].into()
        },
        |value| BASE64_STANDARD.encode(value),
        |value| hex::encode(Sha256::digest(value)),
    ];
    let spellings = pairs.iter().cartesian_product(forms);
    let spellings = spellings.map(|((from, to), form)| (form(from), form(to)));
    let replaced = spellings
        .unique_by(|(from, _)| from.clone())
        .fold(text.to_owned(), |text, (from, to)| text.replace(&from, &to));
    match Encoding::Base64.decode(text).filter(|inner| replaced == text && !inner.is_empty()) {
        Some(inner) if substitute(&inner, pairs) != inner => {
            BASE64_STANDARD.encode(substitute(&inner, pairs))
        }
        _ => replaced,
    }
}
