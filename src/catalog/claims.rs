//! Every place where an object asks for a volume.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::other_storage::BUCKET_WORDS;
use super::row::ClaimRow;
use super::rows::Catalog;
use super::template::{Fit, NamePattern, NameTemplate};
use super::{Row, is_about_other_storage};
use crate::manifest::{Field, FieldPath, Found, Kind, Object, Pointer, PointerBuf, keys, names};

const CLASS: &str = "storageClassName";
const SIZE: &str = "resources.requests.storage";

pub struct Claim<'a> {
    pub name: String,
    /// The map that holds the class.
    pub spec: Field<'a>,
    pub class_field: Field<'a>,
    /// A weaker field that can name the class too.
    alias: Option<Field<'a>>,
    /// The `metadata` beside `spec`; null where the operator's own format has none.
    pub metadata: Field<'a>,
    /// The fields that can hold the size, the strongest first. There is at least one.
    pub size_fields: Vec<Field<'a>>,
    pub default_size: Option<&'a str>,
    /// Its operator grows the PVCs when the size grows.
    pub resizes: bool,
    /// What `spec` must hold beside the class, if it has to be created.
    pub defaults: Option<&'a Map<String, Value>>,
    pub lifetime: Lifetime,
    /// The names of the PVCs that are made from it, where those are known.
    pub pvcs: Vec<NamePattern>,
    /// The fields that those names are made of.
    name_parts: Vec<Field<'a>>,
    /// The fields that decide whether this is a claim at all.
    pub conditions: Vec<Field<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lifetime {
    /// The object is the PVC.
    Itself,
    /// PVCs are made from it once, and outlive their pods.
    Template,
    /// Each pod or run gets a new PVC, so it may change freely.
    Temporary,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class<'a> {
    /// The cluster's default is taken.
    Unset,
    /// `""`: only a volume of no class will do.
    Empty,
    Named(&'a str),
}

impl<'a> Class<'a> {
    pub fn of(name: Option<&'a str>) -> Self {
        name.map_or(
            Self::Unset,
            |name| if name.is_empty() { Self::Empty } else { Self::Named(name) },
        )
    }

    pub fn name(self) -> Option<&'a str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}

impl std::fmt::Display for Class<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Unset => "(unset)",
            Self::Empty => "\"\"",
            Self::Named(name) => name,
        })
    }
}

impl<'a> Claim<'a> {
    fn new(object: &'a Object, class_field: Field<'a>) -> Self {
        let root = object.root();
        let spec = root.follow(parent(&class_field.pointer));
        // The `metadata` beside a custom resource's own `spec` is not that of a claim.
        let is_spec = spec.pointer.last().is_some_and(|key| key.encoded() == "spec")
            && (spec.pointer.count() > 1 || !object.identity.kind().is_custom());
        let holder = if is_spec { root.follow(parent(&spec.pointer)) } else { spec.clone() };
        let metadata = holder.get("metadata");
        // Else the volume, replica set or pool that it belongs to.
        let ancestors = std::iter::successors(Some(&*spec.pointer), |pointer| pointer.parent());
        let enclosing = ancestors.filter_map(|pointer| root.follow(pointer).value["name"].as_str());
        let name = metadata.value["name"].as_str().into_iter().chain(enclosing).next();
        let name = name.unwrap_or(&object.identity.name).to_owned();
        let lifetime = match spec.pointer.as_str() {
            _ if object.is(Kind::PVC) => Lifetime::Itself,
            path if path.contains("/ephemeral") => Lifetime::Temporary,
            _ => Lifetime::Template,
        };
        Self {
            name,
            size_fields: vec![spec.at(SIZE)],
            spec,
            class_field,
            alias: None,
            metadata,
            default_size: None,
            resizes: false,
            defaults: None,
            lifetime,
            pvcs: Vec::new(),
            name_parts: Vec::new(),
            conditions: Vec::new(),
        }
    }

    pub fn of_pvc(pvc: &'a Object) -> Self {
        Self::new(pvc, pvc.root().get("spec").get(CLASS))
    }

    /// Whether one of the present replicas has `pvc`.
    pub fn uses(&self, pvc: &str) -> bool {
        self.pvcs.iter().any(|pattern| pattern.fit(pvc) == Some(Fit::InUse))
    }

