//! No import goes in a circle: not between files, and not between the folders that hold them. At the
//! top, a module uses only those on later lines of the table in `docs/design/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use syn::visit::{self, Visit};

use crate::support::*;

/// Such as `["guards", "data"]`.
type Module = Vec<String>;
type Graph = BTreeMap<Module, BTreeSet<Module>>;

/// What one file says, without its tests.
#[derive(Default)]
struct File {
    /// What each `use` stands for, by the name that it gives.
    imports: BTreeMap<String, Vec<String>>,
    /// Each path in its code, and in a `use` that is not passed on with `pub`.
    paths: Vec<Vec<String>>,
}

impl File {
    fn import(&mut self, mut path: Vec<String>, tree: &syn::UseTree, is_private: bool) {
        let (last, name) = match tree {
            syn::UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.import(path, &it.tree, is_private);
            }
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.import(path.clone(), it, is_private));
            }
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(it) => (it.ident.to_string(), it.ident.to_string()),
            syn::UseTree::Rename(it) => (it.ident.to_string(), it.rename.to_string()),
        };
        let name = if name == "self" { path.last().unwrap().clone() } else { name };
        path.extend((last != "self").then_some(last));
        self.paths.extend(is_private.then(|| path.clone()));
        self.imports.insert(name, path);
    }
}

impl Visit<'_> for File {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(Vec::new(), &item.tree, matches!(item.vis, syn::Visibility::Inherited));
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        assert!(item.content.is_none() || item.ident == "tests", "{} needs a file", item.ident);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let words = path.segments.iter().map(|it| it.ident.to_string()).collect_vec();
        // A lone word in lower case is a variable, or a function that a `use` has named.
        if words.len() > 1 || words[0].starts_with(char::is_uppercase) {
            self.paths.push(words);
        }
        visit::visit_path(self, path);
    }
}

struct Crate(BTreeMap<Module, File>);

impl Crate {
    fn of(sources: impl IntoIterator<Item = (String, String)>) -> Self {
        let read = |(name, code): (String, String)| {
            let words = name.trim_end_matches(".rs").split('/');
            let module = words.filter(|it| !["mod", "main"].contains(it)).map(Into::into).collect();
            let mut file = File::default();
            file.visit_file(&syn::parse_file(&code).unwrap());
            (module, file)
        };
        Self(sources.into_iter().map(read).collect())
    }

    fn ours() -> Self {
        let source = repository("src");
        let paths = glob::glob(source.join("**/*.rs").to_str().unwrap()).unwrap().flatten();
        let named = paths.map(|path| {
            let name = path.strip_prefix(&source).unwrap().display().to_string();
            (name, std::fs::read_to_string(path).unwrap())
        });
        Self::of(named.filter(|(name, _)| !name.contains("/tests")))
    }

    /// The file that defines `path`, through any `pub use`.
    fn home_of(&self, from: &[String], path: &[String]) -> Module {
        let Some((first, rest)) = path.split_first() else { return from.into() };
        let child = [from, std::slice::from_ref(first)].concat();
        match (first.as_str(), self.0[from].imports.get(first)) {
            ("crate", _) => self.home_of(&[], rest),
            ("super", _) => self.home_of(&from[..from.len() - 1], rest),
            _ if self.0.contains_key(&child) => self.home_of(&child, rest),
            (_, Some(import)) if import[0] != *first => {
                self.home_of(from, &[import, rest].concat())
            }
            _ => from.into(),
        }
    }

    fn files(&self) -> Graph {
        let uses = |(module, file): (&Module, &File)| {
            let homes = file.paths.iter().map(|path| self.home_of(module, path));
            (module.clone(), homes.filter(|home| home != module).collect())
        };
        self.0.iter().map(uses).collect()
    }

    /// Each import counts between the two entries of the deepest folder that holds both files.
    fn folders(&self) -> Graph {
        let mut graph = Graph::new();
        for (user, homes) in self.files() {
            for home in homes {
                if let Some(at) = user.iter().zip(&home).position(|(one, other)| one != other) {
                    graph.entry(user[..=at].into()).or_default().insert(home[..=at].into());
                }
            }
        }
        graph
    }
}

/// What is left after taking away, again and again, all that uses nothing or that nothing uses.
fn in_a_circle(mut graph: Graph) -> Vec<String> {
    loop {
        let all = BTreeSet::from_iter(graph.keys().cloned());
        let used = BTreeSet::from_iter(graph.values().flatten().cloned());
        graph.retain(|module, uses| used.contains(module) && !uses.is_disjoint(&all));
        if graph.len() == all.len() {
            return all.iter().map(|module| module.join("/")).collect();
        }
    }
}

#[test]
fn no_files_and_no_folders_import_each_other() {
    let ours = Crate::ours();
    assert!(ours.files().values().flatten().count() > 1000, "the imports were not found");
    assert_eq!(in_a_circle(ours.files()), [""; 0]);
    assert_eq!(in_a_circle(ours.folders()), [""; 0]);
}

#[test]
fn a_circle_is_found_through_a_parent_and_between_folders() {
    let sources = [
        ("main.rs", ""),
        ("a/mod.rs", "pub use one::One; pub use two::Two;"),
        ("a/one.rs", "use super::Two;"),
        ("a/two.rs", "fn f(_: crate::a::One) {}"),
        ("a/three.rs", "use crate::{b::{self}}; const C: b::B = 1;"),
        ("b.rs", "use crate::a::One;"),
    ];
    let example = Crate::of(sources.map(|(name, code)| (name.into(), code.into())));
    assert_eq!(in_a_circle(example.files()), ["a/one", "a/two"]);
    assert_eq!(in_a_circle(example.folders()), ["a", "a/one", "a/two", "b"]);
}

#[test]
fn each_module_uses_only_those_below_it() {
    let page = std::fs::read_to_string(repository("docs/design/architecture.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split(" |").next());
    let mut layers = BTreeMap::new();
    for (layer, row) in rows.enumerate() {
        layers.extend(row.split('`').step_by(2).map(|module| (module, layer)));
    }
    for (user, used) in Crate::ours().folders().into_iter().filter(|(user, _)| user.len() == 1) {
        for used in used {
            assert!(layers[&*used[0]] > layers[&*user[0]], "{user:?} uses {used:?}");
        }
    }
}
