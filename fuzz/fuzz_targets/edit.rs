//! Any document can be edited into a changed one, which then reads back as that.
#![no_main]

#[path = "../../src/yaml/mod.rs"]
mod yaml;

use serde_json::{Value, json};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(piece) = yaml::split(text).unwrap_or_default().pop() else { return };
    let Ok(yaml::Reading { value: mut wanted @ Value::Object(_), .. }) =
        yaml::read(piece.body, piece.syntax)
    else {
        return;
    };
    // The text's last bytes choose the change, so that plain YAML files serve as seeds.
    change(&mut wanted, &mut text.bytes().rev().map(usize::from));
    let edited = yaml::edit(piece.body, piece.syntax, None, &wanted).unwrap();
    assert_eq!(yaml::read(&edited.text, piece.syntax).unwrap().value, wanted);
    let pieces = yaml::split(&edited.text).unwrap();
    assert!(pieces.len() == 1 && pieces[0].separator.is_empty());
});

fn change(value: &mut Value, dice: &mut impl Iterator<Item = usize>) {
    let roll = dice.next().unwrap_or(0);
    let new = [json!("on"), json!("two\nlines\n"), json!({"a": [1, {"b": null}]}), json!([])]
        [roll / 5 % 4]
        .clone();
    match (value, roll % 5) {
        (Value::Object(map), 1) if !map.is_empty() => {
            drop(map.shift_remove(&map.keys().nth(roll % map.len()).unwrap().clone()))
        }
        (Value::Object(map), 0 | 2 | 3) if !map.is_empty() => {
            let index = roll % map.len();
            change(map.values_mut().nth(index).unwrap(), dice);
        }
        (Value::Object(map), _) => drop(map.insert("new".into(), new)),
        (Value::Array(items), 1) if !items.is_empty() => drop(items.remove(roll % items.len())),
        (Value::Array(items), 0 | 2 | 3) if !items.is_empty() => {
            let index = roll % items.len();
            change(&mut items[index], dice);
        }
        (Value::Array(items), _) => items.insert(roll % (items.len() + 1), new),
        (scalar, _) => *scalar = new,
    }
}
