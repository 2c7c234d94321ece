//! Kubernetes destroys a released volume as soon as its reclaim policy allows that.

use super::about::ID;
use crate::findings::Finding;
use crate::guards::{Guard, GuardContext, Judge, Judgement, Read, Stage};
use crate::manifest::{Kind, Object};

const POLICY: &str = "spec.persistentVolumeReclaimPolicy";
const READS: &[Read] = &[Read::Touched(&[super::LIFETIME])];
pub const GUARD: Guard = Guard::new(ID, Stage::Output, Judge::EachObject(judge), READS);

fn judge(context: &GuardContext, volume: &Object) -> Judgement {
    let update = if volume.is(Kind::VOLUME) { context.update(volume)? } else { None };
    let Some(update) = update else { return Ok(Vec::new()) };
    let policy = volume.root().at(POLICY);
    let destroys = matches!(policy.str(), Some("Delete" | "Recycle"))
        && update.changes(&policy.pointer)?
        && update.live.root().at("status.phase").str()? == Some("Released");
    let refusal = Finding::error(ID, "its PVC is gone, so with this reclaim policy Kubernetes would destroy its data at once")
        .at(volume, &policy)
        .advise("keep the policy `Retain`, or first bind the volume to a new PVC; `unclobber audit` prints how");
    Ok(Vec::from_iter(destroys.then(|| refusal.into())))
}
