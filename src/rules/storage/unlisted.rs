//! Volumes that a rule cannot reach, since no row says where their class goes.

use serde_json::{Value, json};

use crate::catalog::class_fields::{self, Candidate, Guess};
use crate::catalog::{
    Catalog, claims, is_about_other_storage, schema, stray_class_fields, volume_requests,
};
use crate::changeset::{DoWithout, LiveView, Query};
use crate::manifest::{Field, FieldPath, Kind, Object, Objects, PointerBuf};
use crate::yaml;

pub struct Unlisted<'a> {
    /// Where the input shows it.
    pub field: Field<'a>,
    /// The class that it names now.
    pub class: Option<&'a str>,
    pub why: String,
    /// The item for the `claims` of a row.
    claim_row: Value,
    /// Nothing shows the name of the class field.
    is_a_guess: bool,
}

impl Unlisted<'_> {
    pub fn advice(&self, kind: Kind) -> Vec<String> {
        let row = json!([{"group": kind.group, "kind": kind.name, "claims": [self.claim_row]}]);
        let mut advice =
            vec![format!("add this to the config: `operators: {}`", yaml::inline(&row))];
        advice.extend(self.is_a_guess.then(|| {
            "the name of the class field is a guess; `unclobber operators --crds PATH` finds it in the CRD".into()
        }));
        advice.push("if this is no volume, list the field under the row's `notClaims`".into());
        advice
    }
}

/// The CRD that `find` would read.
pub fn query(object: &Object, catalog: &Catalog) -> Option<Query> {
    let kind = object.identity.kind();
    let is_described = catalog.knows_the_claims_of(kind);
    (kind.is_custom() && !is_described && !is_about_other_storage(object))
        .then(|| Query::definition_of(object))
}

pub fn find<'a>(
    object: &'a Object,
    objects: &Objects,
    catalog: &'a Catalog,
    live: Option<LiveView>,
) -> Vec<Unlisted<'a>> {
    let stray = stray_class_fields(object, catalog);
    if !stray.is_empty() {
        return stray.into_iter().map(|field| of_a_stray_class(object, field)).collect();
    }
    let sizes = volume_requests(object, catalog);
    let Some(schema) = schema_of(object, objects, catalog, live) else {
        return sizes.into_iter().map(|size| of_a_size(object, size)).collect();
    };
    let candidates = class_fields::candidates(schema);
    let by_schema = candidates.iter().flat_map(|it| of_a_candidate(object, it, &sizes, catalog));
    let in_open_blocks = sizes.iter().filter(|size| !schema::describes(schema, &size.pointer));
    by_schema.chain(in_open_blocks.map(|size| of_a_size(object, size.clone()))).collect()
}

fn schema_of<'a>(
    object: &Object,
    objects: &'a Objects,
    catalog: &Catalog,
    live: Option<LiveView<'a>>,
) -> Option<&'a Value> {
    let query = query(object, catalog)?;
    let in_the_cluster = || {
        let crd = live?.object(query).and_then(|crd| crd.map(|crd| crd.whole()).transpose());
        crd.if_known("the resource's own fields then decide").flatten()
    };
    let in_the_input =
        objects.of_kind(Kind::CRD).find(|crd| schema::defines(crd, object.identity.kind()));
    Some(schema::of_version(in_the_input.or_else(in_the_cluster)?, object.version()))
}

fn of_a_stray_class<'a>(object: &Object, field: Field<'a>) -> Unlisted<'a> {
    Unlisted {
        why: format!("{} looks like a storage class", field.key()),
        claim_row: json!({"class": row_path(object, &field)}),
        class: field.str().filter(|class| !class.is_empty()),
        is_a_guess: false,
        field,
    }
}

fn of_a_size<'a>(object: &Object, size: Field<'a>) -> Unlisted<'a> {
    let path = row_path(object, &size);
    let block = path.rsplit_once('.').map_or("spec", |(block, _)| block);
    Unlisted {
        why: format!("{path} asks for a volume"),
        claim_row: json!({"class": format!("{block}.storageClassName"), "size": path}),
        class: None,
        is_a_guess: true,
        field: size,
    }
}

/// Each place where `object` has the block that the class field of the CRD belongs to.
fn of_a_candidate<'a>(
    object: &'a Object,
    candidate: &Candidate,
    sizes: &[Field],
    catalog: &Catalog,
) -> Vec<Unlisted<'a>> {
    let (root, kind) = (object.root(), object.identity.kind());
    let (block, _) = candidate.parent_and_key();
    let (Ok(block), Ok(path)) = (block.parse::<FieldPath>(), candidate.path.parse::<FieldPath>())
    else {
        return Vec::new();
    };
    let guess = candidate.guess(kind, catalog);
    let is_excluded =
        catalog.row(kind).iter().flat_map(|row| &row.not_claims).any(|it| path.starts_with(it));
    if guess == Guess::ObjectStore || is_excluded {
        return Vec::new();
    }
    let known = claims(object, catalog);
    let asks = |block: &Field| {
        let has_a_size = sizes.iter().any(|size| size.pointer.starts_with(&block.pointer));
        let is_its_own_block = guess == Guess::Volume && block.pointer.count() > 1;
        let is_known = known.iter().any(|claim| claim.spec.pointer == block.pointer);
        let is_on = block.has_content() && block.value["enabled"] != false;
        !is_known && (has_a_size || (is_its_own_block && is_on))
    };
    let mut claim_row = json!({"class": candidate.path});
    if let Some(size) = candidate.size_path() {
        claim_row["size"] = size.into();
    }
    let unlisted = |block| Unlisted {
        field: block,
        class: path.fields(&root).first().and_then(Field::str),
        why: format!("its CRD has the storage class field {}", candidate.path),
        claim_row: claim_row.clone(),
        is_a_guess: false,
    };
    block.fields(&root).into_iter().filter(asks).map(unlisted).collect()
}

/// The path of `field` as a row writes it, with `[]` for any item of a list.
fn row_path(object: &Object, field: &Field) -> String {
    let (mut path, mut place) = (String::new(), object.root());
    for token in field.pointer.tokens() {
        match place.value {
            Value::Array(_) => path += "[]",
            _ => path += &format!(".{}", token.decoded()),
        }
        place = place.follow(&PointerBuf::from_tokens([token]));
    }
    path.trim_start_matches('.').into()
}
