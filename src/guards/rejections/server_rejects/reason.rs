//! The API server's reasons, without what they quote. That can be a whole pod template.

use itertools::Itertools;

use crate::catalog::{Type, TypeForm};
use crate::changeset::Rejection;
use crate::manifest::{Field, Object, PointerBuf};
use crate::masking::Masker;

const MAX_CHARS: usize = 400;

/// Each fault, with its field if the server names one.
pub fn causes(rejection: &Rejection) -> Vec<(&str, &str)> {
    let causes = rejection.causes.iter().map(|(field, message)| (&**field, &**message));
    // A failed schema also reports that its rules were not run.
    let causes = causes.filter(|(field, _)| *field != "<nil>" || rejection.causes.len() == 1);
    let causes = causes.unique().collect_vec();
    if causes.is_empty() { vec![("", &rejection.message)] } else { causes }
}

/// From `spec.ports[0].port`, or a conflict's `.spec.containers[name="a"].image`.
pub fn pointer(field: &str, object: &Object) -> PointerBuf {
    let mut place = object.root();
    let mut rest = field.strip_prefix('.').unwrap_or(field);
    while !rest.is_empty() && !matches!(field, "patch" | "<nil>") {
        let (key, after) = match rest.strip_prefix('[') {
            Some(inside) => inside.split_once(']').unwrap_or((inside, "")),
            None => {
                // A map's own keys may hold dots.
                let is_key =
                    place.has(rest) || Type::of(object).at(&place.pointer).form() == TypeForm::Map;
                rest.split_at(rest.find(['.', '[']).filter(|_| !is_key).unwrap_or(rest.len()))
            }
        };
        let is_item = |item: &Field| {
            let mut pairs = key.split(',').filter_map(|pair| pair.split_once('='));
            pairs.all(|(name, value)| {
                item.get(name).text().is_none_or(|own| own == value.trim_matches('"'))
            })
        };
        let item = key.contains('=').then(|| place.items().find(is_item)).flatten();
        place = item.unwrap_or_else(|| place.follow(&PointerBuf::from_tokens([key])));
        rest = after.strip_prefix('.').unwrap_or(after);
    }
    place.pointer
}

/// A fault reads `Invalid value: VALUE: why`. Later lines are diffs and dumps.
fn without_values(message: &str) -> String {
    let mut text = message.lines().next().unwrap_or_default();
    let mut kept = String::new();
    while let Some((before, after)) = text.split_once(" value: ") {
        kept += &format!("{before} value");
        text = if before.ends_with("Required") {
            &text[before.len() + 6..]
        } else {
            after_value(after)
        };
    }
    kept += text;
    let dumps = ["{\"", "{\\\"", "map[", "&value.", "&{"];
    let end = dumps.iter().filter_map(|dump| kept.find(dump)).min().unwrap_or(kept.len());
    kept[..end].trim_end_matches([' ', ':', ',']).into()
}

fn after_value(text: &str) -> &str {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    let is_end = |(at, character): &(usize, char)| {
        match character {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '{' | '[' if !is_quoted => depth += 1,
            '}' | ']' if !is_quoted => depth -= 1,
            _ => return depth == 0 && !is_quoted && text[*at..].starts_with(": "),
        }
        false
    };
    text.char_indices().find(is_end).map_or("", |(at, _)| &text[at..])
}

/// The server's `message`, as a finding may have it.
pub fn shown(message: &str, masker: &Masker) -> String {
    masker.sentence(&without_values(message)).chars().take(MAX_CHARS).collect()
}
