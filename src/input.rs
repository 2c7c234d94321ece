//! Stdin, files and folders, as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::config;
use crate::manifest::Objects;
use crate::stream::{Source, Stream};
use crate::yaml::{self, Problem};

const MOST_MIB: usize = 256;

pub const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Reads each of `paths` in order; stdin for `-`, or if there are none. In a folder, the files
/// in `ours` are skipped.
pub fn read_all(paths: &[PathBuf], ours: &[PathBuf]) -> Result<Vec<Source>> {
    let mut reader = Reader::default();
    let stdin = [PathBuf::from("-")];
    let mut sources = Vec::new();
    for path in if paths.is_empty() { &stdin } else { paths } {
        if *path == stdin[0] {
            sources.push(reader.read("stdin".into(), io::stdin().lock(), 0)?);
        } else if path.is_dir() {
            for file in manifests_in(WalkDir::new(path), ours)? {
                sources.extend(Some(reader.file(&file)?).filter(|source| !is_ours(source)));
            }
        } else {
            sources.push(reader.file(path)?);
        }
    }
    Ok(sources)
}

pub fn read_file(path: &Path) -> Result<Source> {
    Reader::default().file(path)
}

/// The objects in a file that is not passed on.
pub fn objects_in(path: &Path) -> Result<Objects> {
    let mut objects = Objects::default();
    Stream::load(&[read_file(path)?], &mut objects, &mut Vec::new())?;
    Ok(objects)
}

/// What relative paths start from.
#[derive(Debug, Clone, Default)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    pub fn of(file: &Path) -> Self {
        Self { path: file.parent().unwrap_or(file).into() }
    }

    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        Ok(self.path.join(path))
    }
}

/// Counts the bytes of all inputs against one limit.
#[derive(Default)]
struct Reader {
    bytes_read: usize,
}

impl Reader {
    fn file(&mut self, path: &Path) -> Result<Source> {
        let name = path.display().to_string();
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        self.read(name, file, usize::try_from(size).unwrap_or(usize::MAX))
    }

    fn read(&mut self, name: String, input: impl Read, expected: usize) -> Result<Source> {
        let room = (MOST_MIB << 20) - self.bytes_read;
        let mut bytes = Vec::with_capacity(expected.min(room) + 1);
        (input.take(room as u64 + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(
            bytes.len() <= room,
            "{name}: the input goes past the limit of {MOST_MIB} MiB; filter it in parts"
        );
        self.bytes_read += bytes.len();
        let text = yaml::decode(bytes)
            .map_err(|line| anyhow!("{name}, line {line}: {}", Problem::Encoding))?;
        Ok(Source { name, text })
    }
}

fn manifests_in(folder: WalkDir, ours: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let ours: Vec<_> = ours.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut files = Vec::new();
    for entry in folder.follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible)
    {
        let entry = entry.context("cannot read a folder")?;
        let (path, name) = (entry.path(), entry.file_name());
        let is_manifest = entry.file_type().is_file()
            && path
                .extension()
                .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending == *known))
            && name != config::FILE_NAME
            && !KUSTOMIZATIONS.iter().any(|kustomization| name == *kustomization)
            && !path.canonicalize().is_ok_and(|path| ours.contains(&path));
        files.extend(is_manifest.then(|| entry.into_path()));
    }
    Ok(files)
}

/// Whether a file is a config or a snapshot, and nothing else.
fn is_ours(source: &Source) -> bool {
    let is_our_document = |piece: &yaml::Piece| {
        yaml::read(piece.body, piece.syntax).is_ok_and(|reading| {
            reading.value.is_null() || reading.value["apiVersion"] == config::API_VERSION
        })
    };
    source.text.contains(config::API_VERSION)
        && yaml::split(&source.text).is_ok_and(|pieces| pieces.iter().all(is_our_document))
}
