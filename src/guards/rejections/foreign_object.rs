use crate::findings::{About, Advice, Command, Finding, Id, Severity};
use crate::guards::shared::migration::adopt;
use crate::guards::{Fields, Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{Object, keys};

const ID: Id = Id::Guard(&About {
    name: "foreign-object",
    summary: "Helm would stop at an object that exists outside the release",
    explanation: "Helm says that the object \"exists and cannot be imported\". Rename one of the two \
        objects, or adopt the existing one with Helm's `--take-ownership`. Helm then overwrites \
        the object, and may delete it later.",
});
const READS: &[Read] =
    &[Read::Touched(&[Fields::At("metadata.labels"), Fields::At("metadata.annotations")])];
pub const GUARD: Guard =
    Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS).foretelling_a_failure();

fn judge(context: &GuardContext, object: &Object) -> Judgement {
    let transition = context.changes.of(object);
    if transition.stops_a_rollback()? {
        let finding = Finding::error(
            ID,
            "it exists, but is not in the last revision, so Helm 3 would stop half-way through the rollback",
        );
        return Ok(vec![
            finding
                .on(object)
                .advise("upgrade to the old chart and values in place of a rollback")
                .into(),
        ]);
    }
    let release = transition.outside_release(context.config.namespace.as_deref())?;
    let (Some(release), Some(live)) = (release, transition.live()?) else { return Ok(Vec::new()) };
    // `foreign-secret` speaks for what the filter has added.
    let mark = object.annotation(keys::ENV_OF);
    if mark.is_some() && live.annotation(keys::ENV_OF)? != mark {
        return Ok(Vec::new());
    }
    let place = match live.annotation(keys::HELM_RELEASE_NAME)? {
        Some(other) if other != release => format!("in release {other}"),
        _ => format!("outside release {release}"),
    };
    let identity = &object.identity;
    let has_an_owner = live.annotation(keys::HELM_RELEASE_NAME)?.is_some() || live.app().is_some();
    let namespace = if has_an_owner { None } else { context.config.namespace.as_deref() };
    let adoption = namespace.map(|namespace| adopt(identity, release, namespace));
    // A file that knows nothing of the release may have been made for another applier.
    let state = &context.changes.state;
    let severity =
        if state.is_cluster || state.has_release() { Severity::Error } else { Severity::Warning };
    let finding =
        Finding::new(ID, severity, format!("it exists {place}, so Helm would stop at it"))
            .advise(Advice::to_run("see what it is", [Command::on(identity, "describe", [])]))
            .advise(match context.changes.applier().adds_marks {
                true => "let the HelmRelease take ownership, or rename one of the two",
                false => "adopt it with --take-ownership, or rename one of the two",
            })
            .advise_all(adoption.map(|it| it.after("or ")));
    Ok(vec![finding.on(object).into()])
}
