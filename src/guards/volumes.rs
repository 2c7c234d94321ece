//! What stands behind a PVC, and so what deleting it would lose.

use std::fmt;

use itertools::Itertools;

use super::{Fields, GuardContext, Read, if_known};
use crate::catalog::Claim;
use crate::changeset::{Known, Live, LiveClaim};
use crate::manifest::{Identity, Kind, Quantity};

const POLICY: &str = "spec.persistentVolumeReclaimPolicy";
const CAPACITY: &str = "status.capacity.storage";
pub const VOLUMES: Read = Read::Get(Kind::VOLUME, &[Fields::At(POLICY)]);
pub const STATUS: Fields = Fields::Found(|_, object| {
    let paths = ["status.phase", CAPACITY].into_iter().filter(|_| object.is(Kind::PVC));
    paths.map(|path| object.root().at(path)).collect()
});

pub struct Volume<'a> {
    pub claim: &'a Identity,
    size: Option<String>,
    /// The PersistentVolume, once the claim is bound.
    pub name: Option<&'a str>,
    pub policy: Option<Reclaim>,
}

#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumString)]
pub enum Reclaim {
    Delete,
    Recycle,
    Retain,
}

impl<'a> Volume<'a> {
    pub fn of(context: &GuardContext<'a>, pvc: &'a Live) -> Known<Self> {
        let capacity = pvc.root().at(CAPACITY).read().ok().and_then(|field| field.text());
        let name = pvc.root().at("spec.volumeName").str().unwrap_or_default();
        let volume = name.map(|name| context.get(&Identity::new(Kind::VOLUME, None, name)));
        Ok(Self {
            claim: pvc.identity(),
            size: capacity.or_else(|| LiveClaim::of_pvc(pvc).size().ok()?),
            name,
            policy: if_known(volume.transpose())?.flatten().flatten().and_then(reclaim_policy),
        })
    }

    /// The existing PVCs of a template, in use or not.
    pub fn of_template(
        context: &GuardContext<'a>,
        owner: &Identity,
        claim: &Claim,
    ) -> Known<Vec<Self>> {
        Self::of_all(context, if_known(context.pvcs_of(owner, claim))?.unwrap_or_default())
    }

    /// All are asked before any fails, so that their volumes are fetched in one round.
    pub fn of_all(context: &GuardContext<'a>, pvcs: Vec<&'a Live>) -> Known<Vec<Self>> {
        pvcs.into_iter().map(|pvc| Self::of(context, pvc)).collect_vec().into_iter().collect()
    }
}

pub fn reclaim_policy(volume: &Live) -> Option<Reclaim> {
    volume.root().at(POLICY).str().ok()??.parse().ok()
}

/// What the volume has really been given, which can be more or less than its claim asks for.
pub fn capacity(pvc: &Live) -> Option<Quantity> {
    Quantity::of(&pvc.root().at(CAPACITY).read().ok()?)
}

impl Reclaim {
    pub fn effect(policy: Option<Self>) -> String {
        match policy {
            Some(Self::Retain) => {
                "reclaim policy Retain keeps the data, but no claim will find it".into()
            }
            Some(policy) => format!("reclaim policy {policy} destroys the data"),
            None => "reclaim policy cannot be read, and may destroy the data".into(),
        }
    }
}

impl fmt::Display for Volume<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "PVC {} ({}",
            self.claim.name,
            self.size.as_deref().unwrap_or("size unknown")
        )?;
        match self.name {
            Some(name) => {
                write!(formatter, " on volume {name}, whose {})", Reclaim::effect(self.policy))
            }
            None => write!(formatter, ", not bound yet)"),
        }
    }
}
