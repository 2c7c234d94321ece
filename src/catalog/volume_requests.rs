//! Custom resources that ask for a volume in a way that no row describes.

use super::other_storage::is_about_other_storage;
use super::rows::Catalog;
use super::{BUCKET_WORDS, claims};
use crate::manifest::{Field, Object, Quantity};

/// With one of these in its own name or in its block's, a size is that of a volume.
const VOLUME_WORDS: [&str; 5] = ["storage", "volume", "persisten", "pvc", "claim"];
const SIZE_WORDS: [&str; 2] = ["size", "capacity"];
/// A size in or under a field with one of these in its name is a limit, or is of no PVC.
const OTHER_WORDS: [&str; 16] = [
    "limit",
    "quota",
    "hard",
    "max",
    "min",
    "emptydir",
    "ephemeral",
    "memory",
    "root",
    "boot",
    "blockdevice",
    "machine",
    "cache",
    "retention",
    "chunk",
    "block",
];

/// The sizes with which `object` plainly asks for a volume that is no known claim.
pub fn volume_requests<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Field<'a>> {
    let is_a_size = |field: &Field| {
        field.str().is_some_and(|text| {
            text.ends_with(['i', 'G', 'T'])
                && Quantity::parse(text).is_some()
                && !text.starts_with('0')
        })
    };
    let is_on = |size: &Field| switches(object, size).all(|switch| *switch.value != false);
    let mut sizes = possible_sizes(object, catalog);
    sizes.retain(|size| is_a_size(size) && is_on(size));
    sizes
}

/// All that `volume_requests` reads.
pub fn volume_request_inputs<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Field<'a>> {
    let sizes = possible_sizes(object, catalog);
    let switches = sizes.iter().flat_map(|size| switches(object, size)).filter(Field::is_set);
    switches.chain(sizes.clone()).collect()
}

/// By their names alone.
fn possible_sizes<'a>(object: &'a Object, catalog: &'a Catalog) -> Vec<Field<'a>> {
    let (root, row) = (object.root(), catalog.row(object.identity.kind()));
    let is_described = catalog.knows_the_claims_of(object.identity.kind());
    if !object.identity.kind().is_custom() || is_described || is_about_other_storage(object) {
        return Vec::new();
    }
    let fields = root.get("spec").descendants();
    let mut sizes: Vec<_> = fields.filter(|it| it.value.is_string() && names_a_size(it)).collect();
    if !sizes.is_empty() {
        let others = row.iter().flat_map(|row| &row.not_claims).flat_map(|path| path.fields(&root));
        let known = claims(object, catalog).into_iter().map(|claim| claim.spec);
        let known: Vec<_> = known.chain(others).collect();
        sizes.retain(|size| !known.iter().any(|known| size.pointer.starts_with(&known.pointer)));
    }
    sizes
}

fn names_a_size(field: &Field) -> bool {
    let has = |name: &str, words: &[&str]| words.iter().any(|word| name.contains(word));
    let key = field.key().to_lowercase();
    if !key.ends_with("storage") && !has(&key, &SIZE_WORDS) {
        return false;
    }
    let path = field.pointer.as_str().to_lowercase();
    // That is Kubernetes' own shape: a claim, unless a row says otherwise.
    if path.ends_with("/resources/requests/storage") {
        return false;
    }
    let mut nearest = path.rsplit('/').filter(|name| name.parse::<usize>().is_err()).take(2);
    // The values of a chart are the business of the tool that renders it.
    let is_other = |name: &str| {
        name == "values"
            || has(name, &BUCKET_WORDS)
            || OTHER_WORDS.iter().any(|word| name.starts_with(word) || name.ends_with(word))
    };
    nearest.any(|name| has(name, &VOLUME_WORDS)) && !path.split('/').any(is_other)
}

/// The `enabled` of each block around `size`.
fn switches<'a>(object: &'a Object, size: &Field) -> impl Iterator<Item = Field<'a>> + use<'a> {
    let blocks = std::iter::successors(size.pointer.parent(), |pointer| pointer.parent());
    let switches = blocks.map(|block| object.root().follow(block).get("enabled"));
    switches.collect::<Vec<_>>().into_iter()
}
