//! Files for users to start from.

mod discover;
mod role;
mod starter;

pub use discover::rows_from_crds;
pub use role::role;
pub use starter::starter;

/// The operator table as a config: the built-in rows as they are written, and then `own`.
pub fn operator_table(own: &[serde_json::Value]) -> String {
    let files = crate::catalog::operator_files().map(String::from);
    let own = (!own.is_empty())
        .then(|| format!("# From your config\n{}", crate::yaml::block(&own.into())));
    format!("operators:\n{}", itertools::join(files.chain(own), "\n"))
}
