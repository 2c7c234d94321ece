//! One place in a text that differs between the two renders, and what the cluster has there.

use super::tokens::{TokenClass, class_of, is_hexadecimal, tokens};

/// A shorter value is no secret, and could be part of any other text.
pub const MIN_SECRET_BYTES: usize = 6;
/// Two Unix times that are less than hours apart start with this many equal digits.
const SHARED_DIGITS_OF_TIMES: usize = 6;
const DIGITS_OF_A_TIME: usize = 10;

#[derive(Debug, Clone)]
pub struct Hole {
    pub first: String,
    pub second: String,
    /// `None` if the value has punctuation.
    pub class: Option<TokenClass>,
    /// It is all of a field, or of a value in a YAML or JSON text.
    pub is_whole: bool,
    pub is_time: bool,
}

/// What the cluster has in the role of a hole, or of a field.
#[derive(Debug, Clone, PartialEq)]
pub enum Counterpart {
    Found(String),
    /// No value around it has a name, but the text is otherwise unchanged.
    AtSamePosition(String),
    /// The role is new.
    New,
    Unsure(Doubt),
}

/// Why no live value can be kept. None of these texts may quote a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
pub enum Doubt {
    #[strum(to_string = "it is not clear which of the current values belongs here")]
    Role,
    #[strum(to_string = "it may have been renamed, because a similar value would be removed")]
    Renamed,
    #[strum(to_string = "it is not clear where the current value starts and ends")]
    Extent,
    #[strum(to_string = "the current value may include text that you have changed")]
    HiddenChange,
    #[strum(to_string = "the current text has another format")]
    Format,
    #[strum(to_string = "the copies of this value in the cluster are not equal")]
    CopiesDiffer,
    #[strum(
        to_string = "the current value has special characters, and it is not clear how the chart escapes them here"
    )]
    Escaping,
    #[strum(
        to_string = "it may be the hash of a password that stays, and that password was not found"
    )]
    UnknownPassword,
    #[strum(to_string = "it is in a hook, and Helm 3 does not let a post-renderer change hooks")]
    HiddenHook,
    #[strum(
        to_string = "its certificates must be renewed, but this hook does not run in an upgrade"
    )]
    IdleHook,
    #[strum(to_string = "the current value would change the text around it")]
    Unverified,
}

impl Hole {
    /// `before` is the text that comes before the hole.
    pub fn new(first: &str, second: &str, before: &str, is_whole: bool) -> Self {
        let class = match (class_of(first), class_of(second)) {
            (Some(one), Some(other)) if one == other => Some(one),
            // One word may decode as base64 by chance.
            _ => [first, second].into_iter().all(is_word).then_some(TokenClass::Word),
        };
        let is_time = is_time(first, second, before);
        Self { first: first.into(), second: second.into(), class, is_whole, is_time }
    }

    /// The length of the value, if it is the same in each render.
    pub fn length(&self) -> Option<usize> {
        (self.first.len() == self.second.len()).then_some(self.first.len())
    }

    pub fn is_short(&self) -> bool {
        self.first.len().max(self.second.len()) < MIN_SECRET_BYTES
    }

    /// Whether the chart could have generated `text` here.
    pub fn has_shape_of(&self, text: &str) -> bool {
        match self.class {
            Some(TokenClass::Word) => self.length() == Some(text.len()) && is_word(text),
            Some(TokenClass::Mark) | None => {
                self.length() == Some(text.len()) && !text.contains('\n')
            }
            special => class_of(text) == special,
        }
    }

    /// Whether `live` may be a generated value together with text that the render no longer has.
    pub fn may_hide_a_change_in(&self, live: &str) -> bool {
        let is_part = |part: &str| part.len() < live.trim().len() && self.has_shape_of(part);
        let has_a_part = !self.has_shape_of(live)
            && !self.is_short()
            && (tokens(live).iter().any(|token| is_part(token.text))
                || live.split([',', ';', ' ', '\n']).any(is_part));
        let (prefix, suffix) = self.fixed_ends();
        has_a_part || !live.as_bytes().starts_with(prefix) || !live.as_bytes().ends_with(suffix)
    }

    /// The ends that both renders share, if they are too long for chance.
    fn fixed_ends(&self) -> (&[u8], &[u8]) {
        let (first, second) = (self.first.as_bytes(), self.second.as_bytes());
        let both = || first.iter().chain(second);
        // Each of these is equal by chance less than once in 100,000 times.
        let beyond_chance = match self.class {
            Some(TokenClass::Pem | TokenClass::Bcrypt | TokenClass::Uuid | TokenClass::Base64) => {
                usize::MAX
            }
            _ if both().all(u8::is_ascii_digit) => 6,
            _ if is_hexadecimal(first) && is_hexadecimal(second) => 5,
            _ if !both().any(u8::is_ascii_uppercase) || !both().any(u8::is_ascii_lowercase) => 4,
            _ => 3,
        };
        let is_equal = |pair: &(&u8, &u8)| pair.0 == pair.1;
        let unless_chance = |length| if length < beyond_chance { 0 } else { length };
        let prefix = first.iter().zip(second).take_while(is_equal).count();
        let suffix = first.iter().rev().zip(second.iter().rev()).take_while(is_equal).count();
        (&first[..unless_chance(prefix)], &first[first.len() - unless_chance(suffix)..])
    }
}

impl Counterpart {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Found(text) | Self::AtSamePosition(text) => Some(text),
            Self::New | Self::Unsure(_) => None,
        }
    }

    pub fn decoded_by(self, decode: impl Fn(&str) -> Option<String>) -> Self {
        let decoded = match self {
            Self::Found(text) => decode(&text).map(Self::Found),
            Self::AtSamePosition(text) => decode(&text).map(Self::AtSamePosition),
            Self::New | Self::Unsure(_) => Some(self),
        };
        decoded.unwrap_or(Self::Unsure(Doubt::Format))
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(char::is_alphanumeric)
}

fn is_time(first: &str, second: &str, before: &str) -> bool {
    let is_clock_character =
        |character: char| character.is_ascii_digit() || "TZ:.-".contains(character);
    if !first.chars().chain(second.chars()).all(is_clock_character) {
        return false;
    }
    let is_fraction = matches!(before.as_bytes(), [.., b'0'..=b'9', b'.']);
    let is_near =
        first.len() >= DIGITS_OF_A_TIME && second.starts_with(&first[..SHARED_DIGITS_OF_TIMES]);
    is_fraction || is_near || first.contains([':', '.'])
}

/// Whether all of `text` is a Unix time, or starts with a date.
pub fn looks_like_a_time(text: &str) -> bool {
    let is_unix_time = matches!(text.len(), 10 | 13 | 19)
        && text.starts_with(['1', '2'])
        && text.bytes().all(|byte| byte.is_ascii_digit());
    let date = text.get(.."2000-01-01".len()).filter(|date| date.contains('-'));
    is_unix_time || date.is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok())
}
