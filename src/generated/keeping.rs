//! Decides for each generated value whether its live value goes out, and fills the templates.

use std::collections::{HashMap, HashSet};
use std::time::SystemTime;

use itertools::Itertools;

use super::certificate_sets::{self, Renewal};
use super::copies::Form;
use super::hashes::{Hash, Password, Passwords};
use super::hole::{Counterpart, Doubt};
use super::renders::Renders;
use super::tokens::TokenClass;
use super::values::{self, Decision, Value};
use crate::manifest::Kind;

/// What is known about a generated field beside its template.
#[derive(Debug, Clone)]
pub struct Standing {
    pub live: Counterpart,
    pub access: Access,
    /// The user wants its new values.
    pub is_rotated: bool,
    /// Nothing else in its object changes, so a list without names cannot have been reordered there.
    pub is_object_unchanged: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Writable,
    /// It is in a hook that Helm 3 applies as it is rendered.
    HiddenHook,
    /// It is in a hook that does not run now, so the cluster keeps what it has.
    IdleHook,
}

/// Each index is that of a field.
#[derive(Default)]
pub struct Keeping {
    /// The text that goes out for each field.
    pub texts: Vec<String>,
    /// One field of each set of certificates that is replaced.
    pub renewals: Vec<(usize, Renewal)>,
    pub refusals: Vec<(usize, Doubt)>,
    /// One field for each kept value, in a Secret if the value is in any.
    pub sources: Vec<usize>,
    /// Each rendered and kept value, so that no report shows it.
    pub secrets: Vec<String>,
}

struct Keeper<'a> {
    renders: &'a Renders<'a>,
    standings: &'a [Standing],
    values: Vec<Value<'a>>,
    /// One for each of `values`.
    decisions: Vec<Decision>,
    /// The indices of the certificates and their keys.
    in_a_set: HashSet<usize>,
    keeping: Keeping,
}

impl Keeping {
    /// `passwords` are the values of the render that are not generated, and may have been hashed.
    pub fn new(
        renders: &Renders,
        standings: &[Standing],
        passwords: Vec<Password>,
        now: SystemTime,
    ) -> Self {
        let mut keeper = Keeper::new(renders, standings);
        keeper.decide_certificates(now);
        keeper.fill();
        keeper.decide_derived(passwords);
        keeper.refuse_what_cannot_be_written();
        keeper.fill();
        keeper.finish()
    }
}

impl<'a> Keeper<'a> {
    fn new(renders: &'a Renders<'a>, standings: &'a [Standing]) -> Self {
        let fields = renders.fields.iter().zip(standings);
        let counterparts =
            fields.map(|(field, standing)| field.template.counterparts_in(&standing.live));
        let counterparts = counterparts.collect_vec();
        let mut values = values::values(renders);
        values.retain(|value| value.is_credential);
        for copy in values.iter_mut().flat_map(|value| &mut value.copies) {
            copy.live = match &counterparts[copy.field][copy.position] {
                Counterpart::AtSamePosition(_) if !standings[copy.field].is_object_unchanged => {
                    Counterpart::Unsure(Doubt::Role)
                }
                counterpart => counterpart.clone(),
            };
        }
        let mut keeper = Self {
            renders,
            standings,
            values,
            decisions: Vec::new(),
            in_a_set: HashSet::new(),
            keeping: Keeping::default(),
        };
        let live_fields = standings.iter().map(|standing| standing.live.text()).collect_vec();
        let decide = |value| {
            if keeper.is_rotated(value) { Decision::Rendered } else { value.decide(&live_fields) }
        };
        keeper.decisions = keeper.values.iter().map(decide).collect();
        keeper
    }

    fn is_rotated(&self, value: &Value) -> bool {
        value.fields().any(|field| self.standings[field].is_rotated)
    }

    fn field_with(&self, access: Access, value: &Value) -> Option<usize> {
        value.fields().find(|field| self.standings[*field].access == access)
    }

    fn decide_certificates(&mut self, now: SystemTime) {
        for set in
            certificate_sets::sets(&self.values, |field| self.renders.fields[field].object.id)
        {
            self.in_a_set.extend(&set.members);
            let members = || set.members.iter().map(|member| &self.values[*member]);
            let decisions = || set.members.iter().map(|member| &self.decisions[*member]);
            let is_new = decisions().all(|decision| *decision == Decision::Rendered);
            let is_rotated = members().any(|value| self.is_rotated(value));
            let has_hidden_hook =
                members().any(|value| self.field_with(Access::HiddenHook, value).is_some());
            let has_doubt = decisions().any(|decision| {
                matches!(decision, Decision::Refused(_, Doubt::Role | Doubt::Renamed))
            });
            let renewal = if is_new || is_rotated {
                None
            } else if has_hidden_hook {
                Some(Renewal::HiddenHook)
            } else if !has_doubt
                && let Some(renewal) = set.renewal(&self.values, &self.decisions, now)
            {
                Some(renewal)
            } else {
                continue;
            };
            let idle_hook = members()
                .filter_map(|value| self.field_with(Access::IdleHook, value))
                .find(|field| self.standings[*field].live.text().is_some());
            let is_in_a_secret =
                |field: &usize| self.renders.fields[*field].object.is(Kind::SECRET);
            let first_field = members().flat_map(Value::fields).find_or_first(is_in_a_secret);
            let decision = match idle_hook.filter(|_| renewal.is_some()) {
                Some(field) => Decision::Refused(field, Doubt::IdleHook),
                None => {
                    self.keeping.renewals.extend(first_field.zip(renewal));
                    Decision::Rendered
                }
            };
            for member in &set.members {
                self.decisions[*member] = decision.clone();
            }
        }
    }

