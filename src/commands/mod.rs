//! What each command does.

mod job;

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::{ArgoCommand, Caller, Cli, Command, FilterArgs, Host, Purpose};
use crate::hosts::{argocd, helm, kustomize};
use crate::operators::{self, Operators};
use crate::pipeline::Run;
use crate::report::{self, Console, Format, Plan, stdout};
use crate::rules::View;
use crate::{config, input};
use job::Job;

pub enum Verdict {
    Done,
    Refused,
    /// All has been said, by Helm or by the flag parser.
    Status(u8),
}

pub fn run(cli: Cli, console: &mut Console) -> Result<Verdict> {
    if let Some(usage) = cli.usage_in_place_of_waiting() {
        console.say(&usage);
        return Ok(Verdict::Status(2));
    }
    match cli.command {
        None => filter(&Job::prepare(cli.filter, Purpose::Deploy, Caller::User, console)?, console),
        Some(Command::Plan(args)) => {
            plan(&Job::prepare(args.filter, Purpose::Preview, Caller::User, console)?, args.output)
        }
        Some(Command::Check(args)) => {
            check(&Job::prepare(args.filter, Purpose::Check, Caller::User, console)?, args.output)
        }
        Some(Command::Snapshot(args)) => print(
            &Job::prepare(args, Purpose::Snapshot, Caller::User, console)?.read()?.snapshot()?,
        ),
        Some(Command::Init { inputs, namespace }) => {
            let objects =
                input::objects_of(&input::read_paths(&inputs, &[])?, namespace.as_deref())?;
            anyhow::ensure!(
                objects.iter().next().is_some(),
                "the input has no objects; pipe a render in, or name its files"
            );
            print(&report::starter::config_for(View {
                objects: &objects,
                operators: &Operators::new(Vec::new()),
            }))
        }
        Some(Command::Helm { args }) => helm::wrap(&args).map(Verdict::Status),
        Some(Command::HelmPostRenderer) => filter(&Job::from_wrapper(console)?, console),
        Some(Command::Argocd(ArgoCommand::Generate)) => {
            filter(&Job::from_argo_cd(console)?, console)
        }
        Some(Command::Argocd(ArgoCommand::Parameters)) => print(&argocd::announce()),
        Some(Command::Install(host)) => {
            let (path, usage) = match host {
                Host::Helm { force } => {
                    (helm::install(force, console)?, "helm upgrade --post-renderer unclobber ...")
                }
                Host::Kustomize => {
                    (kustomize::install()?, "kubectl kustomize --enable-alpha-plugins")
                }
            };
            print(&format!("Installed {}\nUse it with: {usage}\n", path.display()))
        }
        Some(Command::Operators { crds, config }) => {
            let config =
                FilterArgs { config, ..FilterArgs::default() }.config(None)?.unwrap_or_default();
            if crds.is_empty() {
                return print(&operators::table(&config.written_operators));
            }
            let objects = input::objects_of(&input::read_paths(&crds, &config.files)?, None)?;
            print(&operators::discover::config_for(&objects, &Operators::new(config.operators))?)
        }
        Some(Command::Schema) => print(&config::schema()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "unclobber", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

fn filter(job: &Job, console: &Console) -> Result<Verdict> {
    let mut run = job.read()?;
    run.transform()?;
    let output = match (run.is_refused(), run.is_empty()) {
        (true, _) => None,
        // Helm 4 takes no output at all for a failure.
        (false, true) => Some(vec!["# unclobber: the input has no objects\n".into()]),
        (false, false) => Some(run.render()?),
    };
    if job.settings.verbose {
        console.changes(&run.records, &run.objects);
    }
    console.findings(&run.findings);
    // The process is about to end, and freeing each value would only delay that.
    std::mem::forget(run);
    let Some(output) = output else {
        console.say("unclobber refused, and printed no manifests");
        return Ok(Verdict::Refused);
    };
    stdout::print(&output).map(|()| Verdict::Done)
}

fn plan(job: &Job, format: Format) -> Result<Verdict> {
    let mut run = job.read()?;
    let before = run.objects.clone();
    run.transform()?;
    // A plan must fail where the filter would, and warn of the documents that it would rewrite.
    run.render()?;
    report_on(
        &run,
        &report::plan(&Plan::new(&before, &run.objects, &run.records, &run.findings), format),
    )
}

fn check(job: &Job, format: Format) -> Result<Verdict> {
    let mut run = job.read()?;
    run.check()?;
    report_on(&run, &report::check(&run.findings, format))
}

fn report_on(run: &Run, report: &str) -> Result<Verdict> {
    print(report).map(|done| if run.is_refused() { Verdict::Refused } else { done })
}

fn print(text: &str) -> Result<Verdict> {
    stdout::print(&[text]).map(|()| Verdict::Done)
}
