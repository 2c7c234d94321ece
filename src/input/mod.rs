//! Stdin, files and folders, as text.

mod folder;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use crate::catalog::no_objects;
use crate::manifest::{API_VERSION, Objects};
use crate::stream::{Parse, Source, Stream};
use crate::yaml::{self, Problem};
pub use folder::{Folder, KUSTOMIZATIONS};

const MAX_MIB: usize = 256;
/// Room for an input of unknown size. What stays empty costs nothing, and growing costs a copy.
const LIKELY_BYTES: usize = 16 << 20;

/// Reads each of `paths` in order, and stdin for `-` or for none. In a folder, `ours` are skipped.
pub fn read_paths(paths: &[PathBuf], ours: &[PathBuf]) -> Result<Vec<Source>> {
    if paths.is_empty() {
        return Ok(vec![read_stdin()?]);
    }
    let mut reader = InputReader::default();
    let mut sources = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            sources.push(reader.read("stdin".into(), io::stdin().lock(), LIKELY_BYTES)?);
        } else if path.is_dir() {
            sources.extend(reader.folder(&Folder::at(path), ours)?);
        } else {
            sources.push(reader.file(path)?);
        }
    }
    Ok(sources)
}

pub fn read_stdin() -> Result<Source> {
    read_from("stdin".into(), io::stdin().lock())
}

pub fn read_from(name: String, input: impl Read) -> Result<Source> {
    InputReader::default().read(name, input, LIKELY_BYTES)
}

pub fn read_file(path: &Path) -> Result<Source> {
    InputReader::default().file(path)
}

/// The objects of an input that is not passed on.
pub fn objects_of(sources: &[Source], default_namespace: Option<&str>) -> Result<Objects> {
    let mut objects = no_objects(default_namespace);
    Stream::load(sources, Parse::All, &mut objects, &mut Vec::new())?;
    Ok(objects)
}

/// Counts the bytes of all inputs against one limit.
#[derive(Default)]
struct InputReader {
    bytes_read: usize,
}

impl InputReader {
    fn folder(&mut self, folder: &Folder, ours: &[PathBuf]) -> Result<Vec<Source>> {
        let files = folder.manifests(ours)?;
        let sources = files.iter().map(|file| self.file(file));
        sources.filter(|source| !source.as_ref().is_ok_and(is_ours)).collect()
    }

    fn file(&mut self, path: &Path) -> Result<Source> {
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        let source = self.read(name, file, usize::try_from(size).unwrap_or(usize::MAX))?;
        Ok(Source { is_file: true, ..source })
    }

    fn read(&mut self, name: String, input: impl Read, expected: usize) -> Result<Source> {
        let room = (MAX_MIB << 20) - self.bytes_read;
        let mut bytes = Vec::with_capacity(expected.min(room) + 1);
        (input.take(room as u64 + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(
            bytes.len() <= room,
            "{name}: the input goes past the limit of {MAX_MIB} MiB; filter it in parts"
        );
        self.bytes_read += bytes.len();
        let text = yaml::decode(bytes)
            .map_err(|line| anyhow!("{name}, line {line}: {}", Problem::Encoding))?;
        Ok(Source { name, text, is_file: false })
    }
}

/// Whether a file is a config or a snapshot, and nothing else.
pub fn is_ours(source: &Source) -> bool {
    let is_our_document = |piece: &yaml::Piece| {
        yaml::read(piece.body, piece.syntax).is_ok_and(|reading| {
            reading.value.is_null() || reading.value["apiVersion"] == API_VERSION
        })
    };
    source.text.contains(API_VERSION)
        && yaml::split(&source.text).is_ok_and(|pieces| pieces.iter().all(is_our_document))
}
