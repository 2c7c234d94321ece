//! Text to a checked config.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::error::Mistake;
use super::own_namespace::OwnNamespace;
use super::{Config, KeepRule, NamespaceRule, PatchBody, Rule, ServiceRule, StorageRule};
use crate::input::{self, Folder};
use crate::manifest::{Id, Origin};
use crate::stream::Source;
use crate::yaml::{self, Dropped, Piece, Reading};

impl Config {
    /// Paths in the config are confined as `within` is. `guards` are what `allow` may name.
    pub fn load(path: &Path, within: &Folder, guards: &[Id]) -> Result<Self> {
        let mut config = Self::parse(&input::read_file(path)?, &within.of(path), guards)?;
        config.files.push(path.into());
        Ok(config)
    }

    /// Paths in the config are relative to `folder`.
    pub fn parse(source: &Source, folder: &Folder, guards: &[Id]) -> Result<Self> {
        let parse = || match only_document(&source.text)? {
            Some(piece) => Self::parse_document(piece, folder, guards)
                .map_err(|mistake| mistake.shifted(piece.offset)),
            None => Ok(Self::default()),
        };
        parse().map_err(|mistake: Mistake| mistake.explain(&source.name, &source.text))
    }

    fn parse_document(piece: Piece, folder: &Folder, guards: &[Id]) -> Result<Self, Mistake> {
        let text = piece.body;
        let Reading { value, dropped, .. } = yaml::read(text, piece.syntax)?;
        match dropped.first() {
            Some(Dropped::DuplicateKey { key, offset }) => {
                let message = format!("`{key}` is written twice; join the two");
                return Err(Mistake::new(*offset, message));
            }
            Some(Dropped::Tail { offset }) => {
                return Err(Mistake::new(*offset, "this line is indented less than the first"));
            }
            None => {}
        }
        let mut config: Self = serde_yaml::from_str(text)?;
        let mut written = value["patches"].as_array().into_iter().flatten();
        check(text, "patches", &mut config.patches, |rule| {
            PatchBody::of(written.next()?).map(|body| rule.body = body).err()
        })?;
        first_problem(text, "operators", config.operators.iter().map(|row| row.problem()))?;
        first_problem(text, "allow", config.allow.iter().map(|allow| allow.problem(guards)))?;
        config.written_operators = value["operators"].as_array().cloned().unwrap_or_default();
        check(text, "namespaces", &mut config.namespaces, |rule| {
            load_own(rule, folder).or_else(|| rule.problem())
        })?;
        check(text, "services", &mut config.services, |rule| ServiceRule::problem(rule))?;
        check(text, "storage", &mut config.storage, |rule| StorageRule::problem(rule))?;
        check(text, "env", &mut config.env, |_| None)?;
        check(text, "protect", &mut config.protect, |_| None)?;
        check(text, "keep", &mut config.keep, |rule| KeepRule::problem(rule))?;
        if let Some(file) = &mut config.live.file {
            let mistake = |message: String| mistake_at(text, ["live", "file"], message);
            if config.live.context.is_some() {
                return Err(mistake("live: give either `file` or `context`".into()));
            }
            *file = folder.resolve(file).map_err(|error| mistake(format!("live: {error}")))?;
        }
        Ok(config)
    }
}

fn only_document(text: &str) -> Result<Option<Piece<'_>>, Mistake> {
    let documents = yaml::split(text)?.into_iter().filter(|piece| !piece.content().is_empty());
    documents.at_most_one().map_err(|mut documents| {
        let second = documents.nth(1).map_or(0, |piece| piece.offset);
        Mistake::new(second, "a config is one document; remove the `---` and join the two")
    })
}

/// Tells each rule where it is from, and stops at the first that has a problem.
fn check<R: Rule>(
    text: &str,
    section: &'static str,
    rules: &mut [R],
    mut problem: impl FnMut(&mut R) -> Option<String>,
) -> Result<(), Mistake> {
    let problems = rules.iter_mut().enumerate().map(|(index, rule)| {
        rule.set_origin(Origin::Config { section, index });
        problem(rule)
    });
    first_problem(text, section, problems)
}

fn first_problem(
    text: &str,
    section: &str,
    problems: impl Iterator<Item = Option<impl std::fmt::Display>>,
) -> Result<(), Mistake> {
    problems.enumerate().try_for_each(|(index, problem)| {
        let Some(problem) = problem else { return Ok(()) };
        let message = format!("{section}[{index}]: {problem}");
        Err(mistake_at(text, [section, &index.to_string()], message))
    })
}

fn mistake_at(text: &str, path: [&str; 2], message: String) -> Mistake {
    Mistake::new(yaml::locate(text, &[path.map(Into::into).into()])[0].index as usize, message)
}

fn load_own(rule: &mut NamespaceRule, folder: &Folder) -> Option<String> {
    match folder.resolve(rule.from.as_ref()?).and_then(|path| OwnNamespace::load(&path)) {
        Ok(own) => rule.own = own,
        Err(error) => return Some(format!("{error:#}")),
    }
    None
}
