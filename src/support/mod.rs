//! Small helpers that know nothing of Kubernetes.

pub mod environment;
pub mod memo;
pub mod parallel;
pub mod process;
pub mod status;
pub mod suggest;
pub mod wording;
