//! A file that only we and our child processes can read, and that is gone when they have ended.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

pub struct PrivateFile {
    pub file: File,
    /// Where a child process can open it.
    pub path: PathBuf,
    #[cfg(not(unix))]
    _name: tempfile::TempPath,
}

impl PrivateFile {
    /// The file has no name, so not even SIGKILL can leave it behind. Children inherit it open.
    #[cfg(unix)]
    pub fn new() -> io::Result<Self> {
        use std::os::fd::AsRawFd;
        // Helm may be a shell script, and scripts use the low numbers for their own redirections.
        let file = File::from(rustix::io::fcntl_dupfd_cloexec(tempfile::tempfile()?, 100)?);
        rustix::io::fcntl_setfd(&file, rustix::io::FdFlags::empty())?;
        Ok(Self { path: format!("/dev/fd/{}", file.as_raw_fd()).into(), file })
    }

    /// Windows gives each user a temporary folder of their own.
    #[cfg(not(unix))]
    pub fn new() -> io::Result<Self> {
        let (file, name) = tempfile::NamedTempFile::new()?.into_parts();
        Ok(Self { file, path: name.to_path_buf(), _name: name })
    }

    pub fn read(&mut self) -> io::Result<String> {
        let mut text = String::new();
        self.file.rewind()?;
        self.file.read_to_string(&mut text)?;
        Ok(text)
    }
}

/// On macOS, all who open such a file share one position in it.
pub fn rewind(path: &Path) -> io::Result<()> {
    File::open(path)?.rewind()
}
