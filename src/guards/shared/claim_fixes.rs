//! What the storage guards share: the fields that they read, and putting live values back.

use json_patch::PatchOperation;

use super::volumes::STATUS;
use crate::catalog::{Claim, Class, claim_inputs, claims, lasting_claims};
use crate::changeset::{Known, LiveClaim};
use crate::findings::{Finding, Severity};
use crate::guards::{Fields, GuardContext, Hazard, Read};
use crate::manifest::{Kind, Object, Quantity};

pub const CLAIMS: Fields = Fields::Found(|context, object| claim_inputs(object, context.catalog));
pub const PVCS: Read = Read::List(Kind::PVC, &[CLAIMS, STATUS], |context, object| {
    !lasting_claims(object, context.catalog).is_empty()
});
pub const CLASSES: Read =
    Read::List(Kind::STORAGE_CLASS, &[Fields::At("allowVolumeExpansion")], has_claims);

pub fn has_claims(context: &GuardContext, object: &Object) -> bool {
    !claims(object, context.catalog).is_empty()
}

/// Why a PVC of `class` cannot grow, if that is so. `neighbour` is any object in its namespace.
pub fn obstacle_to_growth(
    context: &GuardContext,
    class: Class,
    neighbour: &Object,
) -> Known<Option<String>> {
    let Some(name) = class.name() else { return Ok(Some("it has no class".into())) };
    let expands = match context
        .rendered_of_kind(Kind::STORAGE_CLASS)
        .find(|class| class.identity.name == name)
    {
        Some(class) => Some(class.root().get("allowVolumeExpansion")),
        None => {
            let classes = context.list(Kind::STORAGE_CLASS, &neighbour.identity)?;
            let class = classes.into_iter().find(|class| class.identity().name == name);
            class.map(|class| class.root().get("allowVolumeExpansion").read()).transpose()?
        }
    };
    let is_fixed = expands.is_some_and(|field| *field.value != true);
    Ok(is_fixed.then(|| format!("class {name} does not allow expansion")))
}

/// For a chart that names no class, where a rule or an earlier value has set one.
pub fn name_the_class(live: Class) -> String {
    format!(
        "set the class {live} in the chart's values; without unclobber, the upgrade needs it there"
    )
}

/// Fixes `harm` by keeping `what` is live. It warns, since the user asked for something else.
pub fn keep_live(what: &str, harm: Finding, fix: Vec<PatchOperation>) -> Hazard {
    let (how, severity) = (format!("keeps the live {what}"), Severity::Warning);
    Hazard::Fixable { harm, fix, how, severity }
}

/// A claim's live size and its new one, where the two differ.
pub struct Resize {
    pub old: String,
    pub new: String,
    pub amount: Quantity,
    pub grows: bool,
}

impl Resize {
    pub fn between(live: &LiveClaim, claim: &Claim) -> Known<Option<Self>> {
        let size = |text: Option<String>| Quantity::parse(text.as_ref()?).zip(text);
        let sizes = size(live.size()?).zip(size(claim.size())).filter(|(a, b)| a.0 != b.0);
        Ok(sizes.map(|((was, old), (amount, new))| Self { old, new, amount, grows: amount > was }))
    }
}
