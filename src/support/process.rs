//! Runs another program to its end, within limits, and leaves nothing behind after a signal.

use std::collections::BTreeSet;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

/// As long as Argo CD waits for a renderer.
const MAX_TIME: Duration = Duration::from_secs(90);
const MAX_MIB: u64 = 128;
const POLL: Duration = Duration::from_millis(1);

/// The ids of the programs that are running.
static RUNNING: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());
/// The folder that a signal removes. Once it is set, signals are ours to pass on.
static SCRATCH: OnceLock<PathBuf> = OnceLock::new();

pub struct Printed {
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Printed {
    pub fn text(self) -> Result<String> {
        String::from_utf8(self.stdout).context("a program printed text that is not UTF-8")
    }
}

/// `stderr` can quote any value that the program was given, so it must be masked.
#[derive(Debug, thiserror::Error)]
#[error("{program} failed ({status}):\n{stderr}")]
pub struct Failed {
    pub program: String,
    pub status: ExitStatus,
    pub stderr: String,
}

/// Fails unless the program succeeds: a part of a render would prune the rest.
pub fn run(command: &mut Command, stdin: &str) -> Result<Printed> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default();
    let program = name.display().to_string();
    let mut child = Running::start(command, stdin)
        .with_context(|| format!("cannot run {program}; put it on PATH"))?;
    let (status, printed) = child.finish().with_context(|| format!("{program} was stopped"))?;
    ensure!(status.success(), Failed { program, status, stderr: printed.stderr.trim().into() });
    Ok(printed)
}

/// Only its owner can enter it.
pub fn scratch_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("unclobber-").tempdir().context("cannot make a temporary folder")
}

/// From now on, a signal ends each running program, removes `scratch`, and ends this process.
pub fn clean_up_on_signal(scratch: &Path) -> io::Result<()> {
    if SCRATCH.set(scratch.into()).is_ok() {
        #[cfg(unix)]
        watch_signals(scratch.into())?;
    }
    Ok(())
}

#[cfg(unix)]
fn watch_signals(scratch: PathBuf) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        // The lock is never given back, so no other program starts.
        let running = running();
        running.iter().copied().for_each(kill_group);
        // Once it has another name, no other thread can add a file to it.
        let doomed = scratch.with_extension("stopped");
        _ = std::fs::rename(&scratch, &doomed).and_then(|()| std::fs::remove_dir_all(&doomed));
        std::process::exit(128 + signal);
    });
    Ok(())
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};

    if let Some(leader) = leader.try_into().ok().and_then(Pid::from_raw) {
        _ = kill_process_group(leader, Signal::KILL);
    }
}

fn running() -> MutexGuard<'static, BTreeSet<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The program ends when this is dropped.
struct Running(Child);

#[derive(Clone, Copy)]
enum Pipe {
    Stdout,
    Stderr,
}

impl Running {
    fn start(command: &mut Command, stdin: &str) -> io::Result<Self> {
        // It may hold secrets, so it gets a file with no name.
        let mut file = tempfile::tempfile()?;
        file.write_all(stdin.as_bytes())?;
        file.rewind()?;
        command.stdin(file).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        if SCRATCH.get().is_some() {
            std::os::unix::process::CommandExt::process_group(command, 0);
        }
        let mut running = running();
        let child = command.spawn()?;
        running.insert(child.id());
        Ok(Self(child))
    }

    fn finish(&mut self) -> Result<(ExitStatus, Printed)> {
        let (start, (sender, receiver)) = (Instant::now(), mpsc::channel());
        read_in_a_thread(Pipe::Stdout, self.0.stdout.take(), sender.clone());
        read_in_a_thread(Pipe::Stderr, self.0.stderr.take(), sender);
        let mut printed = Printed { stdout: Vec::new(), stderr: String::new() };
        while let Ok((pipe, bytes)) =
            receiver.recv_timeout(MAX_TIME.saturating_sub(start.elapsed()))
        {
            let bytes = bytes?;
            ensure!(bytes.len() as u64 <= MAX_MIB << 20, "it printed more than {MAX_MIB} MiB");
            match pipe {
                Pipe::Stdout => printed.stdout = bytes,
                Pipe::Stderr => printed.stderr = String::from_utf8_lossy(&bytes).into(),
            }
        }
        while start.elapsed() < MAX_TIME {
            // Under the lock, so that no signal goes to an id that is free again.
            let mut running = running();
            if let Some(status) = self.0.try_wait()? {
                running.remove(&self.0.id());
                return Ok((status, printed));
            }
            drop(running);
            thread::sleep(POLL);
        }
        bail!("it ran for more than {} seconds", MAX_TIME.as_secs())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if running().remove(&self.0.id()) {
            #[cfg(unix)]
            kill_group(self.0.id());
            _ = self.0.kill();
            _ = self.0.wait();
        }
    }
}

fn read_in_a_thread(
    pipe: Pipe,
    source: Option<impl Read + Send + 'static>,
    sender: Sender<(Pipe, io::Result<Vec<u8>>)>,
) {
    let Some(source) = source else { return };
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = source.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes);
        sender.send((pipe, read.map(|_| bytes)))
    });
}
