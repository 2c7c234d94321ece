//! Uses the other cores where there is enough work to pay for waking them.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const WORTHWHILE_BYTES: usize = 128 << 10;
const MOST_THREADS: usize = 4;
/// As for the main thread: enough for the deepest document that the reader takes.
const STACK_BYTES: usize = 8 << 20;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().ok()?.get().min(MOST_THREADS);
    (threads > 1).then(|| {
        ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok()
    })?
});

/// `work` on each item, in order. `cost` is in bytes of text to read. The items go a batch at a
/// time, so that their results need not all be held at once.
pub fn map<T: Sync, R: Send>(
    mut items: &[T],
    cost: impl Fn(&T) -> usize,
    work: impl Fn(&T) -> R + Send + Sync,
) -> impl Iterator<Item = R> {
    let next_batch = move || -> Option<Vec<R>> {
        let mut bytes = 0;
        let full = items.iter().position(|item| {
            bytes += cost(item);
            bytes >= WORTHWHILE_BYTES
        });
        let batch = items.split_off(..=full.or(items.len().checked_sub(1))?)?;
        Some(match full.filter(|_| batch.len() > 1).and_then(|_| POOL.as_ref()) {
            Some(pool) => pool.install(|| batch.par_iter().map(&work).collect()),
            None => batch.iter().map(&work).collect(),
        })
    };
    std::iter::from_fn(next_batch).flatten()
}
