use super::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{About, Finding, Id, Object, keys};
use crate::wording::quoted;

const ID: Id = Id::Guard(&About {
    name: "foreign-namespace",
    summary: "Helm cannot create the Namespace that this release contains",
    explanation: "If a `create` rule adds a Namespace that exists outside the release, Helm stops at it. \
        Remove `create`, or adopt the Namespace with Helm's `--take-ownership`. Helm 3 also \
        cannot install a release together with its own Namespace. Create that Namespace first, \
        with the commands in the message.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::At("metadata.annotations")])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let namespace = context.config.namespace.as_deref();
    if let Some(release) = context.changes.of(object).namespace_made_twice(namespace)? {
        return Ok(vec![made_twice(object, release).into()]);
    }
    if !context.created.contains(&object.id) {
        return Ok(Vec::new());
    }
    let refusal = |release| {
        let message = format!("it exists outside release {release}, so Helm would not create it");
        let advice = "remove `create` and set its keys with `kubectl label`, or adopt it with Helm's --take-ownership";
        Finding::error(ID, message).on(object).advise(advice).into()
    };
    let release = context.changes.of(object).outside_release(namespace)?;
    Ok(release.map(refusal).into_iter().collect())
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