    /// Decides the values that are made of others: bcrypt hashes, and digests of whole fields.
    fn decide_derived(&mut self, mut passwords: Vec<Password>) {
        let fields = &self.renders.fields;
        let mut digests = HashMap::new();
        for (field, text) in fields.iter().zip(&self.keeping.texts) {
            let rendered = field.template.second();
            let kept = (text != field.text()).then(|| text.clone());
            passwords.push(Password {
                holder: field.object.id,
                label: field.label.clone(),
                rendered: rendered.into(),
                kept,
            });
            digests.extend(Form::DIGESTS.map(|form| (form.encode(rendered), (form, text))));
        }
        for (value, decision) in self
            .values
            .iter()
            .zip(&self.decisions)
            .filter(|(value, _)| value.class() != Some(TokenClass::Bcrypt))
        {
            let kept = if let Decision::Kept { value, .. } = decision {
                Some(value.clone())
            } else {
                None
            };
            let field = &fields[value.copies[0].field];
            let (holder, label) = (field.object.id, field.label.clone());
            passwords.push(Password { holder, label, rendered: value.second.clone(), kept });
        }
        let passwords = Passwords::new(&passwords);
        for (index, value) in self.values.iter().enumerate() {
            let copy = &value.copies[0];
            let replacement = match digests.get(&value.second) {
                Some((form, text)) => {
                    Ok(Some(form.encode(text)).filter(|digest| *digest != copy.hole.first))
                }
                None if value.class() == Some(TokenClass::Bcrypt) => {
                    self.hash(value).replacement(&passwords)
                }
                None => continue,
            };
            self.decisions[index] = match replacement {
                Ok(Some(text)) => {
                    Decision::Kept { copies: vec![text.clone(); value.copies.len()], value: text }
                }
                Ok(None) => Decision::Rendered,
                Err(_) if self.is_rotated(value) => Decision::Rendered,
                Err(doubt) => Decision::Refused(copy.field, doubt),
            };
        }
    }

    fn hash<'v>(&self, value: &'v Value) -> Hash<'v> {
        let copy = &value.copies[0];
        let field = &self.renders.fields[copy.field];
        let before = field.text().split(&copy.hole.first).next().unwrap_or_default();
        let user = before.rsplit('\n').next().unwrap_or_default();
        // A hook that is applied as rendered needs no live hash, only the right password.
        let can_stay =
            !self.is_rotated(value) && self.field_with(Access::HiddenHook, value).is_none();
        let live = value.copies.iter().find_map(|copy| copy.live.text());
        Hash {
            holder: field.object.id,
            first: &copy.hole.first,
            second: &copy.hole.second,
            live: if can_stay { live } else { None },
            label: format!("{} {user}", field.label),
        }
    }

    fn refuse_what_cannot_be_written(&mut self) {
        for (index, value) in self.values.iter().enumerate() {
            let Decision::Kept { value: kept, .. } = &self.decisions[index] else { continue };
            let label = |pem: &str| pem.split("-----").nth(1).map(String::from);
            let is_another_kind_of_key = value.class() == Some(TokenClass::Pem)
                && label(kept) != label(&value.second)
                && !self.in_a_set.contains(&index);
            if let Some(hook) = self.field_with(Access::HiddenHook, value) {
                self.decisions[index] = Decision::Refused(hook, Doubt::HiddenHook);
            } else if let Some(field) = value
                .buried_in
                .iter()
                .find(|field| self.standings[**field].access == Access::Writable)
            {
                self.decisions[index] = Decision::Refused(*field, Doubt::Extent);
            } else if is_another_kind_of_key {
                self.decisions[index] =
                    Decision::Refused(value.copies[0].field, Doubt::HiddenChange);
            }
        }
    }

    fn fill(&mut self) {
        let templates = self.renders.fields.iter().map(|field| &field.template);
        let rendered = templates
            .clone()
            .map(|template| template.holes().into_iter().map(|hole| &*hole.first).collect_vec());
        let mut fillings = rendered.collect_vec();
        for (value, decision) in self.values.iter().zip(&self.decisions) {
            let Decision::Kept { copies, .. } = decision else { continue };
            for (copy, text) in value.copies.iter().zip(copies) {
                fillings[copy.field][copy.position] = text;
            }
        }
        self.keeping.texts.clear();
        for (index, (template, values)) in templates.zip(fillings).enumerate() {
            let text = template.filled(&values).unwrap_or_else(|| {
                self.keeping.refusals.push((index, Doubt::Unverified));
                template.first().into()
            });
            self.keeping.texts.push(text);
        }
    }

    fn finish(mut self) -> Keeping {
        for (value, decision) in self.values.iter().zip(self.decisions) {
            self.keeping.secrets.extend(value.copies.iter().map(|copy| copy.hole.first.clone()));
            match decision {
                Decision::Rendered => {}
                Decision::Refused(field, doubt) => self.keeping.refusals.push((field, doubt)),
                Decision::Kept { copies, .. } => {
                    let is_in_a_secret =
                        |field: &usize| self.renders.fields[*field].object.is(Kind::SECRET);
                    self.keeping.sources.extend(value.fields().find_or_first(is_in_a_secret));
                    self.keeping.secrets.extend(copies);
                }
            }
        }
        self.keeping.refusals = self.keeping.refusals.into_iter().unique().collect();
        self.keeping
    }
}
