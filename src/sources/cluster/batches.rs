//! One list costs the API server far less than many single reads of the same kind.

use std::collections::HashMap;

use futures_util::future::join_all;
use itertools::Itertools;
use serde_json::Value;

use super::{ApiRead, Cluster, api_version};
use crate::manifest::{Identity, Kind};

/// With fewer reads of one kind, they all fit into one round anyway.
const WORTHWHILE: usize = 16;

/// The objects that the lists have shown, by their identity and their version.
pub type Prefetched<'a> = HashMap<(Identity, &'a str), Value>;

impl Cluster {
    /// Reads one page for each kind that `reads` has many of in one namespace. An object that is not
    /// on it is then read alone, as are all if the list is forbidden.
    pub(super) async fn prefetch<'a>(&self, reads: &[ApiRead<'a>]) -> Prefetched<'a> {
        // Other people's Secrets are none of our business.
        let single = reads.iter().filter(|read| !read.is_list() && !read.identity.is(Kind::SECRET));
        let batches = single.into_group_map_by(|read| {
            (read.identity.kind(), &read.identity.namespace, read.version)
        });
        let large = batches.into_values().filter(|batch| batch.len() >= WORTHWHILE);
        let pages = join_all(large.map(|batch| self.page_for(batch[0], batch.len()))).await;
        pages.into_iter().flatten().flatten().collect()
    }

    async fn page_for<'a>(&self, read: &ApiRead<'a>, wanted: usize) -> Option<Prefetched<'a>> {
        let served = &self.served[&api_version(&read.identity.group, read.version)];
        let resource = served.iter().find(|it| it.api.kind == read.identity.kind)?;
        if resource.is_namespaced != read.identity.namespace.is_some() {
            return None;
        }
        // In a namespace with many others, the page must not cost more than it saves.
        let path = format!("{}?limit={}", resource.path(read.namespace(resource)), 2 * wanted);
        let mut page = self.requests.get(&path).await.ok()?;
        let items = page.get_mut("items")?.as_array_mut()?.drain(..).filter(Value::is_object);
        let keyed = items
            .map(|item| resource.completed(item))
            .filter_map(|object| Some(((Identity::of(&object).ok()?, read.version), object)));
        Some(keyed.collect())
    }
}
