//! An object in the cluster, or in an applier's record. Reading a field can fail, since a snapshot
//! withholds most of them.

use serde_json::Value;

use super::tracking;
use crate::catalog::{Condition, NameTemplate, SecretValue};
use crate::changeset::{Cause, Known, Unknown, any_is_true};
use crate::manifest::{
    Field, FieldPath, Found, Identity, Kind, Object, Pointer, PointerBuf, Step, Trace, keys,
};
use crate::masking::digest::{self, Likeness};
use crate::masking::mask::{self, WITHHELD};

/// A key that marks a map in which a snapshot left out other keys without a trace.
pub const INCOMPLETE: &str = "<incomplete>";
/// What a prediction holds where a snapshot cannot show what the apply does to a field.
pub(in crate::changeset) const UNKNOWN: &str = "<unknown>";

pub struct Live {
    pub(in crate::changeset) object: Object,
    pub(in crate::changeset) last_applied: Value,
    pub(in crate::changeset) is_redacted: bool,
}

/// A place in a [`Live`]. Going there cannot fail; asking what is there can.
#[derive(Clone)]
pub struct LiveField<'a> {
    field: Field<'a>,
    live: &'a Live,
    presence: Presence,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Present,
    Absent,
    /// The way here is withheld.
    Unknown,
}

impl Live {
    #[expect(clippy::disallowed_methods, reason = "kubectl too goes on without a damaged record")]
    pub(in crate::changeset) fn new(object: Object, is_redacted: bool) -> Self {
        let json = object.annotation(keys::LAST_APPLIED).unwrap_or("null");
        Self { last_applied: serde_json::from_str(json).unwrap_or_default(), object, is_redacted }
    }

    pub fn identity(&self) -> &Identity {
        &self.object.identity
    }

    pub fn root(&self) -> LiveField<'_> {
        self.view(self.object.value())
    }

    /// The object, if all of it is known.
    pub fn whole(&self) -> Known<&Object> {
        self.root().read().map(|_| &self.object)
    }

    /// What `kubectl apply` recorded of its last run, or null.
    pub fn last_applied(&self) -> LiveField<'_> {
        self.view(&self.last_applied)
    }

    pub fn annotation(&self, key: &str) -> Known<Option<&str>> {
        self.root().at("metadata.annotations").get(key).str()
    }

    /// The Argo CD app that tracks it. A snapshot never withholds that.
    pub fn app(&self) -> Option<&str> {
        tracking::app_of(self.object.value())
    }

    /// An owner with no namespace is named as if it were in this object's.
    pub fn owners(&self) -> Known<Vec<Identity>> {
        let owner = |reference: Field| {
            let text = |key| reference.get(key).str().unwrap_or_default();
            let (group, _) = Kind::group_and_version(text("apiVersion"));
            self.identity().neighbour(Kind::new(group, text("kind")), text("name"))
        };
        Ok(self.root().at("metadata.ownerReferences").read()?.items().map(owner).collect())
    }

    /// Whether this PVC is a generic ephemeral volume. Kubernetes makes one for each new pod.
    pub fn is_ephemeral_claim(&self) -> Known<bool> {
        let is_named_after = |owner: &Identity| {
            owner.is(Kind::POD) && self.identity().name.starts_with(&format!("{}-", owner.name))
        };
        Ok(self.owners()?.iter().any(is_named_after))
    }

    pub fn secret_value(&self, key: &str) -> Known<Option<Vec<u8>>> {
        let value = SecretValue::of(&self.object.root(), key);
        self.root().follow(&value.field().pointer).read().map(|_| value.bytes())
    }

    /// The values that must never be shown.
    pub fn secrets(&self) -> Vec<String> {
        mask::secrets(self.object.value())
    }

    /// What `template` gives for this object, as far as that is known.
    pub fn fill(&self, template: &NameTemplate) -> Vec<String> {
        let mut texts = template.names(&Found::whole(self.object.root()));
        texts.retain(|text| !text.contains(WITHHELD));
        texts
    }

    /// Where one of this object's fields stands in the rendered one.
    pub fn place_in<'a>(&self, rendered: &'a Object, pointer: &Pointer) -> Trace<'a> {
        Trace::new(self.object.value(), pointer, rendered.value())
    }

    pub fn meets(&self, conditions: &[Condition]) -> Known<bool> {
        conditions.iter().try_fold(true, |all, condition| {
            let fields = self.root().find(&condition.path)?.into_iter().map(|field| field.read());
            Ok(all
                && fields.collect::<Known<Vec<_>>>()?.iter().any(|field| condition.accepts(field)))
        })
    }

    pub(in crate::changeset) fn view<'a>(&'a self, value: &'a Value) -> LiveField<'a> {
        LiveField { field: Field::root(value), live: self, presence: Presence::Present }
    }
}

impl<'a> LiveField<'a> {
    pub fn pointer(&self) -> &Pointer {
        &self.field.pointer
    }

    pub fn get(&self, key: &str) -> Self {
        match self.field.value {
            Value::Array(_) => self.follow(&PointerBuf::from_tokens([key])),
            _ => self.child(self.field.get(key), self.field.has(key)),
        }
    }

    /// Follows keys that are separated by dots.
    pub fn at(&self, path: &str) -> Self {
        path.split('.').fold(self.clone(), |parent, key| parent.get(key))
    }

