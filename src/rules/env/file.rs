//! Moves a custom resource's variables into the env file that its operator reads.

use super::{
    ByName, EnvPass, config_env, is_left, placeholder_note, secret_name, severity_of_staying,
    variables,
};
use crate::catalog::{EnvFileRow, SecretValue};
use crate::config::EnvRule;
use crate::findings::{Edit, Finding, Id};
use crate::manifest::{Field, Object, Objects, patch};
use crate::rules::literal;

/// The env file of one custom resource, if the stream has it.
pub struct EnvFile<'a> {
    pub secret: &'a Object,
    value: SecretValue<'a>,
    pub text: String,
}

impl<'a> EnvFile<'a> {
    pub(super) fn of(
        resource: &Object,
        row: &EnvFileRow,
        secrets: &ByName,
        objects: &'a Objects,
    ) -> Result<Self, String> {
        let name =
            secret_name(resource, row).ok_or_else(|| format!("{} names no Secret", row.secret))?;
        let secret = secrets
            .referred_to(resource, name)
            .map(|id| &objects[id])
            .ok_or_else(|| format!("Secret {name} is not in the input"))?;
        let value = SecretValue::of(&secret.root(), &row.key);
        let text = value.bytes().and_then(|bytes| String::from_utf8(bytes).ok());
        let text = text.ok_or_else(|| format!("Secret {name} has no text under {}", row.key))?;
        Ok(Self { secret, value, text })
    }
}

impl EnvPass<'_> {
    pub(super) fn lift_into_file(
        &mut self,
        resource: &Object,
        row: &EnvFileRow,
        rules: &[&EnvRule],
        objects: &Objects,
    ) {
        // The checksum alone is worth a rule: without it nothing restarts the pods.
        rules.iter().for_each(|&rule| self.matches.matched(rule));
        let (Some(last), Some(env)) = (rules.last(), row.env.fields(&resource.root()).pop()) else {
            return;
        };
        let mut file = EnvFile::of(resource, row, &self.secrets, objects)
            .and_then(|file| self.unshared(resource, file, objects));
        let variables = variables(&env);
        let mut lifted = Vec::new();
        for (name, variable) in &variables {
            let is_literal = variable.get("value").is_set() && !variable.get("valueFrom").is_set();
            let rule = rules.iter().rfind(|rule| is_literal && rule.lifts(name));
            let Some(rule) = rule.filter(|rule| !is_left(rule, variable)) else { continue };
            let moved = file.as_mut().map_err(|why| why.clone()).and_then(|file| {
                if rule.into.is_some() {
                    return Err("its operator ignores `valueFrom`, so `into` cannot work".into());
                }
                let is_encoded = matches!(file.value, SecretValue::Base64(_));
                if is_encoded
                    && variable.get("value").str().is_some_and(literal::must_stay_readable)
                {
                    return Err(
                        "it is a placeholder, which its tool would not find in base64".into()
                    );
                }
                let line = line_for(name, variable, &variables, row, &file.text)?;
                file.text = config_env::append(&file.text, &line);
                Ok(())
            });
            match moved {
                Ok(()) => {
                    let note = placeholder_note(rule, name, variable);
                    self.outcome
                        .findings
                        .extend(note.map(|it| it.at(resource, variable).by(rule.origin)));
                    lifted.push((*name, variable));
                }
                Err(why) => {
                    let message = format!("{name} stays in {}: {why}", row.env);
                    let finding = Finding::new(
                        Id::EnvFile,
                        severity_of_staying(name, &variable.get("value")),
                        message,
                    )
                    .at(resource, variable)
                    .by(rule.origin);
                    let advice = "to leave it there, list it under `except`";
                    self.outcome.findings.push(finding.advise(advice));
                }
            }
        }
        let (Ok(file), false) = (file, lifted.is_empty()) else { return };
        let names = itertools::join(lifted.iter().map(|(name, _)| name), ", ");
        let removal =
            Edit::patch(resource, lifted.iter().rev().map(|(_, variable)| patch::remove(variable)));
        let addition = Edit::patch(file.secret, [file.value.set(&file.text)]);
        let reason = format!("lifts {names} into Secret {}", file.secret.identity.name);
        self.outcome.add(Id::LiftedEnv, last.origin, reason, removal);
        let reason = format!("takes {names} into {} from {}", row.key, resource.identity);
        self.outcome.add(Id::LiftedEnv, last.origin, reason, addition);
    }

    /// A variable in a shared file would reach the other resource's pods too.
    fn unshared<'a>(
        &self,
        resource: &Object,
        file: EnvFile<'a>,
        objects: &Objects,
    ) -> Result<EnvFile<'a>, String> {
        let mut readers = self.file_readers.get(&file.secret.id).into_iter().flatten();
        match readers.find(|&&id| id != resource.id) {
            Some(&other) => Err(format!("{} reads the same Secret", objects[other].identity)),
            None => Ok(file),
        }
    }
}

fn line_for(
    name: &str,
    variable: &Field,
    all: &[(&str, Field)],
    row: &EnvFileRow,
    file: &str,
) -> Result<String, String> {
    let value = variable.get("value").str().ok_or("its value is not text")?;
    let reference = format!("$({name})");
    let mut values = all.iter().filter_map(|(_, other)| other.get("value").str());
    let is_referred_to = values.any(|value| value.contains(&reference));
    if row.stay.iter().any(|stays| stays == name) {
        Err("the operator reads it only there".into())
    } else if config_env::defines(file, name) {
        Err(format!("{} already sets it, and that value wins", row.key))
    } else if all.iter().filter(|(other, _)| *other == name).count() > 1 {
        Err("the list has that name twice".into())
    } else if is_referred_to || literal::as_seen(value).as_deref() != Some(value) {
        Err("some versions of the operator expand `$(NAME)` and `$$` in the list, and none in the file".into())
    } else {
        Ok(config_env::line(name, value)?)
    }
}
