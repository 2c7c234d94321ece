mod chart;

use std::time::SystemTime;

use itertools::Itertools;
use serde_json::{Value, json};

use super::*;
use crate::catalog::no_objects;
use chart::{Chart, Dice, Values, right_passwords};

/// The first render with its generated values kept, or the first reason to refuse.
fn kept(first: &[Value], second: &[Value], live: &[Value]) -> Result<Vec<Value>, Doubt> {
    let [ours, theirs] = [first, second].map(|values| {
        let mut objects = no_objects(None);
        values.iter().for_each(|value| _ = objects.push(value.clone()).unwrap());
        objects
    });
    let twins = twins(&ours.iter().collect_vec(), &theirs.iter().collect_vec()).unwrap();
    let renders = Renders::compare(&twins, &Catalog::new(Vec::new())).unwrap();
    let place = |generated: &Generated| {
        ours.iter().position(|object| object.id == generated.object.id).unwrap()
    };
    let mut standings = Vec::new();
    for fields in renders.fields.chunk_by(|one, other| one.object.id == other.object.id) {
        let (before, after) = (&live[place(&fields[0])], fields[0].object.value());
        let is_object_unchanged = before["stringData"]["users"] == after["stringData"]["users"];
        let standing = |live| Standing {
            live,
            access: Access::Writable,
            is_rotated: false,
            is_object_unchanged,
        };
        standings.extend(live_texts(fields, before, |_| false).into_iter().map(standing));
    }
    let keeping = Keeping::new(&renders, &standings, Vec::new(), SystemTime::now());
    if let Some((_, doubt)) = keeping.refusals.first() {
        return Err(*doubt);
    }
    let mut output = first.to_vec();
    for (generated, text) in renders.fields.iter().zip(&keeping.texts) {
        generated
            .field
            .pointer
            .assign(&mut output[place(generated)], generated.written(text))
            .unwrap();
    }
    Ok(output)
}

/// `$UNCLOBBER_CASES` sets the number of cases.
#[test]
fn the_result_is_right_or_a_refusal() {
    let cases = std::env::var("UNCLOBBER_CASES").map_or(400, |count| count.parse().unwrap());
    let (mut clear, mut wrong, mut refused) = (0, Vec::new(), Vec::new());
    for seed in 0..cases {
        let dice = &mut Dice::new(seed);
        let (chart, old) = (Chart::new(dice), Values::new(dice));
        let new = old.edited(dice);
        let live = if dice.one_in(8) { chart.set_by_hand(dice) } else { chart.generate(dice) };
        let (first, second) = (chart.generate(dice), chart.generate(dice));
        let now = format!("2026-12-29 05:28:{}", 10 + dice.below(49));
        let later = format!("2026-12-29 05:28:{}", 10 + dice.below(49));
        let cluster = chart.render(&old, &live, "2026-12-28 11:09:37");
        let (ours, theirs) =
            (chart.render(&new, &first, &now), chart.render(&new, &second, &later));
        let right = chart.render(&new, &right_passwords(&old, &live, &first), &now);
        let has_one_answer = chart.has_one_answer(&old, &new);
        clear += usize::from(has_one_answer);
        let case = |result: String| {
            format!(
                "seed {seed}: {chart:?}\n live {}\nfirst {}\n  2nd {}\n gave {result}",
                json!(cluster),
                json!(ours),
                json!(theirs)
            )
        };
        match kept(&ours, &theirs, &cluster) {
            Ok(output) if output == right => {}
            Ok(output) => wrong.push(case(json!(output).to_string())),
            Err(doubt) if has_one_answer => refused.push(case(format!("{doubt:?}"))),
            Err(_) => {}
        }
    }
    println!(
        "{cases} cases, {} wrong; {} of {clear} with one answer were refused",
        wrong.len(),
        refused.len()
    );
    assert!(wrong.is_empty(), "{}", wrong.iter().take(5).join("\n\n"));
    assert!(refused.len() * 20 <= clear, "{}", refused.iter().take(5).join("\n\n"));
}

/// What goes out for a Secret's one key. `{}` is the generated value in `template`.
fn kept_text(template: &str, live: &str) -> Result<String, Doubt> {
    let secret = |text: &str| {
        [
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"conf": text}}),
        ]
    };
    let [first, second] =
        ["Fq3ZxT8mWc", "k7PbN2vRyD"].map(|value| secret(&template.replace("{}", value)));
    let output = kept(&first, &second, &secret(live))?;
    Ok(output[0]["stringData"]["conf"].as_str().unwrap().into())
}

#[test]
fn only_the_generated_value_comes_from_the_cluster() {
    let cases = [
        ("{}", "any text, set by hand", "any text, set by hand"),
        ("db://app:{}@new:5432", "db://app:o-l_d@old:1", "db://app:o-l_d@new:5432"),
        ("a?password={}", "a?password=OldOldOld1&ssl=off", "a?password=OldOldOld1"),
        ("dev-{}", "prod-OldOldOld1", "dev-OldOldOld1"),
        (
            "requirepass {}\nport 2\n",
            "port 1\nrequirepass hunter2\n",
            "requirepass hunter2\nport 2\n",
        ),
        ("a:\n  password: {}\n", "b:\n  x: y\na:\n  password: old\n", "a:\n  password: old\n"),
        ("redis://:{}@cache", "redis://cache", "redis://:Fq3ZxT8mWc@cache"),
        (
            "token={}\r\nhost=new\r\n",
            "token=OldOldOld1\r\nhost=old\r\n",
            "token=OldOldOld1\r\nhost=new\r\n",
        ),
    ];
    for (template, live, expected) in cases {
        assert_eq!(kept_text(template, live).as_deref(), Ok(expected), "{template}");
    }
}

#[test]
fn what_could_be_read_in_two_ways_is_refused() {
    let cases = [
        ("{}", "OldOldOld1,admin", Doubt::HiddenChange),
        ("{}staging", "OldOldOld1testing", Doubt::HiddenChange),
        ("passwd={}", "password=OldOldOld1", Doubt::Renamed),
        ("[db]\npassword={}", "[database]\npassword=OldOldOld1", Doubt::Renamed),
        ("user=bob\npassword={}", "user=alice\npassword=OldOldOld1", Doubt::Role),
        ("password={}", "password=pass;word=1", Doubt::Extent),
        (r#"{"password": "{}"}"#, "password=OldOldOld1", Doubt::Format),
    ];
    for (template, live, expected) in cases {
        assert_eq!(kept_text(template, live), Err(expected), "{template}");
    }
}
