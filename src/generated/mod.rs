//! A value is generated if two renders of one chart differ in it. This module finds those values,
//! and works out which of their live values can be kept.
//!
//! 1. `renders` compares the two renders. Each field that differs gives a `template`: fixed text
//!    with holes, found by `align`.
//! 2. Each hole is paired with the live value of the same role (`roles`): by `document` in an object
//!    or in YAML and JSON text, and by `sites` and `lines` in any other text.
//! 3. `values` gathers the holes that are `copies` of one value.
//! 4. `keeping` decides for each value, fills the templates, and checks each result.

mod align;
mod certificate;
mod certificate_sets;
mod copies;
mod difference;
mod document;
mod extent;
mod hashes;
mod hole;
mod keeping;
mod lines;
mod removed;
mod renders;
mod roles;
mod sites;
mod template;
#[cfg(test)]
mod tests;
mod tokens;
mod usage;
mod values;

use std::collections::HashSet;

use itertools::Itertools;

use crate::catalog::Catalog;
use crate::manifest::Objects;
pub use certificate::Certificate;
pub use hashes::Password;
pub use hole::{Counterpart, Doubt, looks_like_a_time};
pub use keeping::{Access, Keeping, Standing};
pub use renders::{Generated, Mismatch, Renders, Twins, live_texts, twins};
pub use usage::Usage;

/// The fields of `first` that hold a generated credential, or a checksum of one.
pub fn fields<'a>(
    first: &'a Objects,
    second: &'a Objects,
    catalog: &Catalog,
) -> Result<Vec<Generated<'a>>, Mismatch> {
    let twins = twins(&first.iter().collect_vec(), &second.iter().collect_vec())?;
    let renders = Renders::compare(&twins, catalog)?;
    let wanted = renders.with_credentials();
    let fields = renders.fields.into_iter().enumerate();
    Ok(fields.filter(|(index, _)| wanted.contains(index)).map(|(_, field)| field).collect())
}

impl Renders<'_> {
    /// The indices of the fields that hold a credential, and of the checksums if there is any.
    pub fn with_credentials(&self) -> HashSet<usize> {
        let values = values::values(self);
        let credentials = values.iter().filter(|value| value.is_credential);
        let mut found: HashSet<_> = credentials.flat_map(values::Value::fields).collect();
        if !found.is_empty() {
            found.extend(self.fields.iter().positions(|field| field.usage == Usage::Checksum));
        }
        found
    }
}
