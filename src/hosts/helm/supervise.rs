//! Runs Helm as if the user had: its streams, its signals and its exit status.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(5);

/// Copies what is appended to `relay` to stderr as it comes, since `--wait` can take minutes.
pub fn run(command: &mut Command, relay: Option<&Path>) -> io::Result<u8> {
    let mut relay = relay.map(File::open).transpose()?;
    let mut signals = Signals::catch()?;
    let mut child = command.spawn()?;
    signals.catch_hangup()?;
    loop {
        let status = child.try_wait()?;
        if let Some(relay) = &mut relay {
            // Helm goes on, whether or not anyone is listening.
            let _ = io::copy(relay, &mut io::stderr());
        }
        if let Some(status) = status {
            return Ok(exit_code(status));
        }
        signals.forward_to(&child);
        std::thread::sleep(POLL);
    }
}

fn exit_code(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal: Option<i32> = None;
    let code = status.code().or(signal.map(|signal| 128 + signal));
    code.and_then(|code| code.try_into().ok()).unwrap_or(1)
}

/// Helm marks a release as failed when it is told to stop. If only we stopped, it would go on
/// unwatched.
#[cfg(unix)]
struct Signals(signal_hook::iterator::Signals);

#[cfg(unix)]
impl Signals {
    fn catch() -> io::Result<Self> {
        use signal_hook::consts::{SIGINT, SIGTERM};
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM]).map(Self)
    }

    /// Only once Helm has started, so that under `nohup` it still inherits the ignoring of it.
    fn catch_hangup(&self) -> io::Result<()> {
        self.0.add_signal(signal_hook::consts::SIGHUP)
    }

    fn forward_to(&mut self, child: &Child) {
        use rustix::process::{Pid, Signal, kill_process};
        for signal in self.0.pending().filter_map(Signal::from_named_raw) {
            // It fails only if Helm has just ended, which the next poll sees.
            let _ = kill_process(Pid::from_child(child), signal);
        }
    }
}

/// The console sends Ctrl-C to every process on it.
#[cfg(not(unix))]
struct Signals;

#[cfg(not(unix))]
impl Signals {
    fn catch() -> io::Result<Self> {
        Ok(Self)
    }

    fn catch_hangup(&self) -> io::Result<()> {
        Ok(())
    }

    fn forward_to(&mut self, _: &Child) {}
}
