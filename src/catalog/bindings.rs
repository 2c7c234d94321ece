//! Where a workload gets each of its variables and files from.

use super::rows::Catalog;
use super::{pods, references};
use crate::manifest::{Field, Identity, Kind, Object};

/// A value, and the place where a container sees it.
pub struct Binding<'a> {
    pub container: &'a str,
    pub place: Slot,
    pub source: ValueSource<'a>,
}

/// With `Source::AllKeys`, each key is appended to the name or the path.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Slot {
    Variable(String),
    File(String),
    /// A field of a custom resource. Its operator passes the value on.
    Field(String),
}

pub enum ValueSource<'a> {
    /// The `value` of a variable.
    Literal(Field<'a>),
    /// One key of a Secret or ConfigMap.
    Key(Identity, &'a str),
    AllKeys(Identity),
}

impl Slot {
    pub fn with_key(&self, key: &str) -> Self {
        match self {
            Self::Variable(prefix) => Self::Variable(format!("{prefix}{key}")),
            Self::File(folder) => Self::File(format!("{folder}{key}")),
            Self::Field(path) => Self::Field(format!("{path}{key}")),
        }
    }

    /// The key that `with_key` turns into `place`.
    pub fn key_of<'p>(&self, place: &'p Self) -> Option<&'p str> {
        match (self, place) {
            (Self::Variable(prefix), Self::Variable(whole))
            | (Self::File(prefix), Self::File(whole))
            | (Self::Field(prefix), Self::Field(whole)) => whole.strip_prefix(prefix),
            _ => None,
        }
    }
}

/// Where two give one place a value, the later one wins.
pub fn bindings<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Binding<'a>> {
    let mut found = Vec::new();
    for pod in pods(object, catalog) {
        for container in &pod.containers {
            let files = container.field.get("volumeMounts").items().flat_map(|mount| {
                let volume = mount.get("name").str().and_then(|name| pod.volumes.item_named(name));
                volume.map(|volume| mounted(object, &mount, &volume)).unwrap_or_default()
            });
            let imported =
                container.field.get("envFrom").items().filter_map(|item| imported(object, &item));
            let variables = container.env.items().filter_map(|item| variable(object, &item));
            let all = files.chain(imported).chain(variables);
            found.extend(all.map(|(place, source)| Binding {
                container: container.name,
                place,
                source,
            }));
        }
    }
    if object.identity.kind().is_custom() {
        found.extend(of_custom_resource(object, catalog));
    }
    found
}

/// The Secret or ConfigMap that `holder` names under one of two keys.
fn named<'a>(
    object: &Object,
    holder: &Field<'a>,
    keys: [&str; 2],
) -> Option<(Identity, Field<'a>)> {
    [Kind::SECRET, Kind::CONFIG_MAP].into_iter().zip(keys).find_map(|(kind, key)| {
        let reference = holder.get(key);
        let name = reference.get("name").str().or(reference.get("secretName").str())?;
        Some((object.identity.neighbour(kind, name), reference))
    })
}

fn variable<'a>(object: &Object, item: &Field<'a>) -> Option<(Slot, ValueSource<'a>)> {
    let source = match named(object, &item.get("valueFrom"), ["secretKeyRef", "configMapKeyRef"]) {
        Some((holder, reference)) => ValueSource::Key(holder, reference.get("key").str()?),
        None => ValueSource::Literal(item.get("value")),
    };
    Some((Slot::Variable(item.get("name").text()?), source))
}

fn imported<'a>(object: &Object, item: &Field<'a>) -> Option<(Slot, ValueSource<'a>)> {
    let (holder, _) = named(object, item, ["secretRef", "configMapRef"])?;
    Some((
        Slot::Variable(item.get("prefix").text().unwrap_or_default()),
        ValueSource::AllKeys(holder),
    ))
}

fn mounted<'a>(
    object: &Object,
    mount: &Field<'a>,
    volume: &Field<'a>,
) -> Vec<(Slot, ValueSource<'a>)> {
    let path = mount.get("mountPath").str().unwrap_or_default().trim_end_matches('/');
    let only_file = mount.get("subPath").str().filter(|file| !file.is_empty());
    let place_of = |file: &str| match only_file {
        Some(only) => (only == file).then(|| Slot::File(path.into())),
        None => Some(Slot::File(format!("{path}/{file}"))),
    };
    let sources = volume.at("projected.sources").items().chain([volume.clone()]);
    let mut found = Vec::new();
    for (holder, reference) in
        sources.filter_map(|source| named(object, &source, ["secret", "configMap"]))
    {
        let items = reference.get("items");
        let listed =
            items.items().filter_map(|item| item.get("key").str().zip(item.get("path").str()));
        let files =
            listed.chain(only_file.filter(|_| !items.has_content()).map(|file| (file, file)));
        found.extend(files.filter_map(|(key, file)| {
            Some((place_of(file)?, ValueSource::Key(holder.clone(), key)))
        }));
        if !items.has_content() {
            found.extend(place_of("").map(|folder| (folder, ValueSource::AllKeys(holder))));
        }
    }
    found
}

/// The position of a list item is no role, so references inside lists are left out.
fn of_custom_resource<'a>(
    object: &'a Object,
    catalog: &'a Catalog,
) -> impl Iterator<Item = Binding<'a>> {
    references(object, catalog).into_iter().filter_map(|reference| {
        let pointer = &reference.field.pointer;
        let is_in_a_list = pointer.tokens().any(|token| token.to_index().is_ok());
        let holds_values = matches!(reference.target.kind(), Kind::SECRET | Kind::CONFIG_MAP);
        let source = match reference.field.get("key").str() {
            Some(key) => ValueSource::Key(reference.target, key),
            None => ValueSource::AllKeys(reference.target),
        };
        let place = Slot::Field(format!("{pointer}/"));
        (holds_values && !is_in_a_list).then_some(Binding { container: "", place, source })
    })
}