    /// The fields that can name the class, the strongest first.
    pub fn possible_class_fields(&self) -> Vec<Field<'a>> {
        let beta = self.metadata.get("annotations").get(keys::BETA_STORAGE_CLASS);
        [beta, self.class_field.clone()].into_iter().chain(self.alias.clone()).collect()
    }

    /// The usual field, and each other one that names a class.
    pub fn class_fields(&self) -> Vec<Field<'a>> {
        let mut fields = self.possible_class_fields();
        fields.retain(|field| field.is_set() || field.pointer == self.class_field.pointer);
        fields
    }

    pub fn class(&self) -> Class<'a> {
        Class::of(self.class_fields().iter().find_map(Field::str))
    }

    /// The one that counts, or the usual one.
    pub fn size_field(&self) -> &Field<'a> {
        self.size_fields.iter().find(|field| field.has_content()).unwrap_or(&self.size_fields[0])
    }

    pub fn size(&self) -> Option<String> {
        self.size_field().text().or(self.default_size.map(Into::into))
    }

    /// What ties this claim to particular volumes, if anything does. An operator's own fields may
    /// stand around a claim template that does.
    pub fn static_binding(&self) -> Option<&'static str> {
        let is_template = |field: &Field| {
            let key = field.key().to_lowercase();
            key.contains("claim")
                || key.contains("pvc")
                || self.alias.iter().any(|alias| alias.pointer.starts_with(&field.pointer))
        };
        let templates = self.spec.children().filter(is_template);
        let specs = templates.flat_map(|template| [template.get("spec"), template]);
        let specs: Vec<_> = specs.chain([self.spec.clone()]).collect();
        let asks_for_none = match self.class() {
            Class::Unset => specs.iter().any(|spec| spec.value[CLASS] == ""),
            class => class == Class::Empty,
        };
        let ties =
            [("volumeName", "names its volume"), ("selector", "selects its volume by label")];
        let is_tied = |key| specs.iter().any(|spec| spec.get(key).has_content());
        (ties.into_iter().find(|(key, _)| is_tied(key)).map(|(_, why)| why))
            .or(asks_for_none.then_some("asks for no class (\"\")"))
    }
}

pub fn claims<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Claim<'a>> {
    let (root, row) = (object.root(), catalog.row(object.identity.kind()));
    let listed: Vec<_> = listed(object, row).collect();
    let mut by_shape = unlisted(object, row);
    for (claim, ..) in &listed {
        let fields = claim.possible_class_fields();
        by_shape.retain(|class| fields.iter().all(|field| field.pointer != *class));
    }
    let resizes = row
        .iter()
        .flat_map(|row| &row.resizes)
        .any(|resizes| resizes.holds(&Found::whole(root.clone())));
    let mut claims: Vec<_> = (listed.into_iter())
        .filter(|(claim, row, place)| {
            (row.create || claim.spec.value.is_object()) && row.applies(place)
        })
        .map(|(claim, row, place)| Claim {
            resizes: row.resizes.as_ref().map_or(resizes, |own| own.holds(&place)),
            ..claim
        })
        .chain(
            by_shape
                .iter()
                .map(|class| Claim { resizes, ..Claim::new(object, root.follow(class)) }),
        )
        .collect();
    let Some(row) = row else { return claims };
    let is_under = |paths: &[FieldPath], claim: &Claim| {
        let mut fields = paths.iter().flat_map(|path| path.fields(&root));
        fields.any(|field| claim.class_field.pointer.starts_with(&field.pointer))
    };
    claims.retain(|claim| !is_under(&row.not_claims, claim));
    for claim in claims.iter_mut().filter(|claim| is_under(&row.temporary, claim)) {
        claim.lifetime = Lifetime::Temporary;
    }
    claims
}

/// The templates whose PVCs outlive their pods.
pub fn lasting_claims<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Claim<'a>> {
    claims(object, catalog)
        .into_iter()
        .filter(|claim| claim.lifetime == Lifetime::Template)
        .collect()
}

/// Every field that shows what claims an object has, also where a row's conditions rule one out.
pub fn claim_inputs<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Field<'a>> {
    let listed = listed(object, catalog.row(object.identity.kind())).map(|(claim, ..)| claim);
    let inputs = |claim: Claim<'a>| {
        let spec = (!object.identity.kind().is_custom()).then(|| claim.spec.clone());
        let class = claim.possible_class_fields().into_iter();
        let metadata = (claim.lifetime != Lifetime::Itself).then_some(claim.metadata);
        class
            .chain(spec)
            .chain(claim.size_fields)
            .chain(metadata)
            .chain(claim.name_parts)
            .chain(claim.conditions)
    };
    listed.chain(claims(object, catalog)).flat_map(inputs).collect()
}

