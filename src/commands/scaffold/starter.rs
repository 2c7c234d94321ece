//! `init`: a config that tells what the input holds. Every rule in it is commented out.

use itertools::Itertools;
use serde_json::Value;

use crate::catalog::{View, claims, holds_data, made_services, namespace_maps, pods};
use crate::generated::{self, Generated, Mismatch};
use crate::manifest::{API_VERSION, Field, Kind, Object, Objects, keys};
use crate::masking::is_secret;
use crate::report::printable;
use crate::yaml;

const MAX_LISTED: usize = 8;

pub fn starter(view: View, second_render: Option<&Objects>) -> Result<String, Mismatch> {
    let fields = second_render.map(|second| generated::fields(view.objects, second, view.catalog));
    let fields = fields.transpose()?;
    let head = format!(
        "## Nothing changes until you uncomment a rule. Then see what it does with `unclobber plan`.\n\
         apiVersion: {API_VERSION}\nkind: Unclobber\nmetadata: {{name: unclobber}}\n\n\
         ## To share a policy, extend it. `select: {{release: [web, dev-*]}}` keeps a rule to those releases.\n\
         # extends: []\n"
    );
    let sections = [
        operators(view),
        tests(view),
        namespaces(view),
        services(view),
        storage(view),
        env(view),
        protect(view),
        generated(view, fields),
    ];
    Ok([head].into_iter().chain(sections.into_iter().flatten()).join("\n"))
}

/// `## title`, a line for each thing found, and the rule behind `# `.
fn section(title: &str, found: &[String], rule: &[String]) -> Option<String> {
    let found: Vec<_> = found.iter().unique().collect();
    let more =
        (found.len() > MAX_LISTED).then(|| format!("  and {} more", found.len() - MAX_LISTED));
    let listed = found.iter().take(MAX_LISTED).map(|line| format!("  {line}")).chain(more);
    let notes = std::iter::once(title.to_owned()).chain(listed);
    let notes = notes.map(|line| format!("#{}", yaml::comment(&printable(&line))));
    (!found.is_empty()).then(|| notes.chain(rule.iter().map(|line| yaml::comment(line))).collect())
}

/// A glob for just `name`, as YAML.
fn literally(name: &str) -> Value {
    glob::Pattern::escape(name).replace(['{', '}', ','], "?").into()
}

fn operators(view: View) -> Option<String> {
    let custom = view.objects.iter().map(|it| &it.identity).filter(|it| it.kind().is_custom());
    let known = custom.filter(|identity| view.catalog.row(identity.kind()).is_some());
    let found: Vec<_> = known.map(|identity| format!("{identity} ({})", identity.group)).collect();
    section("Resources of known operators. The rules reach into these too:", &found, &[])
}

fn tests(view: View) -> Option<String> {
    let is_test =
        |it: &&Object| it.annotation(keys::HELM_HOOK).is_some_and(|it| it.starts_with("test"));
    let tests: Vec<_> = view.objects.iter().filter(is_test).map(|it| &it.identity).collect();
    let kinds =
        yaml::inline(&tests.iter().map(|it| &it.kind).unique().map(|it| literally(it)).collect());
    let names =
        yaml::inline(&tests.iter().map(|it| &it.name).unique().map(|it| literally(it)).collect());
    let rule = ["drop:".into(), format!("  - select: {{kind: {kinds}, name: {names}}}")];
    let found: Vec<_> = tests.iter().map(ToString::to_string).collect();
    section("Helm's tests, which kubectl would apply with the rest:", &found, &rule)
}

fn namespaces(view: View) -> Option<String> {
    let name_of = |object: &Object| match namespace_maps(object, view.catalog) {
        Some(_) => object.identity.namespace.clone(),
        None => object.is(Kind::NAMESPACE).then(|| object.identity.name.clone()),
    };
    let found: Vec<_> = view.objects.iter().filter_map(name_of).collect();
    let rule = [
        "namespaces:".into(),
        format!("  - name: {}  # or `ofRelease: true`", yaml::inline(&literally(found.first()?))),
        "    labels: {example.com/team: platform}".into(),
    ];
    let title =
        "Namespaces. Applying them can wipe keys that you set elsewhere, so name those here:";
    section(title, &found, &rule)
}

