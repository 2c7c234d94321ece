//! Makes up charts and edits to their values, so that the right output is known.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};
use strum::{EnumIter, IntoEnumIterator};

use crate::generated::copies::Form;

const USERS: [&str; 8] = ["alice", "bob", "carol", "dave", "team-a", "team-b", "svc_backup", "x1"];
/// It is in every release, so that a list of bare values has more than one.
const ADMIN: &str = "admin";
const HOSTS: [&str; 4] = ["db", "db.example.test", "10.0.0.7", "postgres-primary"];

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next_u64() as usize % limit
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn text(&mut self, alphabet: impl IntoIterator<Item = char>, length: usize) -> String {
        let alphabet = Vec::from_iter(alphabet);
        (0..length).map(|_| self.pick(&alphabet)).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, EnumIter)]
enum Generator {
    AlphaNum,
    Alpha,
    Numeric,
    Hex,
    Uuid,
    Bytes,
    Ascii,
}

/// How a chart writes the users and their passwords into one field.
#[derive(Debug, Clone, Copy, PartialEq, EnumIter)]
enum Layout {
    Pairs,
    CommaList,
    Urls,
    QueryUrls,
    ConnectionStrings,
    JsonList,
    JsonMap,
    YamlList,
    Sections,
    TomlTables,
    TomlTablesNameLast,
    Xml,
    Script,
    Flags,
    TokenFile,
    BasicAuth,
    Prefixed,
    /// The names are in another key.
    BareList,
}

#[derive(Debug, Clone)]
pub struct Chart {
    generator: Generator,
    length: usize,
    layout: Layout,
    is_encoded: bool,
    /// Each password is under a key of its own too, and a digest of it under another.
    has_own_keys: bool,
    /// It also has a list in a custom resource.
    has_resource: bool,
}

#[derive(Debug, Clone)]
pub struct Values {
    users: Vec<&'static str>,
    host: &'static str,
    has_option: bool,
    /// What the layouts call a password.
    key: &'static str,
}

pub type Passwords = BTreeMap<&'static str, String>;

impl Values {
    pub fn new(dice: &mut Dice) -> Self {
        let users = (0..=dice.below(4)).map(|_| dice.pick(&USERS)).unique().collect();
        Self { users, host: dice.pick(&HOSTS), has_option: dice.one_in(2), key: "password" }
    }

    pub fn edited(&self, dice: &mut Dice) -> Self {
        let mut edited = self.clone();
        for _ in 0..dice.below(3) {
            let (user, place) = (dice.pick(&USERS), dice.below(edited.users.len()));
            match dice.below(11) {
                0 | 1 => edited.users.swap(0, place),
                2 | 3 if !edited.users.contains(&user) => edited.users.insert(place, user),
                4 | 5 if edited.users.len() > 1 => _ = edited.users.remove(place),
                6 if !edited.users.contains(&user) => edited.users[place] = user,
                7 | 8 => edited.host = dice.pick(&HOSTS),
                9 => edited.has_option ^= true,
                _ if dice.one_in(3) => edited.key = "passwd",
                _ => edited.has_option ^= true,
            }
        }
        edited
    }
}

impl Chart {
    pub fn new(dice: &mut Dice) -> Self {
        let layout = dice.pick(&Layout::iter().collect_vec());
        let mut generator = dice.pick(&Generator::iter().collect_vec());
        if dice.one_in(2) || (generator == Generator::Ascii && !layout.escapes()) {
            generator = Generator::AlphaNum;
        }
        Self {
            generator,
            length: dice.pick(&[10, 12, 16, 24, 32]),
            layout,
            is_encoded: dice.one_in(5),
            has_own_keys: dice.one_in(3),
            has_resource: dice.one_in(6),
        }
    }

    pub fn generate(&self, dice: &mut Dice) -> Passwords {
        let letters = || ('a'..='z').chain('A'..='Z');
        let hex = || ('0'..='9').chain('a'..='f');
        let mut one = || match self.generator {
            Generator::AlphaNum => dice.text(letters().chain('0'..='9'), self.length),
            Generator::Alpha => dice.text(letters(), self.length),
            Generator::Numeric => dice.text('0'..='9', self.length),
            Generator::Hex => dice.text(hex(), self.length),
            Generator::Uuid => [8, 4, 4, 4, 12].map(|length| dice.text(hex(), length)).join("-"),
            Generator::Bytes => BASE64_STANDARD
                .encode(Vec::from_iter((0..self.length).map(|_| dice.below(256) as u8))),
            Generator::Ascii => dice.text(' '..='~', self.length),
        };
        USERS.into_iter().chain([ADMIN]).map(|user| (user, one())).collect()
    }

    /// Passwords that a person set in an earlier release.
    pub fn set_by_hand(&self, dice: &mut Dice) -> Passwords {
        let marks = if self.layout.escapes() { "-_@/#&\" " } else { "-_" };
        let mut one = || {
            format!(
                "{}{}{}",
                dice.text('a'..='z', 4),
                dice.text(marks.chars(), 1),
                dice.text('0'..='9', 3)
            )
        };
        USERS.into_iter().chain([ADMIN]).map(|user| (user, one())).collect()
    }

