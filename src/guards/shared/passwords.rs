//! The keys of Secrets that open a workload's data.

use itertools::Itertools;

use crate::catalog::{Catalog, Slot, ValueSource, bindings, data_keys, data_value, references};
use crate::changeset::{DoWithout, Known, Live};
use crate::findings::Command;
use crate::guards::{Fields, GuardContext};
use crate::manifest::{Identity, Kind, Object};
use crate::masking::mask::looks_secret;

/// A snapshot keeps the keys of a map that leads to a field, and withholds their values. No Secret
/// or ConfigMap has an empty key, so this records the keys alone.
pub const DATA_KEYS: Fields = Fields::Found(|_, object| {
    let has_data = matches!(object.identity.kind(), Kind::SECRET | Kind::CONFIG_MAP);
    Vec::from_iter(has_data.then(|| object.root().get("data").get("")))
});

/// A certificate's key is secret too, but a new one locks nobody out of any data.
pub fn is_a_password(name: &str) -> bool {
    let is_of_a_certificate = [".key", ".pem", ".crt"].iter().any(|ending| name.ends_with(ending));
    looks_secret(name) && !is_of_a_certificate
}

/// Those of the `keys` of `secret` that `workload` reads, and whose names say that they are passwords.
pub fn passwords_read<'k>(
    workload: &Object,
    secret: &Identity,
    keys: &[&'k str],
    catalog: &Catalog,
) -> Vec<&'k str> {
    let bindings = bindings(workload, catalog);
    let is_read = |key: &&str| {
        bindings.iter().any(|binding| match (&binding.source, &binding.place) {
            (ValueSource::Key(holder, read), Slot::Variable(name)) => {
                holder == secret && read == key && (is_a_password(key) || is_a_password(name))
            }
            (ValueSource::Key(holder, read), _) => {
                holder == secret && read == key && is_a_password(key)
            }
            (ValueSource::AllKeys(holder), _) => holder == secret && is_a_password(key),
            (ValueSource::Literal(_), _) => false,
        })
    };
    keys.iter().copied().filter(is_read).collect()
}

/// The passwords that a rendered workload reads from rendered Secrets.
pub fn password_keys<'a>(
    context: &GuardContext<'a>,
    workload: &Object,
) -> Vec<(&'a Identity, &'a str)> {
    let named = references(workload, context.catalog)
        .into_iter()
        .map(|reference| reference.target)
        .unique();
    let secrets = named
        .filter(|target| target.is(Kind::SECRET))
        .filter_map(|target| context.rendered(&target));
    let passwords = |secret: &'a Object| {
        let keys = passwords_read(
            workload,
            &secret.identity,
            &data_keys(secret).collect_vec(),
            context.catalog,
        );
        keys.into_iter().map(move |key| (&secret.identity, key))
    };
    secrets.flat_map(passwords).collect()
}

/// Whether no rendered Secret has the value of one of these `keys`. A snapshot cannot show that one does.
pub fn is_the_only_copy(context: &GuardContext, secret: &Live, keys: &[&str]) -> bool {
    let is_rendered = |value: Vec<u8>| {
        let mut others = context.rendered_of_kind(Kind::SECRET);
        value.is_empty()
            || others.any(|other| {
                data_keys(other).any(|key| data_value(other, key).as_ref() == Some(&value))
            })
    };
    let value =
        |key| secret.secret_value(key).if_known("it then counts as the only copy").flatten();
    keys.iter().any(|key| !value(key).is_some_and(is_rendered))
}

pub fn keys_of(holder: &Live) -> Known<Vec<&str>> {
    holder.root().get("data").keys()
}

pub fn save_command(secret: &Identity) -> Command {
    Command::on(secret, "get", ["--output=yaml"]).into_private_file(file_of(secret))
}

pub fn restore_command(secret: &Identity) -> Command {
    Command::kubectl(secret.namespace.as_deref(), ["create", "-f", &file_of(secret)])
}

fn file_of(secret: &Identity) -> String {
    format!("{}.{}.secret.yaml", secret.namespace.as_deref().unwrap_or_default(), secret.name)
}
