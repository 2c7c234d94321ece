//! One file's text to a checked config.

use std::fmt::Display;

use anyhow::Result;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::deserializer::{ConfigNode, Misfit};
use super::error::Mistake;
use super::own_namespace::OwnNamespace;
use super::{Config, NamespaceRule, PatchBody, Rule};
use crate::findings::{Id, Origin, RulePlace};
use crate::input::Folder;
use crate::manifest::{Field, Pointer};
use crate::stream::Source;
use crate::yaml::{self, BOM, Dropped, Piece, Reading};

/// The config's only document, in the file of this name.
#[derive(Clone, Copy)]
struct ConfigDocument<'a> {
    file: &'static str,
    piece: Piece<'a>,
}

impl Config {
    /// Without the files that it extends. Its paths are relative to `folder`, and `guards` are what
    /// `allow` may name.
    pub(super) fn parse(source: &Source, folder: &Folder, guards: &[Id]) -> Result<Self> {
        let text = source.text.replace("\r\n", "\n").replace('\r', "\n");
        let parse = || {
            if text.trim_start_matches(BOM).trim().is_empty() {
                let advice = "check what wrote it, or write `{}` for a config with no rules";
                return Err(Mistake::new(0, format!("the file is empty; {advice}")));
            }
            let Some(piece) = only_document(&text)? else { return Ok(Self::default()) };
            // Each change and finding points here, for as long as the process runs.
            let document = ConfigDocument { file: source.name.clone().leak(), piece };
            document.parse(folder, guards).map_err(|mistake| {
                let hidden_cause = yaml::stray_characters(piece.body).map(Mistake::from);
                hidden_cause.unwrap_or(mistake).shifted(piece.offset)
            })
        };
        parse().map_err(|mistake: Mistake| mistake.explain(&source.name, &text))
    }
}

impl ConfigDocument<'_> {
    fn parse(self, folder: &Folder, guards: &[Id]) -> Result<Config, Mistake> {
        let Piece { body, syntax, .. } = self.piece;
        let Reading { value, dropped, .. } = yaml::read(body, syntax)?;
        let typed = yaml::read_as_typed(body, syntax)?;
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
        let config = Config::deserialize(ConfigNode { typed: Field::root(&typed), meant: &value });
        let mut config = config.map_err(|Misfit { message, place }| {
            self.mistake(&place.unwrap_or_default(), message)
        })?;
        if let Some(blank) = blank_selectors(&value, &typed).first() {
            let problem =
                format!("`{}` is blank, so the rule may apply to more than you meant", blank.key());
            return Err(self.mistake(
                &blank.pointer,
                format!("{problem}; give it a value, or remove the key"),
            ));
        }
        for (section, all) in
            [("protect", "everything that holds data"), ("restart", "every workload")]
        {
            let field = Field::root(&value).get(section);
            if value.get(section).is_some() && is_blank(&field, &typed) {
                let advice = format!(
                    "to {section} {all}, write `{section}: [{{}}]`; to {section} nothing, write `{section}: []`"
                );
                return Err(
                    self.mistake(&field.pointer, format!("`{section}:` has no rule; {advice}"))
                );
            }
        }
        let mut written = value["patches"].as_array().into_iter().flatten();
        self.check("patches", &mut config.patches, |rule| {
            PatchBody::of(written.next()?).map(|body| rule.body = body).err()
        })?;
        self.first_problem("operators", config.operators.iter().map(|row| row.problem()))?;
        self.first_problem("allow", config.allow.iter().map(|allow| allow.problem(guards)))?;
        config.written_operators = value["operators"].as_array().cloned().unwrap_or_default();
        self.check("drop", &mut config.drop, |rule| rule.problem())?;
        self.check("namespaces", &mut config.namespaces, |rule| {
            load_own(rule, folder).or_else(|| rule.problem())
        })?;
        self.check("services", &mut config.services, |rule| rule.problem())?;
        self.check("storage", &mut config.storage, |rule| rule.problem())?;
        self.check("env", &mut config.env, |rule| rule.problem())?;
        self.check("restart", &mut config.restart, |_| None)?;
        self.check("protect", &mut config.protect, |_| None)?;
        self.check("keep", &mut config.keep, |rule| rule.problem())?;
        config.extends_at = self.places("extends", config.extends.len()).collect();
        if let Some(file) = &mut config.live.file {
            let mistake =
                |message: String| self.mistake(Pointer::from_static("/live/file"), message);
            if config.live.context.is_some() {
                return Err(mistake("give either `file` or `context`".into()));
            }
            *file = folder.resolve(file).map_err(|error| mistake(error.to_string()))?;
        }
        Ok(config)
    }

    /// Tells each rule where it is from, and stops at the first that has a problem.
    fn check<R: Rule>(
        self,
        section: &'static str,
        rules: &mut [R],
        mut problem: impl FnMut(&mut R) -> Option<String>,
    ) -> Result<(), Mistake> {
        let places = self.places(section, rules.len());
        let problems = rules.iter_mut().zip(places).map(|(rule, place)| {
            rule.set_origin(Origin::Config(Box::leak(place.into())));
            problem(rule)
        });
        self.first_problem(section, problems)
    }

    fn places(self, section: &'static str, count: usize) -> impl Iterator<Item = RulePlace> {
        let paths = (0..count).map(|index| vec![section.into(), index.to_string()]).collect_vec();
        let marks = if count == 0 { Vec::new() } else { yaml::locate(self.piece.body, &paths) };
        let (file, first_line) = (self.file, self.piece.lines_before + 1);
        let lines = marks.into_iter().map(move |mark| first_line + mark.line as usize);
        lines.enumerate().map(move |(index, line)| RulePlace { section, index, file, line })
    }

    fn first_problem(
        self,
        section: &str,
        problems: impl Iterator<Item = Option<impl Display>>,
    ) -> Result<(), Mistake> {
        problems.enumerate().try_for_each(|(index, problem)| {
            let Some(problem) = problem else { return Ok(()) };
            Err(self.at(
                vec![section.into(), index.to_string()],
                format!("{section}[{index}]: {problem}"),
            ))
        })
    }

    /// Its message starts with the rule or the key that `place` is in.
    fn mistake(self, place: &Pointer, message: String) -> Mistake {
        let path = place.tokens().map(|key| key.decoded().into_owned()).collect_vec();
        let message = match &path[..] {
            [section, index, ..] if index.parse::<usize>().is_ok() => {
                format!("{section}[{index}]: {message}")
            }
            [key, _, ..] => format!("{key}: {message}"),
            _ => message,
        };
        self.at(path, message)
    }

    fn at(self, path: Vec<String>, message: String) -> Mistake {
        Mistake::new(yaml::locate(self.piece.body, &[path])[0].index as usize, message)
    }
}

