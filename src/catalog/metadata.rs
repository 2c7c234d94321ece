//! The maps that hold an object's labels and annotations, or that an operator turns into them.

use strum::Display;

use super::row::ServiceRow;
use super::rows::Catalog;
use crate::manifest::{Field, FieldPath, Found, Object};
use crate::masking::mask::words_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Display)]
#[strum(serialize_all = "lowercase")]
pub enum KeyKind {
    Label,
    Annotation,
}

impl KeyKind {
    pub const BOTH: [Self; 2] = [Self::Label, Self::Annotation];

    /// This kind's map in an object's own metadata.
    pub const fn path(self) -> &'static str {
        match self {
            Self::Label => "metadata.labels",
            Self::Annotation => "metadata.annotations",
        }
    }

    pub fn of<'a>(self, object: &Field<'a>) -> Field<'a> {
        object.at(self.path())
    }
}

/// Some operators have a field for only one of the two.
#[derive(Clone)]
pub struct Maps<'a> {
    labels: Option<Field<'a>>,
    annotations: Option<Field<'a>>,
}

impl<'a> Maps<'a> {
    pub fn of(object: &'a Object) -> Self {
        let [labels, annotations] = KeyKind::BOTH.map(|kind| Some(kind.of(&object.root())));
        Self { labels, annotations }
    }

    pub fn get(&self, kind: KeyKind) -> Option<&Field<'a>> {
        match kind {
            KeyKind::Label => self.labels.as_ref(),
            KeyKind::Annotation => self.annotations.as_ref(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (KeyKind, &Field<'a>)> {
        KeyKind::BOTH.into_iter().filter_map(|kind| Some((kind, self.get(kind)?)))
    }

    fn beside(
        place: &Found<'a>,
        labels: Option<&FieldPath>,
        annotations: Option<&FieldPath>,
    ) -> Self {
        Self {
            labels: labels.and_then(|path| place.beside(path)),
            annotations: annotations.and_then(|path| place.beside(path)),
        }
    }
}

/// The fields of a custom resource that its operator writes into its Namespace.
pub fn namespace_maps<'a>(object: &'a Object, catalog: &Catalog) -> Option<Maps<'a>> {
    let row = catalog.row(object.identity.kind())?.namespace.as_ref()?;
    Some(Maps::beside(&Found::whole(object.root()), Some(&row.labels), Some(&row.annotations)))
}

/// Services that an operator will make, and that share their metadata.
pub struct MadeService<'a> {
    pub row: &'a ServiceRow,
    pub names: Vec<String>,
    pub maps: Maps<'a>,
    /// The list that lacks an item for this Service. `maps` are then relative to that item.
    pub missing_from: Option<Field<'a>>,
}

pub fn made_services<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<MadeService<'a>> {
    let mut services = Vec::new();
    for row in catalog.row(object.identity.kind()).into_iter().flat_map(|row| &row.services) {
        let Some(path) = row.list.as_ref().or(row.labels.as_ref()).or(row.annotations.as_ref())
        else {
            continue;
        };
        for place in path.find(&object.root()).into_iter().filter(|place| row.applies(place)) {
            let names = row.names.iter().flat_map(|name| name.names(&place));
            if row.list.is_some() {
                services.extend(names.map(|name| in_list(row, &place.field, name)));
            } else {
                let maps = Maps::beside(&place, row.labels.as_ref(), row.annotations.as_ref());
                let (names, missing_from) = (names.collect(), None);
                services.push(MadeService { row, names, maps, missing_from });
            }
        }
    }
    services
}

fn in_list<'a>(row: &'a ServiceRow, list: &Field<'a>, name: String) -> MadeService<'a> {
    let item = list.item_named(&name);
    let missing_from = item.is_none().then(|| list.clone());
    let item = item.unwrap_or(Field::root(&serde_json::Value::Null));
    let inside = |path: &Option<FieldPath>| path.as_ref()?.fields(&item).pop();
    let maps = Maps { labels: inside(&row.labels), annotations: inside(&row.annotations) };
    MadeService { row, names: vec![name], maps, missing_from }
}

/// The maps of a custom resource that look like a Service's keys, if no row lists its Services.
pub fn stray_service_maps<'a>(object: &'a Object, catalog: &Catalog) -> Vec<(KeyKind, Field<'a>)> {
    let kind = object.identity.kind();
    if !kind.is_custom() || catalog.row(kind).is_some() {
        return Vec::new();
    }
    let kind_of_keys = |field: &Field| {
        let steps = field.pointer.tokens().flat_map(|step| words_of(&step.decoded()));
        // This reads `serviceLabels`, `service.labels` and `serviceTemplate.metadata.labels` alike.
        let words = steps.filter(|word| !matches!(&**word, "METADATA" | "TEMPLATE" | "EXTRA"));
        match words.collect::<Vec<_>>().last_chunk()?.each_ref().map(String::as_str) {
            ["SERVICE" | "SVC" | "EXPOSE", "LABELS"] => Some(KeyKind::Label),
            ["SERVICE" | "SVC" | "EXPOSE", "ANNOTATIONS"] => Some(KeyKind::Annotation),
            _ => None,
        }
    };
    let maps = object.root().get("spec").descendants().filter(|field| field.value.is_object());
    maps.filter_map(|field| Some((kind_of_keys(&field)?, field))).collect()
}