fn services(view: View) -> Option<String> {
    let made = view.objects.iter().flat_map(|object| made_services(object, view.catalog));
    let found: Vec<_> = made.filter_map(|service| service.names.into_iter().next()).collect();
    let rule = [
        "services:".into(),
        format!("  - name: {}", yaml::inline(&literally(found.first()?))),
        "    annotations: {example.com/team: platform}".into(),
    ];
    section("Services that operators will make:", &found, &rule)
}

fn storage(view: View) -> Option<String> {
    let (mut found, mut class) = (Vec::new(), None);
    for object in view.objects.iter() {
        for claim in claims(object, view.catalog) {
            found.push(format!("{} in {}: {}", claim.name, object.identity, claim.class()));
            class = class.or(claim.class().name());
        }
    }
    let class = class.unwrap_or("your-class");
    let rule = [
        "storage:".into(),
        format!("  - class: {}", yaml::inline(&class.into())),
        "    onlyUnset: true".into(),
    ];
    section("Claims and their classes. An existing claim cannot change its class:", &found, &rule)
}

fn env(view: View) -> Option<String> {
    let mut names = Vec::new();
    for object in view.objects.iter().filter(|object| !object.is_hook()) {
        let lasting = pods(object, view.catalog).into_iter().filter(|pod| !pod.runs_once);
        let containers = lasting.flat_map(|pod| pod.containers);
        let in_file =
            view.catalog.env_file(object.identity.kind()).map(|row| row.env.fields(&object.root()));
        let lists = containers.map(|container| container.env).chain(in_file.into_iter().flatten());
        let variables = lists.flat_map(|list| list.items()).filter(holds_a_secret);
        names.extend(variables.filter_map(|variable| variable.get("name").text()));
    }
    let lift = yaml::inline(&names.iter().unique().map(|name| literally(name)).collect());
    let keyed = "    # checksum: keyed  # with no cluster, this is stronger and faster; needs $UNCLOBBER_CHECKSUM_KEY";
    let rule = ["env:".into(), format!("  - lift: {lift}"), keyed.into()];
    section("Literal variables that look secret:", &names, &rule)
}

fn holds_a_secret(variable: &Field) -> bool {
    let [name, value] = ["name", "value"].map(|key| variable.get(key).str().unwrap_or_default());
    !value.contains("$(") && is_secret(name, value)
}

fn protect(view: View) -> Option<String> {
    let holders = view.objects.iter().filter(|object| holds_data(object, view.catalog));
    let found: Vec<_> = holders.map(|object| object.identity.to_string()).collect();
    let title = "What holds data. This keeps Helm, Argo CD and Flux from ever deleting it:";
    section(title, &found, &["protect: [{}]".into()])
}

/// No rule is needed for these, and `keep` would hide real changes to them.
fn generated(view: View, fields: Option<Vec<Generated>>) -> Option<String> {
    let Some(fields) = fields else {
        let secrets =
            view.objects.of_kind(Kind::SECRET).filter(|it| it.annotation(keys::ENV_OF).is_none());
        let found: Vec<_> = secrets.map(|secret| secret.identity.to_string()).collect();
        return section(
            "Secrets. To see what the chart generates, render it again and pass that as --second-render:",
            &found,
            &[],
        );
    };
    let lines = fields.iter().map(|it| format!("  {} {}", it.object.identity, it.field.pointer));
    let title = [
        "New in each render. `unclobber helm` keeps the live values, and so does --second-render with".into(),
        "--context. Otherwise set them in the chart's values, or use `unclobber export argocd`:".into(),
    ];
    let comment = |line: String| format!("#{}", yaml::comment(&printable(&line)));
    (!fields.is_empty()).then(|| title.into_iter().chain(lines).map(comment).collect())
}
