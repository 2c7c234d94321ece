//! Text to a checked config.

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use super::error::Mistake;
use super::own_namespace::OwnNamespace;
use super::{Config, NamespaceRule, PatchBody, Rule, ServiceRule, StorageRule};
use crate::input::{self, Folder};
use crate::outcome::Origin;
use crate::stream::Source;
use crate::yaml::{self, Dropped, Piece, Reading};

impl Config {
    /// Paths in the config are confined as `within` is.
    pub fn load(path: &Path, within: &Folder) -> Result<Self> {
        let mut config = Self::parse(&input::read_file(path)?, &within.of(path))?;
        config.files.push(path.into());
        Ok(config)
    }

    /// Paths in the config are relative to `folder`.
    pub fn parse(source: &Source, folder: &Folder) -> Result<Self> {
        let parse = || match only_document(&source.text)? {
            Some(piece) => {
                Self::parse_document(piece, folder).map_err(|mistake| mistake.shifted(piece.offset))
            }
            None => Ok(Self::default()),
        };
        parse().map_err(|mistake: Mistake| mistake.explain(&source.name, &source.text))
    }

    fn parse_document(piece: Piece, folder: &Folder) -> Result<Self, Mistake> {
        let text = piece.body;
        let Reading { value, dropped, .. } = yaml::read(text, piece.syntax)?;
        match dropped.first() {
            Some(Dropped::DuplicateKey { key, offset }) => {
                return Err(Mistake::new(
                    *offset,
                    format!("`{key}` is written twice; join the two"),
                ));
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
        if let Some((index, problem)) = config
            .operators
            .iter()
            .enumerate()
            .find_map(|(index, row)| Some((index, row.problem()?)))
        {
            let offset = yaml::locate(text, &["operators", &index.to_string()]);
            return Err(Mistake::new(offset, format!("operators[{index}]: {problem}")));
        }
        config.written_operators = value["operators"].as_array().cloned().unwrap_or_default();
        check(text, "namespaces", &mut config.namespaces, |rule| {
            load_own(rule, folder).or_else(|| rule.problem())
        })?;
        check(text, "services", &mut config.services, |rule| ServiceRule::problem(rule))?;
        check(text, "storage", &mut config.storage, |rule| StorageRule::problem(rule))?;
        check(text, "env", &mut config.env, |_| None)?;
        check(text, "keep", &mut config.keep, |rule| {
            rule.paths.is_empty().then(|| "`paths` is empty".into())
        })?;
        if let Some(file) = &mut config.live.file {
            let mistake =
                |message: String| Mistake::new(yaml::locate(text, &["live", "file"]), message);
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
    for (index, rule) in rules.iter_mut().enumerate() {
        rule.set_origin(Origin::Config { section, index });
        if let Some(problem) = problem(rule) {
            let offset = yaml::locate(text, &[section, &index.to_string()]);
            return Err(Mistake::new(offset, format!("{}: {problem}", rule.origin())));
        }
    }
    Ok(())
}

fn load_own(rule: &mut NamespaceRule, folder: &Folder) -> Option<String> {
    match folder.resolve(rule.from.as_ref()?).and_then(|path| OwnNamespace::load(&path)) {
        Ok(own) => rule.own = own,
        Err(error) => return Some(format!("{error:#}")),
    }
    None
}
