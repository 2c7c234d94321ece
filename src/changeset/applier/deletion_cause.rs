//! Why an applier deletes an object.

#[derive(Debug, Clone, Copy, PartialEq, strum::Display)]
pub enum DeletionCause {
    #[strum(to_string = "it is no longer rendered, so Helm would delete it")]
    LeftRender,
    #[strum(to_string = "it is no longer rendered, so Argo CD would prune it")]
    Pruned,
    #[strum(to_string = "it is no longer rendered, so Flux would prune it")]
    PrunedByFlux,
    #[strum(to_string = "it is no longer rendered, so kubectl would prune it")]
    PrunedByKubectl,
    #[strum(to_string = "its Application would be deleted, and the finalizer deletes it too")]
    WithItsApplication,
    #[strum(to_string = "it has become a hook, so Helm would delete it")]
    BecameHook,
    #[strum(to_string = "the uninstall would delete it")]
    Uninstall,
    #[strum(to_string = "it is a hook, so it would be deleted and created again")]
    BeforeHook,
    #[strum(to_string = "it is a hook that is deleted once it has succeeded")]
    AfterHook,
    #[strum(
        to_string = "the applier is told to force the change, so it would be deleted and created again"
    )]
    Force,
}

impl DeletionCause {
    pub fn creates_again(self) -> bool {
        matches!(self, Self::BeforeHook | Self::Force)
    }
}
