//! What a rule may know of the cluster. The change set comes later, since rules change the objects.

use crate::changeset::{Applier, DoWithout, Known, Live, LiveState, Query, Transition};
use crate::manifest::Object;

#[derive(Clone, Copy)]
pub struct LiveView<'a> {
    pub state: &'a LiveState,
    pub applier: &'a Applier,
    /// The release's.
    pub namespace: Option<&'a str>,
    /// The state comes from a cluster, and so will that of the run that deploys.
    pub has_a_cluster: bool,
}

impl<'a> LiveView<'a> {
    /// What the apply would do to `object`, as it is now.
    pub fn transition(self, object: &Object) -> Transition {
        Transition::to(object, 0, self.applier, self.state)
    }

    /// Whether Helm is known to stop at `object`, since it exists outside the release.
    pub fn is_outside_the_release(self, object: &Object) -> bool {
        let transition = self.transition(object);
        let release = transition.outside_release(self.namespace);
        release.if_known("the guards then fail on the object").flatten().is_some()
    }

    pub fn object(self, query: Query) -> Known<Option<&'a Live>> {
        Ok(self.state.answer(query)?.first().map(|live| &**live))
    }
}
