//! What each command does with its settings.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::cli::{FilterArgs, Settings};
use crate::input;
use crate::pipeline::Run;
use crate::report::Console;

pub enum Verdict {
    Done,
    Refused,
}

pub fn filter(mut args: FilterArgs, console: &mut Console) -> Result<Verdict> {
    console.log_to(args.log_file.as_deref())?;
    let inputs = std::mem::take(&mut args.inputs);
    let settings = Settings::new(args)?;
    let sources = input::read_all(&inputs, &settings.own_files)?;
    let mut run = Run::read(&sources, &settings)?;
    if run.is_empty() {
        // Helm 4 takes no output at all for a failure.
        return print("# unclobber: the input has no objects\n");
    }
    run.transform()?;
    let output = if run.is_refused() { None } else { Some(run.render()?) };
    if settings.verbose {
        console.changes(&run.records, &run.objects);
    }
    console.findings(&run.findings);
    match output {
        Some(output) => print(&output),
        None => {
            console.say("unclobber refused, and printed no manifests");
            Ok(Verdict::Refused)
        }
    }
}

/// The one write to stdout. A reader that has had enough is no error.
fn print(text: &str) -> Result<Verdict> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(Verdict::Done),
    }
}
