//! Every place where an object asks for a volume.

use serde_json::Value;

use crate::manifest::{Field, Kind, Object, Pointer, PointerBuf, keys};
use crate::operators::{ClaimRow, FieldPath, Fit, Found, NamePattern, Operators, Row};

const CLASS: &str = "storageClassName";

pub struct Claim<'a> {
    pub name: String,
    /// The map that holds the class.
    pub spec: Field<'a>,
    pub class_field: Field<'a>,
    /// A weaker field that can name the class too.
    alias: Option<Field<'a>>,
    /// The `metadata` beside `spec`; null where the operator's own format has none.
    pub metadata: Field<'a>,
    pub size: Field<'a>,
    pub lifetime: Lifetime,
    /// The names of the PVCs that are made from it, where those are known.
    pub pvcs: Vec<NamePattern>,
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
        let is_spec = spec.pointer.last().is_some_and(|key| key.encoded() == "spec");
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
        let is_per_replica = object.is(Kind::STATEFUL_SET) && lifetime == Lifetime::Template;
        let pvcs = Vec::from_iter(is_per_replica.then(|| replica_claims(object, &name)));
        Self {
            name,
            size: spec.at("resources.requests.storage"),
            spec,
            class_field,
            alias: None,
            metadata,
            lifetime,
            pvcs,
        }
    }

    pub fn of_pvc(pvc: &'a Object) -> Self {
        Self::new(pvc, pvc.root().get("spec").get(CLASS))
    }

    /// Whether `pvc` has the name of one that is made from this claim.
    pub fn fit(&self, pvc: &Object) -> Option<Fit> {
        self.pvcs.iter().filter_map(|pattern| pattern.fit(&pvc.identity.name)).min()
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
        match self.class_fields().iter().find_map(Field::str) {
            None => Class::Unset,
            Some("") => Class::Empty,
            Some(name) => Class::Named(name),
        }
    }

    /// What ties this claim to particular volumes, if anything does.
    pub fn static_binding(&self) -> Option<&'static str> {
        let ties =
            [("volumeName", "names its volume"), ("selector", "selects its volume by label")];
        let alias_spec = self
            .alias
            .as_ref()
            .and_then(|alias| alias.pointer.strip_prefix(&self.spec.pointer)?.parent());
        let specs = [Some(self.spec.clone()), alias_spec.map(|pointer| self.spec.follow(pointer))];
        let is_tied = |key| specs.iter().flatten().any(|spec| spec.get(key).has_content());
        (ties.into_iter().find(|(key, _)| is_tied(key)).map(|(_, why)| why))
            .or((self.class() == Class::Empty).then_some("asks for no class (\"\")"))
    }
}

pub fn claims<'a>(object: &'a Object, operators: &'a Operators) -> Vec<Claim<'a>> {
    let kind = object.identity.kind();
    if kind.is_custom() {
        return in_custom_resource(object, operators.row(kind));
    }
    let mut holders = match kind {
        Kind::PVC => vec![object.root()],
        Kind::STATEFUL_SET => object.root().at("spec.volumeClaimTemplates").items().collect(),
        _ => Vec::new(),
    };
    if let Some(template) = kind.pod_template() {
        let volumes = object.root().at(template).at("spec.volumes").items();
        holders.extend(volumes.map(|volume| volume.at("ephemeral.volumeClaimTemplate")));
    }
    holders.retain(|holder| holder.value.is_object());
    holders.iter().map(|holder| Claim::new(object, holder.get("spec").get(CLASS))).collect()
}

fn replica_claims(stateful_set: &Object, template: &str) -> NamePattern {
    let number = |path, default| stateful_set.root().at(path).value.as_u64().unwrap_or(default);
    let first = number("spec.ordinals.start", 0);
    let ordinals = first..first.saturating_add(number("spec.replicas", 1));
    NamePattern::numbered(format!("{template}-{}-", stateful_set.identity.name), ordinals)
}

fn in_custom_resource<'a>(object: &'a Object, row: Option<&'a Row>) -> Vec<Claim<'a>> {
    let root = object.root();
    let listed: Vec<(&ClaimRow, Found)> = (row.iter().flat_map(|row| &row.claims))
        .flat_map(|row| row.class.find(&root).into_iter().map(move |place| (row, place)))
        .collect();
    let mut by_shape = Vec::new();
    for (_, field) in root.entries().filter(|(key, _)| !matches!(*key, "metadata" | "status")) {
        find_by_shape(field.value, &mut field.pointer.clone(), &mut by_shape);
    }
    for (row, place) in &listed {
        let alias =
            row.alias.as_ref().and_then(|path| place.beside(path)).map(|field| field.pointer);
        by_shape.retain(|class| *class != place.field.pointer && Some(class) != alias.as_ref());
    }

    let mut claims: Vec<_> =
        listed.iter().filter_map(|(row, place)| from_row(object, row, place)).collect();
    claims.extend(by_shape.iter().map(|class| Claim::new(object, root.follow(class))));
    let Some(row) = row else { return claims };
    let is_under = |paths: &[FieldPath], claim: &Claim| {
        paths
            .iter()
            .flat_map(|path| path.fields(&root))
            .any(|field| claim.class_field.pointer.starts_with(&field.pointer))
    };
    claims.retain(|claim| !is_under(&row.not_claims, claim));
    for claim in claims.iter_mut().filter(|claim| is_under(&row.temporary, claim)) {
        claim.lifetime = Lifetime::Temporary;
    }
    claims
}

fn from_row<'a>(object: &'a Object, row: &'a ClaimRow, place: &Found<'a>) -> Option<Claim<'a>> {
    let mut claim = Claim::new(object, place.field.clone());
    if let Some(name) = row.name.as_ref().and_then(|name| name.names(place).pop()) {
        claim.name = name;
    }
    claim.pvcs = row.pvcs.iter().map(|template| template.pattern(place)).collect();
    claim.alias = row.alias.as_ref().and_then(|path| place.beside(path));
    if let Some(size) = row.size.as_ref().and_then(|path| place.beside(path)) {
        claim.size = size;
    }
    ((row.create || claim.spec.value.is_object()) && row.applies(place)).then_some(claim)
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
