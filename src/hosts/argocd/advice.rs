//! An Application has no command line, so advice that names a flag is put in its own terms.

use regex_lite::{Captures, Regex};

use super::Parameter;

const NO_CLUSTER: &str = "apply the settings that `unclobber export argocd` prints";
/// The flags that only the config can stand in for.
const KEYS: [(&str, &str); 6] = [
    ("applier", "live.applier"),
    ("ask-server", "live.askServer"),
    ("context", "live.context"),
    ("force-conflicts", "live.forceConflicts"),
    ("live-file", "live.file"),
    ("release", "live.release"),
];

pub fn in_plugin_terms(text: &str) -> String {
    let pattern = r"read from the cluster,? with --context( or `unclobber helm`)?|pass -n NAMESPACE|(pass )?--(allow) ([^\s`,;]+)|(pass )?--([a-z-]+)";
    let rephrase = |found: &Captures| {
        let set = if found.get(2).or(found.get(5)).is_some() { "set " } else { "" };
        let Some(flag) = found.get(3).or(found.get(6)).map(|flag| flag.as_str()) else {
            return if found[0].starts_with("read") {
                NO_CLUSTER
            } else {
                "set the Application's `destination.namespace`"
            }
            .into();
        };
        let key = KEYS.iter().find(|(name, _)| *name == flag);
        match (flag.parse::<Parameter>().ok().filter(|it| it.is_a_flag()), key, found.get(4)) {
            (Some(name), _, Some(value)) => {
                format!("{set}the plugin parameter `{name}` with {}", value.as_str())
            }
            (Some(name), ..) => format!("{set}the plugin parameter `{name}`"),
            (_, Some((_, key)), _) => format!("{set}the config's `{key}`"),
            _ => found[0].into(),
        }
    };
    Regex::new(pattern).expect("it is valid").replace_all(text, rephrase).into()
}
