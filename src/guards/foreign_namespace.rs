use super::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{About, Finding, Id, Object, keys};
use crate::wording::quoted;

const ID: Id = Id::Guard(&About {
    name: "foreign-namespace",
    summary: "Helm cannot create the Namespace that this release contains",
    explanation: "Helm 3 cannot install a release together with its own Namespace, and leaves a failed \
        release if it tries. Create that Namespace first, with the commands in the message.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::At("metadata.annotations")])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let namespace = context.config.namespace.as_deref();
    let release = context.changes.of(object).namespace_made_twice(namespace)?;
    Ok(Vec::from_iter(release.map(|release| made_twice(object, release).into())))
}

fn made_twice(namespace: &Object, release: &str) -> Finding {
    let (name, release) = (quoted(&namespace.identity.name), quoted(release));
    let commands = [
        format!("kubectl create namespace {name}"),
        format!("kubectl label namespace {name} {}=Helm", keys::MANAGED_BY),
        format!(
            "kubectl annotate namespace {name} {}={release} {}={name}",
            keys::HELM_RELEASE_NAME,
            keys::HELM_RELEASE_NAMESPACE
        ),
    ];
    Finding::error(ID, "Helm 3 cannot install a release together with its own Namespace, and would leave a failed release")
        .on(namespace)
        .advise(format!("create the Namespace for the release, and try again: `{}`", commands.join(" && ")))
}
