//! A claim as the cluster holds it.

use crate::catalog::{
    Catalog, Claim, Class, Reference, claim_inputs, claims, lasting_claims, references,
};
use crate::changeset::{DoWithout, Known, Live, LiveField, Update};
use crate::manifest::{Field, Object};

pub struct LiveClaim<'a> {
    /// The strongest first.
    class_fields: Vec<LiveField<'a>>,
    size_fields: Vec<LiveField<'a>>,
    default_size: Option<String>,
}

impl<'a> LiveClaim<'a> {
    fn new(claim: &Claim, place: impl Fn(&Field) -> LiveField<'a>) -> Self {
        let class_fields = claim.possible_class_fields().iter().map(&place).collect();
        let size_fields = claim.size_fields.iter().map(&place).collect();
        Self { class_fields, size_fields, default_size: claim.default_size.map(Into::into) }
    }

    pub fn of_pvc(pvc: &'a Live) -> Self {
        Self::new(&Claim::of_pvc(&pvc.object), |field| pvc.root().follow(&field.pointer))
    }

    pub fn class(&self) -> Known<Class<'a>> {
        let first = self.class_fields.iter().find_map(|field| field.str().transpose());
        Ok(Class::of(first.transpose()?))
    }

    pub fn size(&self) -> Known<Option<String>> {
        for field in &self.size_fields {
            let field = field.read()?;
            if field.has_content() {
                return Ok(field.text());
            }
        }
        Ok(self.default_size.clone())
    }
}

impl Live {
    /// Its claim templates, if all that they are made of is known.
    pub fn lasting_claims<'a>(&'a self, catalog: &'a Catalog) -> Known<Vec<Claim<'a>>> {
        self.read_all(claim_inputs(&self.object, catalog))?;
        Ok(lasting_claims(&self.object, catalog))
    }

    pub fn references<'a>(&'a self, catalog: &Catalog) -> Known<Vec<Reference<'a>>> {
        let found = references(&self.object, catalog);
        self.read_all(found.iter().map(|reference| reference.field.clone()).collect())?;
        Ok(found)
    }

    /// The object, if all of the fields that `inputs` finds in it are known. The caller must read
    /// no other field.
    pub fn having<'a>(
        &'a self,
        inputs: impl FnOnce(&'a Object) -> Vec<Field<'a>>,
    ) -> Known<&'a Object> {
        self.read_all(inputs(&self.object)).map(|()| &self.object)
    }

    fn read_all(&self, fields: Vec<Field>) -> Known<()> {
        fields.iter().try_for_each(|field| self.root().follow(&field.pointer).read().map(drop))
    }
}

impl<'a> Update<'a> {
    /// The live claim at the place of `claim`, if there is one.
    pub fn live_claim(&self, claim: &Claim, catalog: &Catalog) -> Known<Option<LiveClaim<'a>>> {
        let class = self.live_at(&claim.class_field.pointer).read()?;
        let may_exist = claim.conditions.iter().any(|field| {
            self.live_at(&field.pointer)
                .read()
                .if_known("the claim is then guarded all the same")
                .is_none()
        });
        let mut live = claims(&self.live.object, catalog).into_iter();
        let is_it = |live: Claim| {
            live.possible_class_fields().iter().any(|field| field.pointer == class.pointer)
        };
        let exists = may_exist || live.any(is_it);
        Ok(exists.then(|| LiveClaim::new(claim, |field| self.live_at(&field.pointer))))
    }
}
