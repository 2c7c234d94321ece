//! The metadata of every object in some namespaces, of whatever kind.

use std::collections::BTreeSet;
use std::convert::identity;

use futures_util::{StreamExt, stream};
use itertools::Itertools;

use super::requests::{Portion, RequestFailure};
use super::{AT_ONCE, Cluster, ServedResource};
use crate::manifest::Kind;
use crate::sources::Listing;
use crate::sources::answer::Unreadable;
use crate::sources::listing::UnlistedKind;

/// There are many of these, and no app renders them.
const RECORDS: [&str; 4] = ["Event", "ComponentStatus", "Node", "Lease"];

impl Cluster {
    /// Also of those that have no namespace.
    pub(in crate::sources) fn list_everything(
        &self,
        namespaces: &BTreeSet<&str>,
    ) -> Result<Listing, Unreadable> {
        self.runtime.block_on(async {
            let groups = self.requests.get("/apis").await;
            let groups = groups.map_err(|failure| self.requests.explain(failure, "/apis"))?;
            let versions = groups["groups"].as_array().into_iter().flatten();
            // A kind need not be in its group's preferred version, which comes first.
            let versions = versions.flat_map(|group| group["versions"].as_array()).flatten();
            let versions = versions.filter_map(|version| version["groupVersion"].as_str());
            let discover = |name| async move {
                let (group, version) = Kind::group_and_version(name);
                self.discover(group, version).await.map(|(_, served)| served).map_err(|_| {
                    UnlistedKind { group: group.into(), kind: None, resource: name.into() }
                })
            };
            let found: Vec<_> = stream::iter(versions.chain(["v1"]))
                .map(discover)
                .buffered(AT_ONCE)
                .collect()
                .await;
            let (served, mut gaps): (Vec<_>, Vec<_>) = found.into_iter().partition_result();
            let resources = (served.iter().flatten())
                .filter(|it| it.can_be_pruned && !RECORDS.contains(&&*it.api.kind))
                .unique_by(|it| (&it.api.group, &it.api.kind));
            let places = |it: &ServedResource| match it.is_namespaced {
                true => namespaces.iter().copied().map(Some).collect(),
                false => vec![None],
            };
            let lists =
                resources.flat_map(|it| places(it).into_iter().map(move |place| (it, place)));
            let list = |(it, place)| async move {
                (it, self.list(it, place, None, Portion::Metadata, identity).await)
            };
            let mut objects = Vec::new();
            for (resource, listed) in
                stream::iter(lists).map(list).buffered(AT_ONCE).collect::<Vec<_>>().await
            {
                let name = Kind::new(&resource.api.group, &resource.api.plural).to_string();
                match listed {
                    Ok(listed) => objects.extend(listed),
                    Err(RequestFailure::NotFound { .. }) => {}
                    Err(RequestFailure::Forbidden | RequestFailure::Status(_)) => {
                        let (group, kind) =
                            (resource.api.group.clone(), Some(resource.api.kind.clone()));
                        gaps.push(UnlistedKind { group, kind, resource: name });
                    }
                    Err(failure) => return Err(self.requests.explain(failure, &name)),
                }
            }
            gaps.dedup();
            Ok(Listing { objects, gaps })
        })
    }
}
