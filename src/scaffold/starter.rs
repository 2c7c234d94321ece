//! `init`: a config that tells what the input holds. Every rule in it is commented out.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::catalog::{View, claims, made_services, namespace_maps, pods};
use crate::manifest::{API_VERSION, Field, Kind, Object, keys};
use crate::report::printable;
use crate::yaml;

const MAX_LISTED: usize = 8;
const SECRET_WORDS: [&str; 9] =
    ["PASSWORD", "PASSWD", "PASS", "SECRET", "TOKEN", "KEY", "APIKEY", "CREDENTIALS", "DSN"];
/// A name that ends so tells where a secret is, and is not one.
const POINTER_WORDS: [&str; 9] =
    ["FILE", "PATH", "DIR", "NAME", "NAMESPACE", "ID", "TYPE", "TTL", "ENABLED"];

pub fn starter(view: View) -> String {
    let head = format!(
        "## Nothing changes until you uncomment a rule. Then see what it does with `unclobber plan`.\n\
         apiVersion: {API_VERSION}\nkind: Unclobber\nmetadata: {{name: unclobber}}\n"
    );
    let sections =
        [operators(view), namespaces(view), services(view), storage(view), env(view), keep(view)];
    [head].into_iter().chain(sections.into_iter().flatten()).join("\n")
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

fn namespaces(view: View) -> Option<String> {
    let name_of = |object: &Object| match namespace_maps(object, view.catalog) {
        Some(_) => object.identity.namespace.clone(),
        None => object.is(Kind::NAMESPACE).then(|| object.identity.name.clone()),
    };
    let found: Vec<_> = view.objects.iter().filter_map(name_of).collect();
    let rule = [
        "namespaces:".into(),
        format!("  - name: {}", yaml::inline(&literally(found.first()?))),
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
    let keyed =
        "    # checksum: keyed  # so that no one can test guesses; needs $UNCLOBBER_CHECKSUM_KEY";
    let rule = ["env:".into(), format!("  - lift: {lift}"), keyed.into()];
    section("Literal variables that look secret:", &names, &rule)
}

fn holds_a_secret(variable: &Field) -> bool {
    let [name, value] = ["name", "value"].map(|key| variable.get(key).str().unwrap_or_default());
    let is_switch =
        ["", "true", "false", "yes", "no", "0", "1"].contains(&value.to_lowercase().as_str());
    let login = value.split_once("://").and_then(|(_, rest)| rest.split_once('@'));
    let has_login = login.is_some_and(|(login, _)| login.contains(':'));
    !is_switch && !value.contains("$(") && (looks_secret(name) || has_login)
}

fn looks_secret(name: &str) -> bool {
    let name = name.to_uppercase();
    let words: Vec<_> = name.split(|character: char| !character.is_ascii_alphanumeric()).collect();
    let is_secret = |word: &&str| SECRET_WORDS.iter().any(|secret| word.ends_with(secret));
    words.iter().any(is_secret) && !words.last().is_some_and(|last| POINTER_WORDS.contains(last))
}

fn keep(view: View) -> Option<String> {
    let (mut found, mut rule) = (Vec::new(), vec!["keep:".to_owned()]);
    let secrets = view.objects.of_kind(Kind::SECRET);
    for secret in secrets.filter(|secret| secret.annotation(keys::ENV_OF).is_none()) {
        let maps = ["data", "stringData"].map(|map| secret.root().get(map));
        let keys: Vec<_> = maps.iter().flat_map(Field::entries).map(|(key, _)| key).collect();
        // A key and its certificate only work together.
        let is_pair = keys.contains(&"tls.key");
        let generated =
            keys.into_iter().filter(|key| looks_secret(key) || (is_pair && key.ends_with(".crt")));
        let paths: Vec<_> =
            generated.map(|key| secret.root().get("data").get(key).pointer.to_string()).collect();
        if !paths.is_empty() {
            found.push(secret.identity.to_string());
            let select = json!({"kind": "Secret", "name": literally(&secret.identity.name)});
            rule.extend([
                format!("  - select: {}", yaml::inline(&select)),
                format!("    paths: {}", yaml::inline(&paths.into())),
            ]);
        }
    }
    rule.truncate(1 + 2 * MAX_LISTED);
    let title =
        "Secrets to pin, if the chart makes them anew at each render. This needs live state:";
    section(title, &found, &rule)
}
