//! What each command does.

use anyhow::Result;
use clap::CommandFactory;
use jiff::{Timestamp, Unit};

use crate::catalog::{Catalog, View};
use crate::engine::{Purpose, Run, Unchecked};
use crate::flags::{ArgoCommand, AuditArgs, Cli, Command, Host, System};
use crate::hosts::{Invocation, argocd, helm, kustomize};
use crate::input::Folder;
use crate::manifest::{Finding, Id, Severity};
use crate::report::{self, Console, DiffReport, DiffRequest, Format, Plan, explain, stdout};
use crate::{audit, config, export, input, scaffold};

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
    let mut invoke = |args, purpose| Invocation::new(args, purpose, None, console);
    match cli.command {
        None => filter(&invoke(cli.filter, Purpose::Deploy)?, console),
        Some(Command::Plan(args)) => plan(&invoke(args.filter, Purpose::Preview)?, args.output),
        Some(Command::Check(args)) => {
            check(&invoke(args.filter, Purpose::Check)?, args.output, console)
        }
        Some(Command::Diff { detailed_exitcode, report }) => {
            let request = DiffRequest {
                format: report.output,
                palette: stdout::palette(),
                detailed_exitcode,
            };
            let (text, status) = diff(&invoke(report.filter, Purpose::Diff)?, request)?;
            print(&text).map(|_| Verdict::Status(status))
        }
        Some(Command::Audit(args)) => audit(&args, console),
        Some(Command::Snapshot { timestamp, filter }) => {
            let time = timestamp.then(|| Timestamp::now().round(Unit::Second)).transpose()?;
            let (text, findings) = invoke(filter, Purpose::Snapshot)?.read()?.snapshot(time)?;
            console.findings(&findings);
            print(&text)
        }
        Some(Command::Explain { id: Some(id), .. }) => print(&explain::one(&id)?),
        Some(Command::Explain { markdown: true, .. }) => print(&explain::page()),
        Some(Command::Explain { .. }) => print(&explain::list()),
        Some(Command::Export { system, filter }) => {
            export(&invoke(filter, Purpose::Export)?, system, console)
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
        Some(Command::Helm { args }) => helm::wrap(&args, console).map(Verdict::Status),
        Some(Command::HelmPostRenderer) => {
            let verdict = helm::post_render(console, |invocation, diff_only, console| {
                let Some(wanted) = diff_only else { return filter(invocation, console) };
                let (text, status) = diff(invocation, wanted.request)?;
                // Failing is what keeps Helm from going on.
                wanted.deliver(&text, status).map(|()| Verdict::Refused)
            });
            Ok(verdict?.unwrap_or(Verdict::Done))
        }
        Some(Command::Argocd(ArgoCommand::Generate)) => {
            filter(&argocd::invocation(console)?, console)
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

fn filter(invocation: &Invocation, console: &Console) -> Result<Verdict> {
    let mut run = invocation.read()?;
    run.transform()?;
    let output = match (run.is_refused(), run.is_empty()) {
        (true, _) => None,
        // Helm 4 takes no output at all for a failure.
        (false, true) => Some(vec!["# unclobber: the input has no objects\n".into()]),
        (false, false) => Some(run.render()?),
    };
    if invocation.settings.verbose {
        console.changes(&run.records, &run.objects);
    }
    console.findings(&run.findings());
    console.findings(run.strict_refusal().as_slice());
    // The process is about to end, and freeing each value would only delay that.
    std::mem::forget(run);
    let Some(output) = output else {
        console.say("unclobber refused, and printed no manifests");
        return Ok(Verdict::Refused);
    };
    stdout::print(&output).map(|()| Verdict::Done)
}

fn plan(invocation: &Invocation, format: Format) -> Result<Verdict> {
    let mut run = invocation.read()?;
    let before = run.objects.clone();
    run.transform()?;
    // A plan must fail where the filter would, and warn of the documents that it would rewrite.
    run.render()?;
    let findings = run.findings();
    let plan = Plan::new(&before, &run.objects, &run.records, &findings);
    report_on(&run, &run.concealed(report::plan(&plan, format)))
}

fn check(invocation: &Invocation, format: Format, console: &Console) -> Result<Verdict> {
    let config = &invocation.settings.config;
    if config.rule_count() > config.keep.len() {
        let message = "`check` judges its input as it is, and has not applied the config's rules";
        let advice = "if this is no output of the filter, use `unclobber diff`, which applies them";
        console.findings(&[Finding::note(Id::RulesNotApplied, message).advise(advice)]);
    }
    let mut run = invocation.read()?;
    run.check()?;
    let verdict = report_on(&run, &report::check(&run.findings(), format));
    console.findings(run.strict_refusal().as_slice());
    verdict
}

/// The report, and the exit status that goes with it.
fn diff(invocation: &Invocation, request: DiffRequest) -> Result<(String, u8)> {
    let mut run = invocation.read()?;
    let diff = run.diff()?;
    run.render()?;
    let status = match run.is_refused() {
        true => 1,
        false if request.detailed_exitcode && !diff.objects.is_empty() => 4,
        false => 0,
    };
    let positions = run.positions(diff.objects.iter().map(|object| object.id));
    let report = DiffReport::new(&diff, positions, run.findings());
    Ok((run.concealed(report.to(request.format, request.palette)), status))
}

fn audit(args: &AuditArgs, console: &Console) -> Result<Verdict> {
    let (connection, config, catalog) =
        (&args.connection()?, &args.config()?, &Catalog::new(Vec::new()));
    let scope = audit::Scope { connection, namespace: args.namespace.as_deref(), catalog, config };
    let found = audit::run(&scope, &|step| console.progress(step));
    console.progress("");
    let found = found?;
    if args.require_checks {
        Unchecked::among(&found.gaps)?;
    }
    print(&report::audit(&found, args.output, stdout::palette()))?;
    let has_a_warning = found.risks.iter().any(|risk| risk.finding.severity >= Severity::Warning);
    Ok(if args.strict && has_a_warning { Verdict::Refused } else { Verdict::Done })
}

fn export(invocation: &Invocation, system: System, console: &Console) -> Result<Verdict> {
    let (mut run, settings) = (invocation.read()?, &invocation.settings);
    let before = run.objects.clone();
    let second = run.apply_to_both()?;
    console.findings(&run.findings());
    if run.is_refused() {
        return Ok(Verdict::Refused);
    }
    print(&match system {
        System::Argocd => export::argocd(run.view(), second.as_ref(), &settings.config)?,
        System::Flux => export::flux(&before, run.view(), &run.records, &settings.config)?,
        System::Policy => export::policy(run.view(), settings.release.as_deref())?,
    })
}

fn report_on(run: &Run, report: &str) -> Result<Verdict> {
    print(report).map(|done| if run.is_refused() { Verdict::Refused } else { done })
}

fn print(text: &str) -> Result<Verdict> {
    stdout::print(&[text]).map(|()| Verdict::Done)
}
