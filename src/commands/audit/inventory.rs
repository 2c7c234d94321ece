//! All that an audit reads. The number of requests depends on the kinds, and not on the objects.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;
use serde_json::Value;

use super::packed::{Packed, Shelf};
use crate::catalog::{Catalog, Mount, mounts};
use crate::config::Config;
use crate::findings::{Finding, Id};
use crate::guards::USER_KINDS;
use crate::input;
use crate::manifest::{Identity, Kind, Object, keys};
use crate::sources::release::{BadRecord, History, label, revision};
use crate::sources::{Connection, HelmRecord, ListRequest, Listed, Portion, Survey, helm_storage};
use crate::stream::Source;
use crate::support::parallel;

/// The kinds that are read in full.
const KINDS: [Kind; 9] = [
    Kind::PVC,
    Kind::VOLUME,
    Kind::SECRET,
    USER_KINDS[0],
    USER_KINDS[1],
    USER_KINDS[2],
    USER_KINDS[3],
    USER_KINDS[4],
    USER_KINDS[5],
];

pub struct Inventory {
    shelves: HashMap<Kind<'static>, Shelf>,
    pub releases: Vec<Release>,
    /// For each kind and version in a release: the objects that exist. `None` if it is not served.
    pub existing: HashMap<(String, String), Option<HashSet<Identity>>>,
    /// The kinds that may not be listed.
    forbidden: HashSet<String>,
    /// Helm's records could be read.
    pub has_releases: bool,
    pub is_of_all_namespaces: bool,
    pub gaps: Vec<Finding>,
}

pub struct Release {
    pub identity: Identity,
    /// The status of the last revision, such as `deployed` or `pending-upgrade`.
    pub status: String,
    pub last_revision: u64,
    /// The Secret or ConfigMap that holds the last revision.
    pub last_record: Identity,
    pub deployed_revision: Option<u64>,
    /// Those of the revision that an upgrade starts from.
    pub members: Vec<ReleaseMember>,
    /// The objects that an uninstall would delete.
    pub uninstalled: Vec<Identity>,
    /// Where its objects are. Flux can store the release itself in another namespace.
    pub target_namespace: Option<String>,
    /// Each text among its values.
    pub values: HashSet<String>,
}

/// An object in a release's manifest.
pub struct ReleaseMember {
    pub identity: Identity,
    pub version: String,
}

impl Inventory {
    pub fn read(scope: &AuditScope, progress: &dyn Fn(&str)) -> Result<Self> {
        progress("Reading workloads, volumes and Helm releases");
        let mut survey = Survey::connect(scope.connection)?;
        let list = |kind, labels| ListRequest {
            kind,
            version: "v1",
            namespace: scope.namespace,
            labels,
            shape: Portion::Whole,
        };
        let Config { namespaces, services, .. } = scope.config;
        let mut kinds = KINDS.to_vec();
        kinds.extend((!namespaces.is_empty()).then_some(Kind::NAMESPACE));
        kinds.extend((!services.is_empty()).then_some(Kind::SERVICE));
        let mut requests = (kinds.iter())
            .map(|&kind| list(kind, (kind == Kind::SECRET).then_some("owner!=helm")))
            .collect_vec();
        requests.push(list(helm_storage()?, Some("owner=helm,status!=superseded")));
        let mut lists = survey.lists(&requests, Packed::new)?;
        let mut inventory = Self {
            shelves: HashMap::new(),
            releases: Vec::new(),
            existing: HashMap::new(),
            forbidden: HashSet::new(),
            has_releases: false,
            is_of_all_namespaces: scope.namespace.is_none(),
            gaps: Vec::new(),
        };
        if let Some(records) =
            lists.pop().and_then(|listed| inventory.found(listed, "Helm releases"))
        {
            progress("Reading the manifests of the releases");
            inventory.has_releases = true;
            inventory.add_releases(&records.into_iter().map(|it| it.value()).collect_vec());
        }
        for (kind, listed) in kinds.into_iter().zip(lists) {
            let found = inventory.found(listed, &kind.to_string()).into_iter().flatten();
            inventory.shelves.insert(kind, found.collect());
        }
        progress("Looking for the objects of the releases");
        inventory.find_members(&mut survey, scope.namespace)?;
        Ok(inventory)
    }

    pub fn of_kind(&self, kind: Kind<'static>) -> impl Iterator<Item = Object> {
        self.shelves.get(&kind).into_iter().flat_map(Shelf::objects)
    }

    pub fn identities(&self, kind: Kind<'static>) -> impl Iterator<Item = &Identity> {
        self.shelves.get(&kind).into_iter().flat_map(Shelf::identities)
    }

    pub fn get(&self, identity: &Identity) -> Option<Object> {
        self.shelves.iter().find(|(kind, _)| identity.is(**kind))?.1.get(identity)
    }

    /// The workloads and pods that have lasting volumes.
    pub fn users_of_claims(&self, catalog: &Catalog) -> impl Iterator<Item = Object> {
        let all = USER_KINDS.into_iter().flat_map(|kind| self.of_kind(kind));
        all.filter(|object| mounts(object, catalog).iter().any(Mount::is_lasting))
    }

    pub fn could_read(&self, kind: Kind) -> bool {
        !self.forbidden.contains(&kind.to_string())
    }