/// The keys that narrow a rule, and that have no value. A template with an unset variable leaves one.
/// A `null` that is written out is meant.
fn blank_selectors<'a>(config: &'a Value, as_typed: &Value) -> Vec<Field<'a>> {
    let sections = Field::root(config)
        .entries()
        .filter(|(section, _)| !matches!(*section, "operators" | "databases"));
    let narrowing_keys = sections.flat_map(|(_, rules)| rules.items()).flat_map(|rule| {
        let own = rule
            .entries()
            .filter(|(key, _)| matches!(*key, "select" | "name" | "claim" | "containers"));
        own.chain(rule.get("select").entries()).chain(rule.get("exclude").entries())
    });
    let blank = narrowing_keys.map(|(_, field)| field).filter(|field| is_blank(field, as_typed));
    // A template makes this of a map with no entries.
    let labels = Field::root(config).get("drop").items().map(|rule| rule.at("select.labels"));
    blank.chain(labels.filter(|labels| labels.is_set() && !labels.has_content())).collect()
}

fn is_blank(field: &Field, as_typed: &Value) -> bool {
    !field.is_set() && !Field::root(as_typed).follow(&field.pointer).has_content()
}

fn only_document(text: &str) -> Result<Option<Piece<'_>>, Mistake> {
    let documents = yaml::split(text)?.into_iter().filter(|piece| !piece.content().is_empty());
    documents.at_most_one().map_err(|mut documents| {
        let second = documents.nth(1).map_or(0, |piece| piece.offset);
        Mistake::new(second, "a config is one document; remove the `---` and join the two")
    })
}

fn load_own(rule: &mut NamespaceRule, folder: &Folder) -> Option<String> {
    match folder.resolve(rule.from.as_ref()?).and_then(|path| OwnNamespace::load(&path)) {
        Ok(own) => rule.own = own,
        Err(error) => return Some(format!("{error:#}")),
    }
    None
}
