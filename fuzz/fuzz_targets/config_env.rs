//! A line that we add leaves the others as they are, and every reader finds its value.
#![no_main]

#[path = "../../src/rules/env/config_env.rs"]
mod config_env;

libfuzzer_sys::fuzz_target!(|input: (&str, &str, &str)| {
    let (file, name, value) = input;
    config_env::defines(file, name);
    let Ok(line) = config_env::line(name, value) else { return };
    let longer = config_env::append(file, &line);
    assert!(longer.starts_with(file) && config_env::defines(&longer, name));

    let assignment = longer.lines().last().unwrap().trim().strip_prefix("export ").unwrap();
    let (left, quoted) = assignment.split_once('=').unwrap();
    // One reader strips one pair of quotes, and another every quote at either end.
    assert_eq!(
        (left, &quoted[1..quoted.len() - 1], quoted.trim_matches('"')),
        (name, value, value)
    );
});
