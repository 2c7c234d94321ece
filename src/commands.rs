//! What each command does.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};

use crate::cli::{ArgoCommand, Caller, Cli, Command, FilterArgs, Format, Host, Purpose, Settings};
use crate::hosts::helm::{self, Handoff};
use crate::hosts::{argocd, kustomize};
use crate::input;
use crate::operators::{self, Operators};
use crate::pipeline::Run;
use crate::report::{self, Console};
use crate::stream::Source;

pub enum Verdict {
    Done,
    Refused,
    /// All has been said, by Helm or by the flag parser.
    Status(u8),
}

pub fn run(cli: Cli, console: &mut Console) -> Result<Verdict> {
    match cli.command {
        None => {
            let (sources, settings) = prepare(cli.filter, Purpose::Deploy, Caller::User, console)?;
            filter(&sources, &settings, console)
        }
        Some(Command::Check(args)) => {
            let (sources, settings) = prepare(args.filter, Purpose::Check, Caller::User, console)?;
            check(&sources, &settings, args.output)
        }
        Some(Command::Snapshot(args)) => {
            let (sources, settings) = prepare(args, Purpose::Snapshot, Caller::User, console)?;
            print(&Run::read(&sources, &settings)?.snapshot()?)
        }
        Some(Command::Helm { args }) => helm::wrap(&args).map(Verdict::Status),
        Some(Command::HelmPostRenderer) => {
            let handoff = Handoff::receive()?;
            console.relay_to(&handoff.relay)?;
            let mut args = Cli::filter_args(&handoff.args)?;
            args.namespace = Some(handoff.namespace.parse().map_err(anyhow::Error::msg)?);
            let purpose =
                if handoff.deployment.is_some() { Purpose::Deploy } else { Purpose::Preview };
            let (sources, settings) =
                prepare(args, purpose, Caller::HelmWrapper(handoff.deployment), console)?;
            filter(&sources, &settings, console)
        }
        Some(Command::Argocd(ArgoCommand::Generate)) => {
            console.log_to(None)?;
            let app = argocd::App::from_env()?;
            let settings =
                Settings::new(app.filter_args()?, app.config()?, Purpose::Deploy, Caller::ArgoCd)?;
            filter(&app.render(&settings.config, console)?, &settings, console)
        }
        Some(Command::Argocd(ArgoCommand::Parameters)) => print(&argocd::announce()),
        Some(Command::Operators { crds, config }) => {
            let config =
                FilterArgs { config, ..FilterArgs::default() }.config(None)?.unwrap_or_default();
            if crds.is_empty() {
                return print(&operators::table(&config.written_operators));
            }
            let objects = input::objects_of(&input::read_paths(&crds, &config.files)?)?;
            print(&operators::discover::config_for(&objects, &Operators::new(config.operators))?)
        }
        Some(Command::Install(Host::Helm { force })) => {
            let folder = helm::install(force, console)?;
            print(&format!(
                "Installed {}\nUse it with: helm upgrade --post-renderer unclobber ...\n",
                folder.display()
            ))
        }
        Some(Command::Install(Host::Kustomize)) => {
            let path = kustomize::install()?;
            print(&format!(
                "Installed {}\nUse it with: kubectl kustomize --enable-alpha-plugins\n",
                path.display()
            ))
        }
    }
}

/// Reads the input and the config, which kustomize passes along with it.
fn prepare(
    mut args: FilterArgs,
    purpose: Purpose,
    caller: Caller,
    console: &mut Console,
) -> Result<(Vec<Source>, Settings)> {
    console.log_to(args.log_file.as_deref())?;
    let mut inputs = std::mem::take(&mut args.inputs);
    let legacy_config = kustomize::legacy_config(&mut inputs);
    let stdin = inputs.is_empty().then(input::read_stdin).transpose()?;
    let mut findings = Vec::new();
    let from_host = legacy_config.or_else(|| kustomize::function_config(stdin.as_ref()?));
    let from_host =
        from_host.map(|source| kustomize::parse_config(&source, &mut findings)).transpose()?;
    console.findings(&findings);
    let config = args.config(from_host)?;
    let settings = Settings::new(args, config, purpose, caller)?;
    let sources = stdin.map_or_else(
        || input::read_paths(&inputs, &settings.config.files),
        |stdin| Ok(vec![stdin]),
    )?;
    Ok((sources, settings))
}

fn filter(sources: &[Source], settings: &Settings, console: &Console) -> Result<Verdict> {
    let mut run = Run::read(sources, settings)?;
    run.transform()?;
    let output = match (run.is_refused(), run.is_empty()) {
        (true, _) => None,
        // Helm 4 takes no output at all for a failure.
        (false, true) => Some(vec!["# unclobber: the input has no objects\n".into()]),
        (false, false) => Some(run.render()?),
    };
    if settings.verbose {
        console.changes(&run.records, &run.objects);
    }
    console.findings(&run.findings);
    match output {
        Some(output) => {
            // Freeing every value one by one would take a tenth of the run.
            std::mem::forget(run);
            print_all(&output)
        }
        None => {
            console.say("unclobber refused, and printed no manifests");
            Ok(Verdict::Refused)
        }
    }
}

fn check(sources: &[Source], settings: &Settings, format: Format) -> Result<Verdict> {
    let mut run = Run::read(sources, settings)?;
    run.check()?;
    print(&report::check(&run.findings, format))?;
    Ok(if run.is_refused() { Verdict::Refused } else { Verdict::Done })
}

fn print(text: &str) -> Result<Verdict> {
    print_all(&[text])
}

/// The one write to stdout. A reader that has had enough is no error.
fn print_all(chunks: &[impl AsRef<str>]) -> Result<Verdict> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let written = chunks.iter().try_for_each(|chunk| stdout.write_all(chunk.as_ref().as_bytes()));
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(Verdict::Done),
    }
}