    pub fn follow(&self, pointer: &Pointer) -> Self {
        let steps = (0..pointer.count()).filter_map(|depth| pointer.get(depth..=depth));
        steps.fold(self.clone(), |parent, step| {
            parent.child(parent.field.follow(step), parent.field.has_at(step))
        })
    }

    fn child(&self, field: Field<'a>, exists: bool) -> Self {
        let presence = match self.presence {
            _ if exists => Presence::Present,
            Presence::Present if self.lacks_members() => Presence::Unknown,
            Presence::Present => Presence::Absent,
            other => other,
        };
        Self { field, presence, live: self.live }
    }

    /// The place that `pointer` is in `from`, though list items may be in another order here.
    pub fn trace(&self, from: &Value, pointer: &Pointer) -> Self {
        self.follow(&Trace::new(from, pointer, self.field.value).field.pointer)
    }

    pub fn find(&self, path: &FieldPath) -> Known<Vec<Self>> {
        path.steps.iter().try_fold(vec![self.clone()], |fields, step| match step {
            Step::Key(key) => Ok(fields.iter().map(|field| field.follow(key)).collect()),
            _ => Ok(fields.iter().map(Self::children).collect::<Known<Vec<_>>>()?.concat()),
        })
    }

    /// The values of a map, or the items of a list.
    pub fn children(&self) -> Known<Vec<Self>> {
        let children = self.field.children().map(|field| Self { field, ..*self });
        self.unless(self.lacks_members(), children.collect())
    }

    pub fn keys(&self) -> Known<Vec<&'a str>> {
        self.unless(self.lacks_members(), self.field.entries().map(|(key, _)| key).collect())
    }

    /// The field, if all of it is known.
    pub fn read(&self) -> Known<Field<'a>> {
        if self.live.is_redacted {
            self.children()?.iter().try_for_each(|child| child.read().map(drop))?;
        }
        Ok(self.field.clone())
    }

    pub fn str(&self) -> Known<Option<&'a str>> {
        Ok(self.read()?.str())
    }

    /// Whether the key or item is there, even if it holds null.
    pub fn exists(&self) -> Known<bool> {
        self.unless(false, self.presence == Presence::Present)
    }

    pub fn is_set(&self) -> Known<bool> {
        self.unless(false, self.field.is_set())
    }

    /// A snapshot never withholds null, `""`, `[]` or `{}`.
    pub fn has_content(&self) -> Known<bool> {
        self.unless(false, self.field.has_content())
    }

    /// A difference that can be seen counts before one that may be withheld.
    pub fn equals(&self, other: &Value) -> Known<bool> {
        if !self.live.is_redacted {
            return Ok(self.field.value == other);
        }
        if self.is_digest() {
            let masked = || Cause::Masked(self.pointer().to_string(), self.live.identity().clone());
            return match other.as_str().map(|text| digest::compare(self.field.value, text)) {
                Some(Likeness::Equal) => Ok(true),
                Some(Likeness::EqualButForSecrets) => Err(masked().into()),
                Some(Likeness::Different) | None => Ok(false),
            };
        }
        let other = Field::root(other);
        if !self.has_content()? || !other.has_content() {
            return Ok(self.field.value == other.value);
        }
        let (ours, theirs) = (self.children()?, Vec::from_iter(other.children()));
        if ours.is_empty() || ours.len() != theirs.len() {
            return Ok(self.field.value == other.value);
        }
        let differs = |child: &Field| Ok(!self.follow(&child.pointer).equals(child.value)?);
        Ok(!any_is_true(theirs.iter().map(differs))?)
    }

    /// For the model alone, to tell a list from a map and one item from another.
    pub(in crate::changeset) fn shape(&self) -> &'a Value {
        self.field.value
    }

    /// The items of a list, for the model alone. A list that is withheld has none.
    pub(in crate::changeset) fn items(&self) -> &'a [Value] {
        self.field.as_slice()
    }

    /// One item of a list. With no position it is an item that the list lacks.
    pub(in crate::changeset) fn item(&self, position: Option<usize>) -> Self {
        match position {
            Some(position) => self.child(self.field.item(position), true),
            None => self.child(self.field.get("-"), false),
        }
    }

    /// Whether the field is known to be there.
    pub(in crate::changeset) fn is_present(&self) -> bool {
        self.presence == Presence::Present
    }

    /// It can be compared, but not read.
    pub(in crate::changeset) fn is_digest(&self) -> bool {
        self.live.is_redacted && digest::is_digest(self.field.value)
    }

    /// Whether a snapshot has a marker in place of the value.
    pub(in crate::changeset) fn is_withheld(&self) -> bool {
        let value = self.field.value;
        self.is_digest() || (self.live.is_redacted && (*value == WITHHELD || *value == UNKNOWN))
    }

    fn lacks_members(&self) -> bool {
        self.is_withheld() || (self.live.is_redacted && self.field.has(INCOMPLETE))
    }

    fn unless<T>(&self, is_withheld: bool, answer: T) -> Known<T> {
        let cause = || Cause::Withheld(self.pointer().to_string(), self.live.identity().clone());
        if self.presence == Presence::Unknown || is_withheld {
            Err(Unknown::from(cause()))
        } else {
            Ok(answer)
        }
    }
}
