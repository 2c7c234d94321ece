//! `--app`: renders Argo CD's and Flux's own resources as their controllers would, and judges what
//! the controllers would then do.
//!
//! Each app first gets a plan, which holds all that decides its render. The plans of two commits
//! show which apps a change affects. Those are rendered, and then judged together.

mod base_world;
mod change;
mod commit;
mod consent;
pub mod judge;
mod plan;
mod roots;
mod stakes;
mod summary;
mod together;

use std::sync::Arc;

use anyhow::Result;

use super::gitops::context::Gate;
use crate::flags::{FilterArgs, ReviewArgs};
use change::PullRequest;
use consent::Consent;
use judge::AppJudge;
pub use summary::Summary;

/// Renderers and requests wait for much of their time, so this is more than most machines have cores.
const APPS_AT_ONCE: usize = 8;

pub fn judge(review: ReviewArgs, args: FilterArgs) -> Result<Summary> {
    let gate = Arc::new(Gate::open(review, args)?);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(APPS_AT_ONCE).stack_size(8 << 20).build()?;
    pool.install(|| {
        let (consent, change) = (Consent::read(&gate)?, PullRequest::render(&gate)?);
        let judgement = together::judge(&AppJudge::new(&gate, &change)?, &consent.allows);
        summary::of(&gate, &change, &consent, judgement)
    })
}