    /// Whether a reader of the three texts can tell the right output, without knowing the chart.
    pub fn has_one_answer(&self, old: &Values, new: &Values) -> bool {
        let has_left = old.users.iter().any(|user| !new.users.contains(user));
        let has_joined = new.users.iter().any(|user| !old.users.contains(user));
        let is_renamed = old.key != new.key;
        // Where only a name differs, one user may have been renamed, or replaced by another.
        match self.layout {
            Layout::BareList => old.users == new.users,
            _ => !(is_renamed || (has_left && has_joined)),
        }
    }

    pub fn render(&self, values: &Values, passwords: &Passwords, time: &str) -> Vec<Value> {
        let mut text = self.layout.write(values, passwords);
        if self.is_encoded {
            text = BASE64_STANDARD.encode(text);
        }
        let mut data = json!({"config": text, "created": time});
        if self.layout == Layout::BareList {
            data["users"] = values.users.join(",").into();
        }
        for user in values.users.iter().filter(|_| self.has_own_keys) {
            data[*user] = passwords[user].clone().into();
            data[format!("{user}.sha256")] = Form::Sha256.encode(&passwords[user]).into();
        }
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": data});
        let users =
            values.users.iter().map(|user| json!({"username": user, "password": passwords[user]}));
        let resource = json!({"apiVersion": "example.test/v1", "kind": "Database", "metadata": {"name": "d"},
            "spec": {"host": values.host, "users": Value::from_iter(users)}});
        [secret].into_iter().chain(self.has_resource.then_some(resource)).collect()
    }
}

impl Layout {
    fn escapes(self) -> bool {
        matches!(
            self,
            Self::Urls | Self::QueryUrls | Self::JsonList | Self::JsonMap | Self::YamlList
        )
    }

    fn write(self, values: &Values, passwords: &Passwords) -> String {
        let Values { host, key, .. } = values;
        let option = |text| if values.has_option { text } else { "" };
        let entry = |user: &&str| {
            let password = &passwords[user];
            let (in_url, in_json) = (Form::UrlQuery.encode(password), Form::Json.encode(password));
            match self {
                Self::Pairs => format!("{user}={password}\n"),
                Self::CommaList => format!("{user}:{password}"),
                Self::Urls => format!(
                    "postgres://{user}:{in_url}@{host}:5432/app{}\n",
                    option("?sslmode=disable")
                ),
                Self::QueryUrls => format!(
                    "jdbc:mysql://{host}/app?user={user}&{key}={in_url}{}\n",
                    option("&useSSL=false")
                ),
                Self::ConnectionStrings => format!(
                    "Server={host};Login={user};{key}={password}{}\n",
                    option(";Encrypt=false")
                ),
                Self::JsonList => format!(
                    r#"{{"name":"{user}","{key}":"{in_json}"{}}}"#,
                    option(r#","admin":true"#)
                ),
                Self::JsonMap => format!(r#""{user}":{{"host":"{host}","{key}":"{in_json}"}}"#),
                Self::YamlList => format!(
                    "- {key}: \"{in_json}\"\n  username: {user}\n{}",
                    option("  admin: true\n")
                ),
                Self::Sections => format!(
                    "[{user}]\nhost = {host}\n{key} = {password}\n{}",
                    option("debug = on\n")
                ),
                Self::TomlTables => {
                    format!("[[users]]\nname = \"{user}\"\n{key} = \"{password}\"\n\n")
                }
                Self::TomlTablesNameLast => {
                    format!("[[users]]\n{key} = \"{password}\"\nuser = \"{user}\"\n\n")
                }
                Self::Xml => format!(
                    "  <user name=\"{user}\" {key}=\"{password}\"{}/>\n",
                    option(" roles=\"admin\"")
                ),
                Self::Script => {
                    format!("CREATE ROLE {user} {key} '{password}'{};\n", option(" SUPERUSER"))
                }
                Self::Flags => format!(
                    "client --host {host} --user {user} --{key} {password}{}\n",
                    option(" --insecure")
                ),
                Self::TokenFile => format!("{password},{user},1000\n"),
                Self::BasicAuth => format!(
                    "{user}: Basic {}\n",
                    BASE64_STANDARD.encode(format!("{user}:{password}"))
                ),
                Self::Prefixed => format!(
                    "{user}={}-{password}\n",
                    if values.has_option { "test" } else { "live" }
                ),
                Self::BareList => password.clone(),
            }
        };
        let mut entries = values.users.iter().map(entry);
        match self {
            Self::CommaList => entries.join(","),
            Self::BareList => format!("{},{}", passwords[ADMIN], entries.join(",")),
            Self::JsonList => format!(r#"{{"host":"{host}","users":[{}]}}"#, entries.join(",")),
            Self::JsonMap => format!("{{{}}}", entries.join(",")),
            Self::YamlList => format!("host: {host}\nusers:\n{}", entries.join("")),
            Self::TomlTables | Self::TomlTablesNameLast => {
                format!("name = \"{host}\"\n\n{}", entries.join(""))
            }
            Self::Xml => format!("<users>\n{}</users>\n", entries.join("")),
            _ => entries.join(""),
        }
    }
}

/// The live password of each user who had one, and the rendered password of each new user.
pub fn right_passwords(old: &Values, live: &Passwords, rendered: &Passwords) -> Passwords {
    let right = |user| {
        (
            user,
            if user == ADMIN || old.users.contains(&user) { &live[user] } else { &rendered[user] }
                .clone(),
        )
    };
    USERS.into_iter().chain([ADMIN]).map(right).collect()
}
