//! What stands behind a PVC, and so what deleting it would lose.

use std::fmt;

use itertools::Itertools;

use crate::catalog::Claim;
use crate::changeset::{DoWithout, Known, Live, LiveClaim};
use crate::guards::{Fields, GuardContext, Read};
use crate::manifest::{Identity, Kind, Quantity};

const POLICY: &str = "spec.persistentVolumeReclaimPolicy";
const MAY_DESTROY: &str = "a reclaim policy that is not known counts as `Delete`";
const CAPACITY: &str = "status.capacity.storage";
pub const VOLUMES: Read = Read::Get(Kind::VOLUME, &[Fields::At(POLICY)]);
pub const STATUS: Fields = Fields::Found(|_, object| {
    if !object.is(Kind::PVC) {
        return Vec::new();
    }
    let paths = ["status.phase", CAPACITY].into_iter();
    paths.map(|path| object.root().at(path)).collect()
});

pub struct Volume<'a> {
    pub claim: &'a Identity,
    size: Option<String>,
    /// The PersistentVolume, once the claim is bound.
    pub name: Option<&'a str>,
    pub policy: Option<Reclaim>,
    is_unbound: bool,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Reclaim {
    Delete,
    Recycle,
    Retain,
}

impl<'a> Volume<'a> {
    pub fn of(context: &GuardContext<'a>, pvc: &'a Live) -> Known<Self> {
        const FOR_THE_MESSAGE: &str = "it is only for the message";
        let capacity = pvc.root().at(CAPACITY).read().if_known(FOR_THE_MESSAGE);
        let size = LiveClaim::of_pvc(pvc).size().if_known(FOR_THE_MESSAGE).flatten();
        let name = pvc.root().at("spec.volumeName").str().if_known(MAY_DESTROY).flatten();
        let volume = name.map(|name| context.get(&Identity::new(Kind::VOLUME, None, name)));
        let volume = volume.transpose().if_readable(MAY_DESTROY)?.flatten().flatten();
        Ok(Self {
            claim: pvc.identity(),
            size: capacity.and_then(|field| field.text()).or(size),
            name,
            policy: volume.and_then(reclaim_policy),
            is_unbound: is_unbound(pvc),
        })
    }

    /// Whether deleting the PVC may destroy data.
    pub fn is_at_risk(&self) -> bool {
        !self.is_unbound && self.policy != Some(Reclaim::Retain)
    }

    /// The existing PVCs of a template, in use or not.
    pub fn of_template(
        context: &GuardContext<'a>,
        owner: &Identity,
        claim: &Claim,
    ) -> Known<Vec<Self>> {
        let pvcs = context.pvcs_of(owner, claim).if_readable("they are only for the advice")?;
        Self::of_all(context, pvcs.unwrap_or_default())
    }

    /// All are asked before any fails, so that their volumes are fetched in one round.
    pub fn of_all(context: &GuardContext<'a>, pvcs: Vec<&'a Live>) -> Known<Vec<Self>> {
        pvcs.into_iter().map(|pvc| Self::of(context, pvc)).collect_vec().into_iter().collect()
    }
}

pub fn reclaim_policy(volume: &Live) -> Option<Reclaim> {
    let name = volume.root().at(POLICY).str().if_known(MAY_DESTROY)??;
    [Reclaim::Delete, Reclaim::Recycle, Reclaim::Retain]
        .into_iter()
        .find(|policy| policy.to_string() == name)
}

/// What the volume has really been given, which can be more or less than its claim asks for.
pub fn capacity(pvc: &Live) -> Option<Quantity> {
    Quantity::of(
        &pvc.root().at(CAPACITY).read().if_known("the request then counts, which allows less")?,
    )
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
            None if self.is_unbound => write!(formatter, ", not bound yet)"),
            None => write!(formatter, ")"),
        }
    }
}

/// Whether the PVC has never had a volume, and so holds no data.
pub fn is_unbound(pvc: &Live) -> bool {
    is_pending(pvc).if_known("the PVC then counts as holding data") == Some(true)
}

pub fn is_pending(pvc: &Live) -> Known<bool> {
    Ok(pvc.root().at("status.phase").str()? == Some("Pending"))
}
