//! What a scalar means to kubectl: YAML 1.1 words, Go's number syntax, then a trip through JSON.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::Problem;

#[derive(Debug, Clone, PartialEq)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    /// An integer that only fits unsigned: usable as a value, but not as a key.
    Huge(u64),
    Float(f64),
    Text(String),
}

impl Scalar {
    /// The meaning of an unquoted, untagged scalar.
    pub fn plain(text: String) -> Self {
        non_text(&text).unwrap_or(Self::Text(text))
    }

    pub fn tagged(tag: &str, text: String) -> Result<Self, Problem> {
        match (tag.strip_prefix("tag:yaml.org,2002:"), non_text(&text)) {
            (Some("binary"), _) => binary(&text),
            (Some("null"), Some(scalar @ Self::Null))
            | (Some("bool"), Some(scalar @ Self::Bool(_)))
            | (Some("int"), Some(scalar @ (Self::Int(_) | Self::Huge(_))))
            | (Some("float"), Some(scalar @ Self::Float(_))) => Ok(scalar),
            (Some("float"), Some(Self::Int(int))) => Ok(Self::Float(int as f64)),
            (Some("null" | "bool" | "int" | "float"), _) => Err(Problem::WrongTag),
            _ => Ok(Self::Text(text)),
        }
    }

    pub fn into_value(self) -> Result<Value, Problem> {
        Ok(match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => flag.into(),
            Self::Int(int) => int.into(),
            Self::Huge(int) => number(int as f64),
            Self::Float(float) if float.is_finite() => number(float),
            Self::Float(_) => return Err(Problem::NotFinite),
            Self::Text(text) => text.into(),
        })
    }

    pub fn into_key(self) -> Result<String, Problem> {
        match self {
            Self::Null | Self::Huge(_) => Err(Problem::UnusableKey),
            Self::Bool(flag) => Ok(flag.to_string()),
            Self::Int(int) => Ok(int.to_string()),
            Self::Float(float) => Ok(float_key(float as f32)),
            Self::Text(text) => Ok(text),
        }
    }
}

/// Whether `text`, unquoted, is still read as text.
pub fn stays_text(text: &str) -> bool {
    non_text(text).is_none()
}

/// A whole float is written to JSON without a point, so it comes back as an integer.
pub fn number(float: f64) -> Value {
    float.to_string().parse::<i64>().map_or_else(|_| float.into(), Value::from)
}

fn non_text(text: &str) -> Option<Scalar> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Scalar::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Scalar::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Scalar::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Scalar::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Scalar::Float(f64::NEG_INFINITY),
        _ => match text.as_bytes()[0] {
            b'.' if underscores_separate_digits(text) => float(&text.replace('_', ""))?,
            b'0'..=b'9' | b'+' | b'-' => {
                let digits = text.replace('_', "");
                integer(&digits).or_else(|| float(&digits))?
            }
            _ => return None,
        },
    })
}

fn integer(text: &str) -> Option<Scalar> {
    // go-yaml hands what follows `0b` to a parser that takes a sign of its own.
    if let Some(Ok(int)) = text.strip_prefix("0b").map(|bits| i64::from_str_radix(bits, 2)) {
        return Some(Scalar::Int(int));
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = u64::from_str_radix(digits, radix).ok()?;
    let sign = if text.starts_with('-') { -1 } else { 1 };
    match i64::try_from(i128::from(magnitude) * sign) {
        Ok(int) => Some(Scalar::Int(int)),
        Err(_) => (unsigned == text).then_some(Scalar::Huge(magnitude)),
    }
}

/// Rust's grammar is Go's here, but for `inf` and `nan`, which are not finite.
fn float(text: &str) -> Option<Scalar> {
    text.parse().ok().filter(|float: &f64| float.is_finite()).map(Scalar::Float)
}

fn underscores_separate_digits(text: &str) -> bool {
    let is_digit = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
    text.match_indices('_').all(|(index, _)| is_digit(index - 1) && is_digit(index + 1))
}

/// Go's shortest `%g`.
fn float_key(float: f32) -> String {
    let scientific = format!("{float:e}");
    match scientific.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        Some(_) => float.to_string(),
        None if float.is_nan() => ".nan".into(),
        None if float > 0.0 => ".inf".into(),
        None => "-.inf".into(),
    }
}

/// Go replaces each bad byte, where Rust's lossy decoding replaces each bad sequence.
fn binary(text: &str) -> Result<Scalar, Problem> {
    let bytes =
        BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).map_err(|_| Problem::WrongTag)?;
    let characters = bytes.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().chain(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER))
    });
    Ok(Scalar::Text(characters.collect()))
}
