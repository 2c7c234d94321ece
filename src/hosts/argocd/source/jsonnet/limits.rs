//! Jsonnet is a full language, so a file can run for ever or fill the memory.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, bail, ensure};

/// Argo CD stops a plugin after 90 seconds, and then shows no cause.
const MAX_TIME: Duration = Duration::from_secs(30);
const MAX_MIB: u64 = 1024;
const POLL: Duration = Duration::from_millis(10);

/// The evaluator cannot be stopped. So it runs in a thread, which ends with the failing process.
pub fn within_limits<T: Send + 'static>(
    evaluate: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    let (start, memory_at_start) = (Instant::now(), resident_mib().unwrap_or(0));
    thread::spawn(move || sender.send(evaluate()));
    let advice = "look for endless recursion or a very large range";
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Disconnected) => bail!("the Jsonnet evaluator has crashed"),
            Err(RecvTimeoutError::Timeout) => {}
        }
        let seconds = MAX_TIME.as_secs();
        ensure!(start.elapsed() < MAX_TIME, "it ran for more than {seconds} seconds; {advice}");
        ensure!(
            resident_mib().is_none_or(|now| now < memory_at_start + MAX_MIB),
            "it needs more than {MAX_MIB} MiB of memory; {advice}"
        );
    }
}

/// `None` on other systems than Linux, where Argo CD does not run.
fn resident_mib() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let amount = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    let kib: u64 = amount.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kib / 1024)
}
