//! What each command does.

mod review;

use anyhow::Result;
use clap::CommandFactory;
use jiff::{Timestamp, Unit};

use crate::catalog::{Catalog, View};
use crate::commands::export::{self, Enforcement};
use crate::commands::{audit, scaffold};
use crate::config;
use crate::engine::{Run, Unchecked};
use crate::findings::{Finding, Id, Severity};
use crate::flags::{ArgoCommand, AuditArgs, Cli, Command, Host, Purpose, System};
use crate::hosts::helm::{self, Task};
use crate::hosts::{Invocation, argocd, kustomize};
use crate::input::{self, Folder};
use crate::report::{
    self, Console, Detail, DiffRequest, DiffResult, Format, Plan, explain, stdout,
};
use crate::support::status::Status;

pub fn run(cli: Cli, console: &mut Console) -> Result<Status> {
    if let Some(usage) = cli.usage_in_place_of_waiting() {
        console.say(&usage);
        return Ok(Status::BadInput);
    }
    let mut invoke = |args, purpose| Invocation::new(args, purpose, None, console);
    match cli.command {
        None => filter(&invoke(cli.filter, Purpose::Deploy)?, console),
        Some(Command::Plan(args)) => {
            plan(&invoke(args.filter, Purpose::Preview)?, args.output, console)
        }
        Some(Command::Check { review, report }) if review.app.is_empty() => {
            check(&invoke(report.filter, Purpose::Check)?, report.output, console)
        }
        Some(Command::Check { review, report }) => {
            let request = DiffRequest::new(report.output, false);
            print_diff(review::of_apps("check", review, report.filter, request)?)
        }
        Some(Command::Diff { detailed_exitcode, review, report }) => {
            let request = DiffRequest::new(report.output, detailed_exitcode);
            print_diff(if review.app.is_empty() {
                review::of_input(&invoke(report.filter, Purpose::Diff)?, request, console)?
            } else {
                review::of_apps("diff", review, report.filter, request)?
            })
        }
        Some(Command::Audit(args)) => audit(&args, console),
        Some(Command::Snapshot { timestamp, filter }) => {
            let time = timestamp.then(|| Timestamp::now().round(Unit::Second)).transpose()?;
            snapshot(&invoke(filter, Purpose::Snapshot)?, time, console)
        }
        Some(Command::Explain { id: Some(id), .. }) => print(&explain::one(&id)?),
        Some(Command::Explain { markdown: true, .. }) => print(&explain::page()),
        Some(Command::Explain { .. }) => print(&explain::list()),
        Some(Command::Export { system, all, warn, filter }) => {
            let is_policy = matches!(system, System::Policy);
            anyhow::ensure!(
                is_policy || !(all || warn),
                "--all and --warn are for `export policy`"
            );
            let enforcement = if warn { Enforcement::Warn } else { Enforcement::Deny };
            if all {
                anyhow::ensure!(
                    filter.inputs.is_empty(),
                    "--all takes no input; take the files out"
                );
                return print(&export::policy_for_all(filter.namespace.as_deref(), enforcement)?);
            }
            export(&invoke(filter, Purpose::Export)?, system, enforcement, console)
        }
        Some(Command::Role) => print(&scaffold::role()),
        Some(Command::Init { inputs, namespace, second_render }) => {
            let read = |paths: &[_]| {
                input::objects_of(&input::read_paths(paths, &[])?, namespace.as_deref())
            };
            let (objects, second) =
                (read(&inputs)?, second_render.map(|it| read(&[it])).transpose()?);
            let advice = "pipe a render in, or name its files";
            anyhow::ensure!(objects.iter().next().is_some(), "the input has no objects; {advice}");
            let catalog = &Catalog::new(Vec::new());
            print(&scaffold::starter(View { objects: &objects, catalog }, second.as_ref())?)
        }
        Some(Command::Helm { args }) => helm::wrap(&args, review::of_input, console),
        Some(Command::HelmPostRenderer) => {
            let verdict = helm::post_render(console, |invocation, task, console| match task {
                Task::Filter => filter(invocation, console),
                Task::Confirm(request) => review::confirmed(invocation, request, console),
                Task::DiffOnly(wanted) => {
                    let diff = review::of_input(invocation, wanted.request, console)?;
                    wanted.deliver(diff).map(|()| Status::Done)
                }
            });
            Ok(verdict?.unwrap_or(Status::Done))
        }
        Some(Command::Argocd(ArgoCommand::Generate)) => {
            filter(&argocd::invocation(console)?, console)
        }
        Some(Command::Argocd(ArgoCommand::Snapshot { context })) => {
            let invocation = argocd::for_a_snapshot(&context, console)?;
            let time = invocation.settings.max_age.map(|_| Timestamp::now().round(Unit::Second));
            snapshot(&invocation, time.transpose()?, console)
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
                Host::Helmfile { folder } => {
                    (helm::install_link(folder)?, "helmfile --helm-binary unclobber-helm ...")
                }
            };
            print(&format!("Installed {}\nUse it with: {usage}\n", path.display()))
        }
        Some(Command::Operators { crds, config }) => {
            let config = config.load(None, &Folder::default())?.unwrap_or_default();
            if crds.is_empty() {
                return print(&scaffold::operator_table(&config.written_operators));
            }
            let objects = input::objects_of(&input::read_paths(&crds, &config.files)?, None)?;
            print(&scaffold::rows_from_crds(&objects, &Catalog::new(config.operators))?)
        }
        Some(Command::Schema) => print(&config::schema()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "unclobber", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

fn filter(invocation: &Invocation, console: &Console) -> Result<Status> {
    let output = invocation.run(console, |run| {
        run.transform()?;
        let output = match (run.is_refused(), run.is_empty()) {
            (true, _) => None,
            // Helm 4 takes no output at all for a failure.
            (false, true) => Some(vec!["# unclobber: the input has no objects\n".into()]),
            (false, false) => Some(run.render()?),
        };
        if invocation.settings.verbose {
            console.changes(&run.take_records(), &run.objects);
        }
        console.findings(&run.findings());
        console.findings(run.strict_refusal().as_slice());
        Ok(output)
    })?;
    let Some(output) = output else {
        console.say(match invocation.settings.chart {
            Some(_) => "unclobber refused, so Helm has applied nothing",
            None => "unclobber refused, and printed no manifests",
        });
        return Ok(Status::Refused);
    };
    stdout::print(&output).map(|()| Status::Done)
}

fn plan(invocation: &Invocation, format: Format, console: &Console) -> Result<Status> {
    invocation.run(console, |run| {
        let before = run.remember_objects();
        run.transform()?;
        // A plan must fail where the filter would, and warn of the documents that it would rewrite.
        run.render()?;
        let (findings, records) = (run.findings(), run.take_records());
        let plan = Plan::new(&before, &run.objects, &records, &findings, &run.masker());
        report_on(
            run,
            &report::plan(
                &plan,
                invocation.settings.threshold(),
                format,
                Detail::expanded_if(invocation.settings.expand),
            ),
        )
    })
}

fn check(invocation: &Invocation, format: Format, console: &Console) -> Result<Status> {
    let config = &invocation.settings.config;
    if config.rule_count() > config.keep.len() {
        let message =
            "`check` checks its input unchanged, and has not applied the rules of the config";
        let advice = "to include the rules, use `unclobber diff`, or pipe the output of the filter into `check`";
        console.findings(&[Finding::note(Id::RulesNotApplied, message).advise(advice)]);
    }
    invocation.run(console, |run| {
        run.check()?;
        let status = report_on(
            run,
            &report::check(
                &run.findings(),
                invocation.settings.threshold(),
                format,
                console.detail,
            ),
        );
        console.findings(run.strict_refusal().as_slice());
        status
    })
}

fn snapshot(invocation: &Invocation, time: Option<Timestamp>, console: &Console) -> Result<Status> {
    let (text, findings) = invocation.run(console, |run| run.snapshot(time))?;
    console.findings(&findings);
    print(&text)
}

fn print_diff(diff: DiffResult) -> Result<Status> {
    print(&diff.report).map(|_| diff.status)
}

fn audit(args: &AuditArgs, console: &Console) -> Result<Status> {
    let (connection, config) = (&args.connection()?, &args.config()?);
    let catalog = &Catalog::new(config.operators.clone()).with_databases(config.databases.clone());
    let scope =
        audit::AuditScope { connection, namespace: args.namespace.as_deref(), catalog, config };
    let found = audit::run(&scope, &|step| console.progress(step));
    console.progress("");
    let found = found?;
    if args.require_checks {
        Unchecked::among(&found.gaps)?;
    }
    print(&audit::report(&found, args.output, stdout::palette()))?;
    let has_a_warning = found.risks.iter().any(|risk| risk.finding.severity >= Severity::Warning);
    Ok(if args.strict && has_a_warning { Status::Refused } else { Status::Done })
}

fn export(
    invocation: &Invocation,
    system: System,
    enforcement: Enforcement,
    console: &Console,
) -> Result<Status> {
    let settings = &invocation.settings;
    invocation.run(console, |run| {
        let before = run.objects.clone();
        let second = run.apply_to_both()?;
        console.findings(&run.findings());
        if run.is_refused() {
            return Ok(Status::Refused);
        }
        print(&match system {
            System::Argocd => export::argocd(run.view(), second.as_ref(), &settings.config)?,
            System::Flux => export::flux(&before, run.view(), &run.records, &settings.config)?,
            System::Policy => export::policy(run.view(), settings.release.as_deref(), enforcement)?,
        })
    })
}

fn report_on(run: &Run, report: &str) -> Result<Status> {
    print(report).map(|done| if run.is_refused() { Status::Refused } else { done })
}

fn print(text: &str) -> Result<Status> {
    stdout::print(&[text]).map(|()| Status::Done)
}
