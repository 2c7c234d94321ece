//! Copies the keys at risk from one live object into one pair of maps.

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::marker::{Marker, MarkerScope};
use crate::catalog::{KeyKind, Maps};
use crate::changeset::{Known, Live, Update};
use crate::config::{Keys, Rule};
use crate::findings::{About, Finding, Id};
use crate::guards::{GuardContext, Hazard, Judgement};
use crate::manifest::{Field, Glob, Identity, Kind, Object, keys, patch};

pub struct Copying<'a> {
    pub object: &'a Object,
    /// `object` over its live version, if it has one.
    pub update: Option<&'a Update<'a>>,
    /// The live object that would lose the keys.
    pub holder: &'a Live,
    pub maps: &'a Maps<'a>,
    /// The annotations in `object` that hold the marker.
    pub marker_home: &'a Field<'a>,
    pub scope: MarkerScope,
    /// The keys that a rule's `remove` names.
    pub removed: &'a [&'a str],
}

/// What a caller knows about one live key that the render lacks.
#[derive(PartialEq)]
pub enum CopyRisk {
    None,
    /// It would be lost. With no marker, it is taken for an earlier render's.
    IfCopiedBefore,
    Lost,
}

impl Copying<'_> {
    /// Adds what is not copied to `marker`, if the next run will need to know.
    pub fn judge(
        &self,
        marker: &mut Marker,
        risk: impl Fn(KeyKind, &str, &Field) -> Known<CopyRisk>,
    ) -> Judgement {
        let (update, scope) = (self.update, self.scope);
        let given = self.marker_home.get(keys::RENDERED_KEYS);
        let earlier = update.map_or(Ok(None), |update| update.live_at(&given.pointer).str())?;
        let [earlier, given] = [earlier, given.str()].map(Marker::parse);
        let (mut copied, mut let_go) = (Vec::new(), Vec::new());
        for (kind, map) in self.maps.iter() {
            let live = self.holder.root().at(kind.path());
            for key in
                live.keys()?.into_iter().filter(|key| !keys::is_bookkeeping(key) && !map.has(key))
            {
                let field = map.get(key);
                let stays = |update: &Update| {
                    Known::Ok(
                        update.live_at(&field.pointer).is_set()?
                            && update.leaves(&field.pointer)?,
                    )
                };
                let is_at_risk = match risk(kind, key, &field)? {
                    CopyRisk::None => false,
                    CopyRisk::IfCopiedBefore => earlier.has(scope),
                    CopyRisk::Lost => true,
                } && !update.map_or(Ok(false), stays)?;
                if is_at_risk && self.removed.contains(&key) {
                    let_go.push((kind, key));
                } else if is_at_risk
                    && !earlier.names(scope, kind, key)
                    && !given.names(scope, kind, key)
                {
                    let value = live.get(key).read()?.value.clone();
                    copied.push((kind, key, patch::set(&field, value)));
                }
            }
        }
        if !copied.is_empty() || !let_go.is_empty() || earlier.has(scope) {
            for kind in KeyKind::BOTH {
                let rendered =
                    self.maps.get(kind).into_iter().flat_map(Field::entries).map(|(key, _)| key);
                let removed =
                    let_go.iter().filter(|(its_kind, _)| *its_kind == kind).map(|(_, key)| *key);
                let rendered = rendered.filter(|key| !keys::is_bookkeeping(key));
                marker.record(scope, kind, rendered.chain(removed));
            }
        }
        let Some(map) = copied.first().and_then(|(kind, ..)| self.maps.get(*kind)) else {
            return Ok(Vec::new());
        };
        let listed = copied.iter().map(|(kind, key, _)| format!("the {kind} `{key}`")).join(", ");
        let message = if self.holder.identity().kind() == self.object.identity.kind() {
            format!("it would lose {listed}")
        } else {
            format!("its operator would wipe {listed} from {}", self.holder.identity())
        };
        let mut harm = Finding::error(ID, message).at(self.object, map);
        if !earlier.has(scope) {
            harm = harm.advise(
                "unclobber cannot tell who set these keys; to remove one, list it under `remove` in a rule",
            );
        }
        let fix = copied.into_iter().map(|(.., operation)| operation);
        Ok(vec![Hazard::fixable(harm, "copies them into the manifest", fix)])
    }
}

pub(super) const ID: Id = Id::Guard(&About {
    name: "lost-metadata",
    summary: "Labels or annotations that others set would be wiped",
    explanation: "This can happen to the keys that you have set on a Namespace, and to the keys of any \
        object under `kubectl replace`. Some operators also wipe keys from their Namespace or \
        Services. The filter copies the keys that are at risk into its output. To remove one, \
        list it under `remove` in a rule.",
});

pub(super) fn risk_from_operator(
    update: Option<&Update>,
    own: &[Glob],
    key: &str,
    field: &Field,
) -> Known<CopyRisk> {
    Ok(match update {
        _ if own.iter().any(|glob| glob.matches(key)) => CopyRisk::None,
        Some(update) if update.live_at(&field.pointer).is_set()? => CopyRisk::IfCopiedBefore,
        _ => CopyRisk::Lost,
    })
}

/// The keys that rules remove from `target`, which is `object` or something its operator makes.
pub(super) fn removed_by_rules<'a>(
    context: &GuardContext<'a>,
    target: &Identity,
    object: &Object,
) -> Result<Vec<&'a str>> {
    let config = context.config;
    let namespaces = config
        .namespaces
        .iter()
        .filter(|rule| target.is(Kind::NAMESPACE) && rule.is_for(&target.name));
    let services =
        config.services.iter().filter(|rule| target.is(Kind::SERVICE) && rule.is_for(&target.name));
    let rules = namespaces
        .map(|rule| (rule.scope(), rule.keys()))
        .chain(services.map(|rule| (rule.scope(), rule.keys())));
    let faces = [(target, &Value::Null), (&object.identity, &object.value()["metadata"]["labels"])];
    let mut removed = Vec::new();
    for (scope, Keys { remove, .. }) in rules {
        if !remove.is_empty() && scope.covers_any(&faces)? {
            removed.extend(remove.iter().map(|key| &**key));
        }
    }
    Ok(removed)
}
