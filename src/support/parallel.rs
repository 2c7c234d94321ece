//! Uses the other cores where there is enough work to pay for waking them.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const WORTHWHILE_BYTES: usize = 128 << 10;
const MAX_THREADS: usize = 4;
/// As for the main thread: enough for the deepest document that the reader takes.
const STACK_BYTES: usize = 8 << 20;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().ok()?.get().min(MAX_THREADS);
    (threads > 1).then(|| {
        ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok()
    })?
});

/// `work` on each item, in order. `cost` is in bytes of text to read.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    cost: impl Fn(&T) -> usize,
    work: impl Fn(&T) -> R + Send + Sync,
) -> Vec<R> {
    let is_worthwhile = items.iter().map(cost).sum::<usize>() >= WORTHWHILE_BYTES;
    match is_worthwhile.then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.install(|| items.par_iter().map(work).collect()),
        None => items.iter().map(work).collect(),
    }
}
