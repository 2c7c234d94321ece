//! The roles of the values in lines of text: `key=value`, URLs, INI files, scripts and the like.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::roles::{self, NAME_KEYS, Pairing, USER_KEYS, ValueRole, hash_of, is_among};
use super::tokens::{Token, Vocabulary, tokens};
use crate::masking::mask::looks_secret;

/// Marks that join words into one key or one value.
const GLUE: [&str; 4] = ["-", "_", ".", "@"];
/// Marks after which a new entry of a line can start.
const SEPARATORS: &str = " \t&;,?{([<\"'";

/// A place where a value can start: after a key, or at the start of a line.
pub struct Site<'a> {
    /// Empty at the start of a line.
    pub key: &'a str,
    /// Where the key ends.
    pub end: usize,
    /// The words that follow the key. Empty at the end of a line.
    pub value: Range<usize>,
    pub line_end: usize,
    /// The key clearly names its value, as in `key=value`, `password value` or `//user:password`.
    pub is_keyed: bool,
    /// The section that it is in, and the lines above it that are indented less.
    context: u64,
    role: ValueRole,
}

impl Site<'_> {
    /// Stands for the key together with its context.
    pub fn full_key(&self) -> u64 {
        self.role.key
    }
}

/// The sites of one text, in order.
pub struct Sites<'a> {
    pub text: &'a str,
    pub all: Vec<Site<'a>>,
}

impl<'a> Sites<'a> {
    pub fn of(text: &'a str, vocabulary: &Vocabulary) -> Self {
        let mut sites = Self { text, all: Vec::new() };
        let mut section = 0;
        let mut parents: Vec<(usize, u64)> = Vec::new();
        let ends_line = |token: &Token| matches!(token.text, "\n" | "\r\n" | "\\n");
        for line in tokens(text).split(ends_line) {
            let indent = line.iter().take_while(|token| matches!(token.text, " " | "\t")).count();
            let Some(first) = line.get(indent) else { continue };
            let entry = hash_of(vocabulary.blanked(&line[indent..]));
            if first.text == "["
                && line.last().is_some_and(|last| last.text == "]")
                && line.len() > 2
            {
                parents.clear();
                sites.add_line(&line[indent..], 0, entry, vocabulary);
                section = entry;
                continue;
            }
            parents.retain(|(depth, _)| *depth < indent);
            let context = parents.last().map_or(section, |(_, context)| *context);
            sites.add_line(&line[indent..], context, entry, vocabulary);
            parents.push((indent, hash_of((context, entry))));
        }
        sites
    }

    fn add_line(&mut self, line: &[Token<'a>], context: u64, entry: u64, vocabulary: &Vocabulary) {
        let text = self.text;
        let (start, line_end) = (line[0].start, line[line.len() - 1].end());
        let is_in_run = |token: &Token| !token.is_mark() || GLUE.contains(&token.text);
        let runs = line.split(|token| !is_in_run(token));
        let runs = runs.filter(|run| !run.iter().all(Token::is_mark)).collect_vec();
        let span = |run: &[Token]| run[0].start..run[run.len() - 1].end();
        let value_at = |index: usize| runs.get(index).map_or(line_end..line_end, |run| span(run));

        // A line of one word has no key, and no neighbours either.
        let lead = (runs.len() == 1).then_some(0);
        let role = ValueRole { key: hash_of(context), names: Vec::new(), entry, lead };
        let value = value_at(0);
        self.all.push(Site {
            key: "",
            end: start,
            value,
            line_end,
            is_keyed: false,
            context,
            role,
        });
        // The words before a key that are no part of another pair, as in `GRANT alice PASSWORD`.
        let mut lead = 0;
        let mut follows_a_flag = false;
        for (index, run) in runs.iter().enumerate() {
            let (place, value) = (span(run), value_at(index + 1));
            let (before, key, gap) =
                (&text[start..place.start], &text[place.clone()], &text[place.end..value.start]);
            let sign = gap.trim_start_matches([' ', '\t', '"', '\'', '\\']).chars().next();
            let is_login = (before.ends_with("//") && sign == Some(':')) || gap.starts_with("://:");
            let starts_entry =
                before.is_empty() || before.ends_with(|last| SEPARATORS.contains(last));
            let is_pair = matches!(sign, Some('=' | ':' | '>'));
            let is_keyed = is_login || (starts_entry && is_pair) || looks_secret(key);
            // A URL is known by the key that its line starts with too.
            let head = if index > 1 { is_login.then(|| vocabulary.blanked(runs[0])) } else { None };
            let role = ValueRole {
                key: hash_of((context, vocabulary.blanked(run), is_login, is_pair)),
                names: Vec::new(),
                entry,
                lead: is_keyed.then(|| hash_of((lead, head))),
            };
            self.all.push(Site { key, end: place.end, value, line_end, is_keyed, context, role });
            let is_free = (before.is_empty() || before.ends_with([' ', '\'', '"'])) && !is_pair;
            let is_flag = key.starts_with('-');
            let is_a_value =
                follows_a_flag || before.trim_end_matches([' ', '\'', '"']).ends_with(['=', ':']);
            if is_free && !is_flag && !is_a_value {
                lead = hash_of((lead, vocabulary.blanked(run)));
            }
            follows_a_flag = is_flag;
        }
    }

    /// The site of the value that starts at `offset`.
    pub fn index_of(&self, offset: usize) -> Option<usize> {
        let index = self.all.partition_point(|site| site.end <= offset).checked_sub(1)?;
        // A key that touches the value is a prefix of that value.
        let site = &self.all[index];
        Some(if site.end == offset && !site.key.is_empty() { index - 1 } else { index })
    }

    /// The sites that hold one of `keys`, by the line or the context that they are in.
    fn naming(&self, keys: &[&str]) -> HashMap<Section, Vec<&Site<'a>>> {
        let is_name = |site: &&Site| {
            is_among(keys, site.key)
                && !site.value.is_empty()
                && !self.text[site.value.end..].starts_with('=')
        };
        let names = self.all.iter().filter(is_name);
        let scoped = names.flat_map(|site| {
            [Section::Line(site.line_end), Section::Context(site.context)]
                .map(|scope| (scope, site))
        });
        scoped.into_group_map()
    }

