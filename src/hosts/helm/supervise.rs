//! Runs Helm as if the user had: its streams, its signals and its exit status.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::support::status::Status;

const POLL: Duration = Duration::from_millis(5);

/// A signal goes to the Helm that is running. If none is, it ends this process.
pub struct Supervisor {
    state: Arc<Mutex<ChildState>>,
    /// It is created when a signal arrives, so that the filter can see that.
    pub stop_file: PathBuf,
    #[cfg(unix)]
    signals: signal_hook::iterator::Handle,
}

#[derive(Default)]
struct ChildState {
    /// The process id of the Helm that is running.
    helm: Option<u32>,
    stopped: Option<Status>,
}

impl Supervisor {
    /// `scratch` is removed if a signal ends the process. On Windows, the console sends Ctrl-C to
    /// every process on it.
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let (state, stop_file) = (Arc::default(), scratch.join("stop"));
        #[cfg(unix)]
        let signals = watch(Arc::clone(&state), scratch.into(), stop_file.clone())?;
        Ok(Self {
            state,
            stop_file,
            #[cfg(unix)]
            signals,
        })
    }

    /// The status to end with, if a signal has arrived.
    pub fn stopped(&self) -> Option<Status> {
        lock(&self.state).stopped
    }

    /// Runs a Helm that changes nothing.
    pub fn try_out(&self, command: &mut Command) -> io::Result<Status> {
        self.wait_for(command, None, || Ok(()))
    }

    /// Copies what is appended to `relay` to stderr as it comes, since `--wait` can take minutes.
    pub fn run(&self, command: &mut Command, relay: Option<&Path>) -> io::Result<Status> {
        // Only once Helm has started, so that under `nohup` it still inherits the ignoring of it.
        let catch_hangup = || {
            #[cfg(unix)]
            self.signals.add_signal(signal_hook::consts::SIGHUP)?;
            Ok(())
        };
        self.wait_for(command, relay.map(File::open).transpose()?, catch_hangup)
    }

    fn wait_for(
        &self,
        command: &mut Command,
        mut relay: Option<File>,
        once_started: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<Status> {
        let mut state = lock(&self.state);
        if let Some(stopped) = state.stopped {
            return Ok(stopped);
        }
        let mut child = command.spawn()?;
        state.helm = Some(child.id());
        drop(state);
        once_started()?;
        loop {
            // Under the lock, so that no signal goes to a process id that is free again.
            let mut state = lock(&self.state);
            let status = child.try_wait()?;
            state.helm.take_if(|_| status.is_some());
            drop(state);
            if let Some(relay) = &mut relay {
                // Helm goes on, whether or not anyone is listening.
                let _ = io::copy(relay, &mut io::stderr());
            }
            if let Some(status) = status {
                return Ok(status_of_helm(status));
            }
            std::thread::sleep(POLL);
        }
    }
}

fn lock(state: &Mutex<ChildState>) -> MutexGuard<'_, ChildState> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

fn status_of_helm(status: ExitStatus) -> Status {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return stopped_by(signal);
    }
    Status::of_program(status.code().and_then(|code| code.try_into().ok()).unwrap_or(1))
}

#[cfg(unix)]
fn stopped_by(signal: i32) -> Status {
    Status::Other((128 + signal).try_into().unwrap_or(u8::MAX))
}

/// Helm marks a release as failed when it is told to stop. If only we stopped, it would go on
/// unwatched.
#[cfg(unix)]
fn watch(
    state: Arc<Mutex<ChildState>>,
    scratch: PathBuf,
    stop_file: PathBuf,
) -> io::Result<signal_hook::iterator::Handle> {
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    let handle = signals.handle();
    std::thread::spawn(move || {
        for signal in &mut signals {
            let mut state = lock(&state);
            // Under `nohup`, Helm ignores a hangup and goes on.
            if signal != SIGHUP {
                state.stopped = Some(stopped_by(signal));
                _ = File::create(&stop_file);
            }
            let helm = state.helm.and_then(|id| Pid::from_raw(id.try_into().ok()?));
            match helm.zip(Signal::from_named_raw(signal)) {
                Some((helm, signal)) => _ = kill_process(helm, signal),
                None if signal == SIGHUP => {}
                None => {
                    _ = std::fs::remove_dir_all(&scratch);
                    std::process::exit(stopped_by(signal).code().into());
                }
            }
        }
    });
    Ok(handle)
}