/// The fields of a custom resource that look like a storage class, and that nothing accounts for.
pub fn stray_class_fields<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Field<'a>> {
    let (root, row) = (object.root(), catalog.row(object.identity.kind()));
    let may_have_one = object.identity.kind().is_custom() && !is_about_other_storage(object);
    let is_open = |key: &str| may_have_one && !matches!(key, "metadata" | "status");
    let looks_so = |field: &Field| {
        let key = field.key().to_lowercase().replace(['_', '-'], "");
        let blocks = parent(&field.pointer).as_str().rsplit('/').take(2).map(str::to_lowercase);
        (key.ends_with("storageclass") || key.ends_with("storageclassname"))
            && field
                .str()
                .map_or(!field.is_set(), |name| name.is_empty() || names::is_subdomain(name))
            && !blocks.cartesian_product(BUCKET_WORDS).any(|(block, word)| block.contains(word))
    };
    let fields =
        root.entries().filter(|(key, _)| is_open(key)).flat_map(|entry| entry.1.descendants());
    let mut fields: Vec<_> = fields.filter(looks_so).collect();
    if !fields.is_empty() {
        let known = listed(object, row).map(|(claim, ..)| claim).chain(claims(object, catalog));
        let others = row.iter().flat_map(|row| &row.not_claims).flat_map(|path| path.fields(&root));
        let known: Vec<_> =
            known.flat_map(|claim| claim.possible_class_fields()).chain(others).collect();
        fields.retain(|field| !known.iter().any(|known| field.pointer.starts_with(&known.pointer)));
    }
    fields
}

/// Each place that `row` names, whether or not it holds a claim.
fn listed<'a>(
    object: &'a Object,
    row: Option<&'a Row>,
) -> impl Iterator<Item = (Claim<'a>, &'a ClaimRow, Found<'a>)> {
    let claim = move |row: &'a ClaimRow, place: Found<'a>| {
        let beside = |path: &Option<FieldPath>| place.beside(path.as_ref()?);
        let first = beside(&row.first_ordinal).and_then(|field| field.value.as_u64()).unwrap_or(0);
        let conditions = row.when.iter().chain(&row.unless);
        let usual = Claim::new(object, place.field.clone());
        let alias = beside(&row.alias);
        let beside_alias =
            alias.iter().map(|alias| object.root().follow(parent(&alias.pointer)).at(SIZE));
        let size_fields = beside(&row.size).map_or(usual.size_fields, |size| vec![size]);
        let claim = Claim {
            size_fields: size_fields.into_iter().chain(beside_alias).collect(),
            default_size: row.default_size.as_deref(),
            defaults: row.defaults.as_ref(),
            name: row.name.as_ref().and_then(|name| name.names(&place).pop()).unwrap_or(usual.name),
            alias,
            pvcs: row.pvcs.iter().map(|template| template.pattern(&place, first)).collect(),
            name_parts: (row.pvcs.iter().flat_map(NameTemplate::paths).chain(&row.first_ordinal))
                .flat_map(|path| place.all_beside(path))
                .collect(),
            conditions: conditions
                .flat_map(|condition| place.all_beside(&condition.path))
                .collect(),
            ..usual
        };
        (claim, row, place)
    };
    row.into_iter().flat_map(|row| &row.claims).flat_map(move |row| {
        row.class.find(&object.root()).into_iter().map(move |place| claim(row, place))
    })
}

/// The class fields that need no row: by their shape in a custom resource, and else in pods.
fn unlisted(object: &Object, row: Option<&Row>) -> Vec<PointerBuf> {
    let (root, mut found) = (object.root(), Vec::new());
    if object.identity.kind().is_custom() {
        for (_, field) in root.entries().filter(|(key, _)| !matches!(*key, "metadata" | "status")) {
            find_by_shape(field.value, &mut field.pointer.clone(), &mut found);
        }
        return found;
    }
    (row.iter().flat_map(|row| &row.pods).flat_map(|pod| &pod.template))
        .flat_map(|template| template.fields(&root))
        .flat_map(|template| template.at("spec.volumes").items())
        .map(|volume| volume.at("ephemeral.volumeClaimTemplate"))
        .filter(|holder| holder.value.is_object())
        .map(|holder| holder.get("spec").get(CLASS).pointer)
        .collect()
}

/// Collects the class field of each map that holds `resources.requests.storage`.
fn find_by_shape(value: &Value, pointer: &mut PointerBuf, found: &mut Vec<PointerBuf>) {
    if !value["resources"]["requests"]["storage"].is_null() {
        return found.push(pointer.with_trailing_token(CLASS));
    }
    let keys = value.as_object().into_iter().flatten().map(|(key, child)| (key.into(), child));
    let indices =
        value.as_array().into_iter().flatten().enumerate().map(|(i, child)| (i.into(), child));
    for (token, child) in
        keys.chain(indices).filter(|(_, child)| child.is_object() || child.is_array())
    {
        let token: json_patch::jsonptr::Token = token;
        pointer.push_back(token);
        find_by_shape(child, pointer, found);
        pointer.pop_back();
    }
}

fn parent(pointer: &Pointer) -> &Pointer {
    pointer.parent().unwrap_or(pointer)
}
