//! Runs the second render beside Helm's own, so that the filter need not wait for all of it.
//!
//! That is sound for an upgrade, since Helm changes nothing until its post-renderer has ended.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use serde::{Deserialize, Serialize};

use super::private_file::PrivateFile;

/// The filter's end.
#[derive(Clone, Serialize, Deserialize)]
pub struct EarlyRender {
    /// The wrapper has this file locked until the result is complete.
    lock: PathBuf,
    result: PathBuf,
}

/// The wrapper's end. Dropping it waits for the render, so that no Helm outlives the wrapper.
pub struct EarlyRun {
    worker: Option<JoinHandle<()>>,
    _result: PrivateFile,
}

impl EarlyRender {
    pub fn start(
        scratch: &Path,
        render: impl FnOnce() -> Option<Texts> + Send + 'static,
    ) -> io::Result<(Self, EarlyRun)> {
        let result = PrivateFile::new()?;
        let early = Self { lock: scratch.join("rendering"), result: result.path.clone() };
        let (lock, output) = (File::create(&early.lock)?, result.file.try_clone()?);
        lock.lock()?;
        let worker = thread::spawn(move || {
            // Without a whole result the filter renders again, and reports the failure itself.
            _ = serde_json::to_writer(io::BufWriter::new(output), &render());
            drop(lock);
        });
        Ok((early, EarlyRun { worker: Some(worker), _result: result }))
    }

    /// Waits for the render. `None` if it has failed.
    pub fn wait(&self) -> Option<Texts> {
        File::open(&self.lock).ok()?.lock().ok()?;
        super::private_file::rewind(&self.result).ok()?;
        serde_json::from_slice(&std::fs::read(&self.result).ok()?).ok()?
    }
}

impl Drop for EarlyRun {
    fn drop(&mut self) {
        _ = self.worker.take().map(JoinHandle::join);
    }
}

/// What one dry run has rendered.
#[derive(Serialize, Deserialize)]
pub struct Texts {
    pub(super) manifest: String,
    pub(super) hooks: String,
}
