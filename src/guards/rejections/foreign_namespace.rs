use crate::findings::{About, Advice, Command, Finding, Id, Phase};
use crate::guards::shared::migration::adopt;
use crate::guards::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::Object;

const ID: Id = Id::Guard(&About {
    name: "foreign-namespace",
    summary: "Helm cannot create the Namespace that this release contains",
    explanation: "Helm 3 cannot install a release together with its own Namespace, and leaves a failed \
        release if it tries. Create that Namespace first, with the commands in the message.",
});
const READS: &[Read] = &[Read::Touched(&[Fields::At("metadata.annotations")])];
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS).foretelling_a_failure();

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let namespace = context.config.namespace.as_deref();
    let release = context.changes.of(object).namespace_made_twice(namespace)?;
    Ok(Vec::from_iter(release.map(|release| made_twice(object, release).into())))
}

fn made_twice(namespace: &Object, release: &str) -> Finding {
    let identity = &namespace.identity;
    let commands = [Command::on(identity, "create", [])].into_iter();
    let commands = commands.chain(adopt(identity, release, &identity.name).commands);
    let advice = Advice::to_run("create the Namespace for the release, and try again", commands);
    Finding::error(ID, "Helm 3 cannot install a release together with its own Namespace, and would leave a failed release")
        .on(namespace)
                        .advise(advice.curing(Phase::Create, identity))
}
