//! Finds the new workload that is most like one that leaves.
//!
//! Comparing every pair would take too long in a large release. But newcomers of one `Build` differ
//! only in their names, their labels and their Services. So it is enough to compare the first of each
//! build, and those that one of these three ties to the old workload.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use aho_corasick::AhoCorasick;
use itertools::Itertools;

use super::Workload;
use crate::catalog::{Catalog, pods, program};
use crate::manifest::Kind;

/// Pod labels that change with the release or the version, and not with the job.
const PASSING_LABELS: [&str; 7] =
    ["instance", "release", "version", "chart", "managed-by", "heritage", "part-of"];
/// A weak sign counts one, and a strong sign is enough by itself.
const ENOUGH: usize = 2;

/// All that says what a workload is for.
struct Profile<'a> {
    name: &'a str,
    role: RoleLabels<'a>,
    build: Build<'a>,
}

type RoleLabels<'a> = BTreeMap<&'a str, Option<&'a str>>;

#[derive(PartialEq, Eq, Hash)]
struct Build<'a> {
    kind: Kind<'a>,
    /// Without init containers and sidecars, since many workloads share theirs.
    programs: Vec<&'a str>,
    mount_paths: Vec<&'a str>,
    has_claims: bool,
}

/// Each `usize` is a position among the newcomers.
pub struct Newcomers<'a> {
    profiles: Vec<Profile<'a>>,
    /// The first of each build, by its kind and by each program and mount path that it has.
    by_feature: HashMap<&'a str, Vec<usize>>,
    /// The first of each build that has these labels.
    by_role: HashMap<RoleLabels<'a>, Vec<usize>>,
    /// By each old name that is a part of theirs, or has theirs as a part.
    by_old_name: HashMap<&'a str, Vec<usize>>,
    catalog: &'a Catalog,
}

impl<'a> Newcomers<'a> {
    pub fn new(all: &[Workload<'a>], leavers: &[Workload<'a>], catalog: &'a Catalog) -> Self {
        let profiles = all.iter().map(|new| Profile::of(new, catalog)).collect_vec();
        let numbered = || profiles.iter().enumerate();
        let by_feature = numbered()
            .unique_by(|(_, new)| &new.build)
            .flat_map(|(position, new)| {
                new.build.features().chain([new.build.kind.name]).map(move |it| (it, position))
            })
            .into_group_map();
        let by_role = numbered()
            .unique_by(|(_, new)| (&new.role, &new.build))
            .filter(|(_, new)| !new.role.is_empty())
            .map(|(position, new)| (new.role.clone(), position))
            .into_group_map();

        let old_names = leavers.iter().map(|old| old.identity().name.as_str()).collect_vec();
        let new_names = profiles.iter().map(|new| new.name).collect_vec();
        let longer = containing(&new_names, &old_names).into_iter().map(|(new, old)| (old, new));
        let by_old_name = longer
            .chain(containing(&old_names, &new_names))
            .map(|(old, new)| (old_names[old], new))
            .into_group_map();
        Self { profiles, by_feature, by_role, by_old_name, catalog }
    }

    /// The first of those that are most like `old`, if it is enough like it. `served_next` are the
    /// newcomers to which a Service moves from `old`.
    pub fn successor_of(&self, old: &Workload<'a>, served_next: &BTreeSet<usize>) -> Option<usize> {
        let data_paths = old.lasting_mounts().map(|mount| mount.path).collect_vec();
        let old = Profile::of(old, self.catalog);
        // Where an operator chooses the image, the kind says what runs.
        let kind = old.build.programs.is_empty().then_some(old.build.kind.name);
        let candidates =
            (old.build.features().chain(kind).filter_map(|it| self.by_feature.get(it)))
                .chain(self.by_role.get(&old.role))
                .chain(self.by_old_name.get(old.name))
                .flatten()
                .chain(served_next);
        let scored = candidates.map(|&position| {
            let score = likeness(&old, &data_paths, &self.profiles[position]);
            (score + usize::from(served_next.contains(&position)), Reverse(position))
        });
        let (score, Reverse(best)) = scored.max()?;
        (score >= ENOUGH).then_some(best)
    }
}

fn likeness(old: &Profile, data_paths: &[&str], new: &Profile) -> usize {
    let Build { kind, programs, mount_paths, has_claims } = &new.build;
    let shared_paths = data_paths.iter().filter(|path| mount_paths.contains(path)).collect_vec();
    let is_same_program = programs.iter().any(|program| old.build.programs.contains(program));
    let is_same_kind = old.build.kind == *kind;
    let strong = [
        old.name == new.name && (is_same_kind || !kind.is_custom()),
        *has_claims && is_same_program,
        *has_claims && old.build.programs.is_empty() && is_same_kind,
        // Many programs use `/data`, but few use `/var/lib/postgresql`.
        *has_claims && shared_paths.iter().any(|path| path.matches('/').count() > 1),
    ];
    let weak = [
        is_same_program,
        !shared_paths.is_empty(),
        !old.role.is_empty() && old.role == new.role,
        *has_claims && (new.name.contains(old.name) || old.name.contains(new.name)),
    ];
    let count = |signs: &[bool]| signs.iter().filter(|holds| **holds).count();
    ENOUGH * count(&strong) + count(&weak)
}

/// Each position in `wholes`, with each position in `parts` of a name that it contains.
fn containing(wholes: &[&str], parts: &[&str]) -> Vec<(usize, usize)> {
    let parts = AhoCorasick::new(parts).expect("names are short");
    let found = wholes.iter().enumerate().flat_map(|(whole, name)| {
        parts.find_overlapping_iter(name).map(move |part| (whole, part.pattern().as_usize()))
    });
    found.collect()
}

impl<'a> Profile<'a> {
    fn of(workload: &Workload<'a>, catalog: &'a Catalog) -> Self {
        let pods = pods(workload.object, catalog);
        let role = (pods.iter().flat_map(|pod| pod.labels.entries()))
            .filter(|(key, _)| !PASSING_LABELS.iter().any(|passing| key.ends_with(passing)))
            .map(|(key, value)| (key, value.str()))
            .collect();
        let programs = (pods.iter().filter(|pod| !pod.volumes.pointer.is_root()))
            .filter_map(|pod| pod.containers.iter().find(|container| !container.runs_first))
            .filter_map(|container| container.field.get("image").str())
            .map(program)
            .collect();
        let paths = workload.mounts.iter().map(|mount| mount.path);
        let build = Build {
            kind: workload.identity().kind(),
            programs,
            mount_paths: paths.filter(|path| !path.is_empty()).collect(),
            has_claims: workload.has_claims(),
        };
        Self { name: &workload.identity().name, role, build }
    }
}

impl<'a> Build<'a> {
    fn features(&self) -> impl Iterator<Item = &'a str> {
        self.programs.iter().chain(&self.mount_paths).copied()
    }
}