    fn found<T>(&mut self, listed: Listed<Option<T>>, what: &str) -> Option<Vec<T>> {
        match listed {
            Listed::Objects(objects) => Some(objects.into_iter().flatten().collect()),
            Listed::NotServed => None,
            Listed::Forbidden(permission) => {
                let note = Finding::note(
                    Id::NotChecked,
                    format!(
                        "the checks that need {what} were left out: they need permission to {permission}"
                    ),
                );
                let is_new = self.forbidden.insert(what.into());
                self.gaps.extend(is_new.then(|| {
                    note.advise(
                        "grant the ClusterRole unclobber-audit, which `unclobber role` prints",
                    )
                }));
                None
            }
        }
    }

    fn add_releases(&mut self, records: &[Value]) {
        let name_of = |record: &&Value| {
            (
                record["metadata"]["namespace"].to_string(),
                record["metadata"]["labels"]["name"].to_string(),
            )
        };
        let histories = records
            .iter()
            .into_group_map_by(name_of)
            .into_iter()
            .sorted_by(|one, other| one.0.cmp(&other.0));
        let histories = histories.map(|(_, history)| history).collect_vec();
        let size =
            |history: &Vec<&Value>| history[0]["data"]["release"].as_str().map_or(0, str::len);
        for release in parallel::map(&histories, size, |history| Release::of(history)) {
            match release {
                Ok(release) => {
                    self.releases.extend((release.status != "uninstalled").then_some(release))
                }
                Err((release, why)) => {
                    let message = format!("Helm's record of this release {why}");
                    self.gaps.push(Finding::note(Id::NotChecked, message).about(&release));
                }
            }
        }
    }

    fn find_members(&mut self, survey: &mut Survey, namespace: Option<&str>) -> Result<()> {
        let members = self.releases.iter().flat_map(|release| &release.members);
        let kinds = members.map(|member| (member.identity.clone(), member.version.clone()));
        let kinds = kinds
            .unique_by(|(identity, version)| (identity.kind().to_string(), version.clone()))
            .collect_vec();
        let (known, others): (Vec<_>, Vec<_>) = kinds
            .iter()
            .partition(|(identity, version)| KINDS.contains(&identity.kind()) && version == "v1");
        for (identity, version) in
            known.into_iter().filter(|(identity, _)| self.could_read(identity.kind())).collect_vec()
        {
            let kinds = KINDS.into_iter().filter(|kind| identity.is(*kind));
            let existing = kinds.flat_map(|kind| self.identities(kind)).cloned().collect();
            self.existing.insert((identity.kind().to_string(), version.clone()), Some(existing));
        }
        let requests = others.iter().map(|(identity, version)| ListRequest {
            kind: identity.kind(),
            version,
            namespace,
            labels: None,
            shape: Portion::Metadata,
        });
        let requests = requests.collect_vec();
        let lists = survey.lists(&requests, |object| Identity::of(&object).ok())?;
        for (request, listed) in requests.iter().zip(lists) {
            let (kind, is_served) =
                (request.kind.to_string(), !matches!(listed, Listed::NotServed));
            let found = self.found(listed, &kind).map(HashSet::from_iter);
            if found.is_some() || !is_served {
                self.existing.insert((kind, request.version.into()), found);
            }
        }
        Ok(())
    }
}

impl Release {
    /// The error names the release.
    fn of(records: &[&Value]) -> Result<Self, (Identity, BadRecord)> {
        let History { last, deployed } =
            History::of(records.iter().copied()).expect("a group is never empty");
        let namespace = last["metadata"]["namespace"].as_str();
        let identity = Identity::new(Kind::new("", "Release"), namespace, label(last, "name"));
        let objects_in = |stored: &Value| {
            let mut record = HelmRecord::decode(stored)?;
            let manifest =
                Source { text: std::mem::take(&mut record.manifest), ..Source::default() };
            let objects = input::objects_of(&[manifest], record.own_namespace().or(namespace));
            Ok((objects.map_err(|_| BadRecord::Damaged)?, record))
        };
        let undecodable = |why| (identity.clone(), why);
        let (objects, record) = objects_in(deployed.unwrap_or(last)).map_err(undecodable)?;
        let last_record = Identity::of(last).map_err(|_| undecodable(BadRecord::Damaged))?;
        // An uninstall goes by the last revision, even if that has failed.
        let failed = deployed.filter(|deployed| revision(deployed) != revision(last));
        let failed = failed.map(|_| objects_in(last).map_err(undecodable)).transpose()?;
        let uninstalled = failed.as_ref().map_or(&objects, |(objects, _)| objects).iter();
        let uninstalled = uninstalled
            .filter(|object| object.annotation(keys::HELM_RESOURCE_POLICY) != Some("keep"))
            .map(|object| object.identity.clone());
        let member = |object: &Object| ReleaseMember {
            identity: object.identity.clone(),
            version: object.version().into(),
        };
        Ok(Self {
            target_namespace: record.own_namespace().or(namespace).map(Into::into),
            uninstalled: uninstalled.collect(),
            identity,
            status: label(last, "status").into(),
            last_revision: revision(last),
            last_record,
            deployed_revision: deployed.map(revision),
            members: objects.iter().map(member).collect(),
            values: record.values().collect(),
        })
    }
}

/// What to audit.
pub struct AuditScope<'a> {
    pub connection: &'a Connection,
    /// `None` is all namespaces.
    pub namespace: Option<&'a str>,
    pub catalog: &'a Catalog,
    pub config: &'a Config,
}
