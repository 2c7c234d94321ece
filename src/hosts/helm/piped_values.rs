//! Values from stdin or from a pipe can be read only once, and each render must get the same ones.

use std::fs::{self, File};
use std::io::{self, Read, Seek};

use anyhow::{Context, Result, ensure};

use super::command_line::CommandLine;
use super::private_file::PrivateFile;

const MAX_MIB: u64 = 256;

/// Copies each such input, and has `line` name the copy. The copies must live until Helm has ended.
pub fn save(line: &mut CommandLine) -> Result<Vec<PrivateFile>> {
    let mut copies = Vec::new();
    let mut save = |name: &str| -> Result<String> {
        let Some(copy) =
            copy_of(name).with_context(|| format!("cannot read the values in {name}"))?
        else {
            return Ok(name.into());
        };
        let path = copy.path.display().to_string();
        copies.push(copy);
        Ok(path)
    };
    line.replace_values("--values", |names| {
        Ok(names.split(',').map(&mut save).collect::<Result<Vec<_>>>()?.join(","))
    })?;
    line.replace_values("--set-file", |pairs| {
        // A value is `NAME`, `KEY=NAME`, `KEY={NAME` or `NAME}`.
        let saved = pairs.split(',').map(|pair| {
            let start = pair.rfind(['=', '{']).map_or(0, |sign| sign + 1);
            let name = pair[start..].trim_end_matches('}');
            Ok(format!("{}{}{}", &pair[..start], save(name)?, &pair[start + name.len()..]))
        });
        Ok(saved.collect::<Result<Vec<_>>>()?.join(","))
    })?;
    Ok(copies)
}

/// `None` if a second Helm can read the same from `name`.
fn copy_of(name: &str) -> Result<Option<PrivateFile>> {
    // `/dev/stdin` can be a plain file here, and is another one in the second Helm.
    let is_descriptor =
        ["/dev/stdin", "/dev/fd/", "/proc/self/fd/"].iter().any(|path| name.starts_with(path));
    let is_pipe = fs::metadata(name).is_ok_and(|found| !found.is_file() && !found.is_dir());
    let input: Box<dyn Read> = match name.trim() {
        "-" => Box::new(io::stdin()),
        _ if is_descriptor || is_pipe => Box::new(File::open(name)?),
        _ => return Ok(None),
    };
    let mut copy = PrivateFile::new()?;
    let size = io::copy(&mut input.take((MAX_MIB << 20) + 1), &mut copy.file)?;
    ensure!(size <= MAX_MIB << 20, "they go past the limit of {MAX_MIB} MiB");
    copy.file.rewind()?;
    Ok(Some(copy))
}
