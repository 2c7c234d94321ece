//! What the API server says to a dry run.

use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use crate::catalog::schema;
use crate::changeset::Live;
use crate::changeset::live::neighbours::Neighbours;
use crate::manifest::{Identity, Kind, Object};

pub enum Reply {
    /// Nothing was sent, or the server has accepted it and has no object to show.
    Unchanged,
    /// With the object as it would be stored.
    Accepted(Rc<Live>),
    Rejected(Rejection),
    /// The server has no such kind under that version.
    NotServed,
}

/// In the server's own words, which may quote any value of the object.
pub struct Rejection {
    pub reason: String,
    pub message: String,
    /// Each with its field, such as `spec.ports[0].nodePort`.
    pub causes: Vec<(String, String)>,
}

impl Reply {
    #[expect(clippy::disallowed_methods, reason = "the caller reports a reply that is no object")]
    pub fn accepted(stored: Value) -> Option<Self> {
        let mut objects = crate::catalog::no_objects(None);
        objects.push(stored).ok()?;
        Some(Self::Accepted(Live::new(objects.into_iter().next()?, false).into()))
    }
}

impl Rejection {
    pub fn missing_namespace(&self) -> Option<Identity> {
        let name = self.message.strip_prefix("namespaces \"")?.strip_suffix("\" not found")?;
        Some(Identity::new(Kind::NAMESPACE, None, name))
    }

    /// Whether it is about the object itself, and would be the same in any namespace.
    pub fn is_invalid(&self) -> bool {
        matches!(&*self.reason, "Invalid" | "BadRequest") && !self.message.contains("denied")
    }
}

impl Neighbours {
    /// The object of theirs that a dry run of `object` has lacked, if that explains `reply`.
    pub fn settling(&self, object: &Object, reply: &Reply) -> Option<&Identity> {
        let is_about_the_schema = match reply {
            Reply::Unchanged | Reply::Accepted(_) => return None,
            Reply::NotServed => true,
            Reply::Rejected(rejection) => match rejection.missing_namespace() {
                Some(namespace) => return self.applied.get(&namespace).map(|it| &it.identity),
                None => !rejection.message.contains("denied") && rejection.reason != "Forbidden",
            },
        };
        let accepts_it = |crd: &&Arc<Object>| {
            crd.is(Kind::CRD)
                && schema::defines(crd, object.identity.kind())
                && schema::violations(crd, object).is_some_and(|all| all.is_empty())
        };
        if !is_about_the_schema {
            return None;
        }
        self.applied.values().find(accepts_it).map(|crd| &crd.identity)
    }
}
