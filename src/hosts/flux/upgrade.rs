//! What Flux does to the release of a HelmRelease: nothing, an upgrade, or an uninstall.

use anyhow::{Context, Result};
use itertools::Itertools;

use super::release_spec::{CrdPolicy, HelmRelease, NameChange, Remedy, ServerSideApply, Target};
use super::settings;
use crate::changeset::{Action, Applier, HelmSettings, HelmVerb, Method, Tool};
use crate::findings::Finding;
use crate::guards::PRUNED_STATE;
use crate::hosts::gitops::case::{Case, Deployment, Verdict};
use crate::hosts::gitops::fields;
use crate::hosts::gitops::output::{AppOutput, ChartFacts};
use crate::manifest::{Field, Kind};

pub fn judge(case: &Case, mut deployment: Deployment) -> Result<Verdict> {
    let release: HelmRelease = fields::read(&case.resource.value)?.spec;
    let chart = deployment.output.chart.as_ref().context("its chart has not been rendered")?;
    let target = release.target(case.resource.identity());
    let last_chart = case.record["status"]["history"][0]["chartName"].as_str();
    let is_another_chart = last_chart.is_some_and(|name| name != chart.name)
        && release.upgrade.chart_name_change_strategy == NameChange::Reinstall;
    let replaced =
        Target::of_record(&case.record)?.filter(|old| *old != target || is_another_chart);
    if chart.is_up_to_date && replaced.is_none() {
        return Ok(Verdict::unchanged(deployment.output.owned.len()));
    }
    learn_old_secrets(case, &target)?;
    let is_installed = chart.is_installed || case.gate.cluster.is_none() && !case.record.is_null();
    let Some(old) = replaced else {
        let mut verdict =
            case.apply(&applier(&release, &target, chart, is_installed), &deployment)?;
        let remediation = &release.upgrade.remediation;
        if is_installed
            && remediation.is_on()
            && remediation.strategy == Remedy::Uninstall
            && !verdict.diff.objects.is_empty()
        {
            verdict.findings.extend(if_the_upgrade_fails(case, &target)?);
        }
        return Ok(verdict);
    };
    let mut uninstall = uninstall(case, &old)?;
    let why = if is_another_chart {
        "its chart gets another name"
    } else {
        "its release gets another name or namespace"
    };
    for finding in uninstall.findings.iter_mut().filter(|finding| finding.id == PRUNED_STATE) {
        finding.message =
            format!("{why}, so Flux uninstalls the release first: {}", finding.message);
    }
    let deleted = uninstall.diff.objects.iter().filter(|object| object.action == Action::Delete);
    deployment.deleted_first = deleted.map(|object| object.identity.clone()).collect();
    let mut applier = applier(&release, &target, chart, false);
    if let Tool::Helm(helm) = &mut applier.tool {
        helm.verb = HelmVerb::Install;
    }
    Ok(uninstall.and(case.apply(&applier, &deployment)?))
}

pub fn judge_deletion(case: &Case) -> Result<Verdict> {
    let release: HelmRelease = fields::read(&case.resource.value)?.spec;
    let target = Target::of_record(&case.record)?
        .unwrap_or_else(|| release.target(case.resource.identity()));
    if release.suspend { Ok(Verdict::default()) } else { uninstall(case, &target) }
}

fn uninstall(case: &Case, target: &Target) -> Result<Verdict> {
    let helm = HelmSettings { verb: HelmVerb::Uninstall, ..helm_at(target) };
    let nothing = AppOutput { namespace: Some(target.namespace.clone()), ..AppOutput::default() };
    case.apply(&by_flux(helm, None), &Deployment::of(&nothing))
}

fn if_the_upgrade_fails(case: &Case, target: &Target) -> Result<Option<Finding>> {
    let verdict = uninstall(case, target)?;
    let lost = verdict.findings.iter().filter(|finding| finding.id == PRUNED_STATE);
    let lost = lost.filter_map(|finding| finding.object.as_ref()).join(", ");
    if lost.is_empty() || case.allows(PRUNED_STATE, case.resource.identity()) {
        return Ok(None);
    }
    let message =
        format!("if this upgrade fails, Flux uninstalls the release, and that deletes {lost}");
    let finding = Finding::error(PRUNED_STATE, message).about(case.resource.identity());
    Ok(Some(finding.advise("set `upgrade.remediation.strategy` to `rollback`")))
}

fn applier(
    release: &HelmRelease,
    target: &Target,
    chart: &ChartFacts,
    is_installed: bool,
) -> Applier {
    let (install, upgrade) = (&release.install, &release.upgrade);
    let helm = HelmSettings {
        updates_crds: release.crd_policy(is_installed) == CrdPolicy::CreateReplace,
        ..helm_at(target)
    };
    if !is_installed {
        let helm = HelmSettings {
            takes_ownership: !install.disable_take_ownership,
            skips_hooks: install.disable_hooks,
            undoes_a_failure: install.remediation.is_on(),
            ..helm
        };
        return by_flux(
            helm,
            (install.server_side_apply == Some(false)).then_some(Method::ClientSide),
        );
    }
    let is_server_side = match upgrade.server_side_apply {
        ServerSideApply::Enabled => true,
        ServerSideApply::Disabled => false,
        ServerSideApply::Auto => chart.was_applied_server_side,
    };
    let method = match (is_server_side, upgrade.force) {
        (true, _) => Method::ServerSide,
        (false, true) => Method::Replace,
        (false, false) => Method::ClientSide,
    };
    by_flux(
        HelmSettings {
            takes_ownership: !upgrade.disable_take_ownership,
            skips_hooks: upgrade.disable_hooks,
            ..helm
        },
        Some(method),
    )
}

fn helm_at(target: &Target) -> HelmSettings {
    HelmSettings {
        release: target.name.clone(),
        storage_namespace: Some(target.storage.clone()),
        ..HelmSettings::default()
    }
}

fn by_flux(helm: HelmSettings, method: Option<Method>) -> Applier {
    Applier {
        field_manager: "helm-controller".into(),
        force_conflicts: true,
        adds_marks: true,
        ..Applier::new(Tool::Helm(helm), method)
    }
}

/// The old side of the diff has what the release took from Secrets when it was last rendered.
fn learn_old_secrets(case: &Case, target: &Target) -> Result<()> {
    let (gate, record) = (case.gate, &case.record);
    settings::learn_old_secrets(gate, case.resource.identity(), record)?;
    let Some(cluster) = &gate.cluster else { return Ok(()) };
    let Some(stored) = cluster.release(&target.name, &target.storage)? else { return Ok(()) };
    // The Secret may have changed since. What is not among the inline values came from elsewhere.
    if Field::root(record).at("spec.valuesFrom").items().any(|from| from.value["kind"] == "Secret")
    {
        let is_inline = |field: &Field| {
            field.pointer.resolve(&record["spec"]["values"]).is_ok_and(|it| it == field.value)
        };
        let leaves =
            Field::root(&stored.config).descendants().filter(|field| field.text().is_some());
        gate.keep_secret(
            &leaves.filter(|field| !is_inline(field)).map(|it| it.value.clone()).collect(),
        );
    }
    if stored.has_lookup() {
        for secret in
            cluster.list(Kind::SECRET, "v1", Some(&target.namespace), "owner!=helm")?.iter()
        {
            gate.secrets().learn(secret);
        }
    }
    Ok(())
}
