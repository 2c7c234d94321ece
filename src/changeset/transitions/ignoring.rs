//! Argo CD's `ignoreDifferences`: the fields that keep their live values.

use std::sync::LazyLock;

use json_patch::PatchOperation;
use regex_lite::Regex;

use super::change_set::ChangeSet;
use crate::catalog::SecretValue;
use crate::changeset::live::unknown::DoWithout;
use crate::changeset::{FieldChange, Update};
use crate::manifest::{Field, Identity, Kind, Object, Pointer, PointerBuf, patch};

#[derive(Clone)]
pub struct IgnoreRule {
    /// `*` is any group or kind.
    pub group: String,
    pub kind: String,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub paths: Vec<IgnoredPath>,
    /// The fields of these managers are ignored too.
    pub managers: Vec<String>,
}

#[derive(Clone)]
pub struct IgnoredPath(Vec<JqStep>);

#[derive(Clone)]
enum JqStep {
    Key(String),
    Each,
    /// Only the items in which this key has this text.
    Having(String, String),
}

impl IgnoredPath {
    #[expect(
        clippy::disallowed_methods,
        reason = "the caller reports a pointer that does not parse"
    )]
    pub fn from_pointer(text: &str) -> Option<Self> {
        let pointer = Pointer::parse(text).ok()?;
        Some(Self(pointer.tokens().map(|token| JqStep::Key(token.decoded().into())).collect()))
    }

    /// It takes keys, `[]` and `select(.key == "text")`. Any other expression gives `None`.
    pub fn from_jq(expression: &str) -> Option<Self> {
        static STEP: LazyLock<Regex> = LazyLock::new(|| {
            let key = r#"\.(\w+)|\.?\[?"([^"\\]*)"\]?|\.?\[(\d+)\]"#;
            Regex::new(&format!(
                r#"^(?:{key}|\.?(\[\])|select\(\s*\.(\w+)\s*==\s*"([^"\\]*)"\s*\))[?\s|]*"#
            ))
            .expect("it is valid")
        });
        let (mut steps, mut rest) = (Vec::new(), expression.trim());
        while !rest.is_empty() {
            let found = STEP.captures(rest)?;
            let text = |group| found.get(group).map(|part| part.as_str().to_owned());
            let having = text(5).zip(text(6)).map(|(key, value)| JqStep::Having(key, value));
            steps.push((1..=3).find_map(text).map(JqStep::Key).or(having).unwrap_or(JqStep::Each));
            rest = &rest[found[0].len()..];
        }
        Some(Self(steps))
    }

    fn fields<'a>(&self, root: Field<'a>) -> Vec<Field<'a>> {
        self.0.iter().fold(vec![root], |fields, step| match step {
            JqStep::Key(key) => fields
                .iter()
                .map(|field| field.follow(&PointerBuf::from_tokens([&**key])))
                .collect(),
            JqStep::Each => fields.iter().flat_map(Field::children).collect(),
            JqStep::Having(key, text) => {
                fields.into_iter().filter(|field| field.value[key] == **text).collect()
            }
        })
    }
}

impl IgnoreRule {
    /// The same rule for one object alone, if it covers that.
    pub fn narrowed_to(&self, identity: &Identity) -> Option<Self> {
        let Identity { group, kind, namespace, name } = identity.clone();
        self.covers(identity).then(|| Self {
            group,
            kind,
            namespace,
            name: Some(name),
            ..self.clone()
        })
    }

    fn covers(&self, identity: &Identity) -> bool {
        [(&self.group, &identity.group), (&self.kind, &identity.kind)]
            .iter()
            .all(|(wanted, own)| *wanted == "*" || wanted == own)
            && self.name.as_ref().is_none_or(|name| *name == identity.name)
            && (self.namespace.is_none() || self.namespace == identity.namespace)
    }

    fn ignores(&self, update: &Update, change: &FieldChange) -> bool {
        let sides = [
            (update.live.object.root(), change.live.pointer()),
            (update.object.root(), &*change.wanted.pointer),
        ];
        let is_at = |path: &IgnoredPath| {
            sides.iter().any(|(root, pointer)| {
                path.fields(root.clone()).iter().any(|field| pointer.starts_with(&field.pointer))
            })
        };
        self.paths.iter().any(is_at)
            || change
                .owners
                .managers()
                .any(|owner| self.managers.iter().any(|name| name == owner.name))
    }
}

impl ChangeSet {
    /// The patch that gives `object` its live values wherever `rules` ignore a difference.
    pub fn ignoring(&self, object: &Object, rules: &[IgnoreRule]) -> Vec<PatchOperation> {
        let rules = Vec::from_iter(rules.iter().filter(|rule| rule.covers(&object.identity)));
        if rules.is_empty() {
            return Vec::new();
        }
        let Some(update) =
            self.of(object).update(object).if_known("the guards fail on it").flatten()
        else {
            return Vec::new();
        };
        let mut operations = Vec::new();
        // From the last change on, so that removing a list item moves no other.
        for change in update
            .field_changes(Pointer::root())
            .iter()
            .rev()
            .filter(|change| rules.iter().any(|rule| rule.ignores(&update, change)))
        {
            let (root, wanted, live) = (object.root(), &change.wanted, change.live.shape());
            let secret_bytes = update
                .live
                .secret_value(&wanted.key())
                .if_known("ignored fields are read only from a cluster")
                .flatten()
                .filter(|_| object.is(Kind::SECRET) && wanted.pointer.count() == 2);
            match (secret_bytes, live.is_null(), wanted.is_set()) {
                (Some(bytes), ..) => operations.extend(
                    SecretValue::of(&root, &wanted.key()).set_bytes(&root, &wanted.key(), bytes),
                ),
                (None, true, true) => operations.push(patch::remove(wanted)),
                (None, true, false) => {}
                (None, false, true) => operations.push(patch::replace(wanted, live.clone())),
                (None, false, false) => operations.push(patch::set(wanted, live.clone())),
            }
        }
        operations
    }
}