    /// A name for each of `group`, if names and values take turns in each line or in the context.
    fn owners(
        &self,
        group: &[usize],
        naming: &HashMap<Section, Vec<&Site>>,
    ) -> Option<Vec<&'a str>> {
        let sites = group.iter().map(|index| &self.all[*index]).collect_vec();
        let in_turns = |scope, sites: &[&Site]| {
            let names = naming.get(&scope).filter(|names| names.len() == sites.len())?;
            let is_before = |one: &[&Site], other: &[&Site]| {
                one.iter().interleave(other).tuple_windows().all(|(a, b)| a.end < b.end)
            };
            let texts = names.iter().map(|name| &self.text[name.value.clone()]);
            (is_before(names, sites) || is_before(sites, names)).then(|| texts.collect_vec())
        };
        let lines = sites.chunk_by(|one, other| one.line_end == other.line_end);
        let by_line: Option<Vec<_>> =
            lines.map(|line| in_turns(Section::Line(line[0].line_end), line)).collect();
        by_line
            .map(|names| names.concat())
            .or_else(|| in_turns(Section::Context(sites[0].context), &sites))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Section {
    Line(usize),
    Context(u64),
}

/// One for each site of `rendered`.
pub fn pair(rendered: &Sites, live: &Sites, vocabulary: &Vocabulary) -> Vec<Pairing> {
    let sides = [rendered, live];
    let mut roles = sides.map(|sites| sites.all.iter().map(|site| site.role.clone()).collect_vec());
    let [ours, theirs] = sides
        .map(|sites| (0..sites.all.len()).into_group_map_by(|index| sites.all[*index].role.key));
    let namings = [&USER_KEYS[..], &NAME_KEYS].map(|keys| sides.map(|sites| sites.naming(keys)));
    let has_lines = rendered.text.trim_end().contains('\n');
    for (key, our_group) in &ours {
        let Some(their_group) = theirs.get(key) else { continue };
        let groups = [our_group, their_group];
        let is_single = groups.iter().all(|group| group.len() == 1);
        let owners_by = |naming: &[HashMap<Section, Vec<&Site>>; 2]| {
            Some([rendered.owners(groups[0], &naming[0])?, live.owners(groups[1], &naming[1])?])
        };
        // At the top level of a file, one `name` is about the file and not about one value.
        let is_at_the_top = has_lines && rendered.all[our_group[0]].context == 0;
        let usable = &namings[..if is_single && is_at_the_top { 1 } else { namings.len() }];
        let Some(owners) = usable.iter().find_map(owners_by) else { continue };
        for ((roles, group), owners) in roles.iter_mut().zip(groups).zip(owners) {
            for (index, owner) in group.iter().zip(owners) {
                let (role, owner) = (&mut roles[*index], vocabulary.blanked(&tokens(owner)));
                if is_single {
                    role.entry = hash_of((role.entry, &owner));
                    role.lead = role.lead.map(|lead| hash_of((lead, &owner)));
                } else {
                    role.names = vec![owner];
                    role.lead = role.lead.map(|_| 0);
                }
            }
        }
    }
    roles::pair(&roles[0], &roles[1])
}
