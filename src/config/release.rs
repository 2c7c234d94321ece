//! Fits a config that serves many releases to the one at hand.

use anyhow::{Context, Result, bail};

use super::{Config, Rule, Selector};
use crate::support::wording::Setting;

impl Config {
    /// Leaves out the rules for other releases, and names the Namespace that `ofRelease` means.
    pub fn narrow_to(&mut self, release: Option<&str>) -> Result<()> {
        narrow(&mut self.drop, release)?;
        narrow(&mut self.patches, release)?;
        narrow(&mut self.namespaces, release)?;
        narrow(&mut self.services, release)?;
        narrow(&mut self.storage, release)?;
        narrow(&mut self.env, release)?;
        narrow(&mut self.restart, release)?;
        narrow(&mut self.protect, release)?;
        narrow(&mut self.keep, release)?;
        for rule in self.namespaces.iter_mut().filter(|rule| rule.of_release) {
            let origin = rule.origin.in_full();
            let name = self.namespace.as_deref().with_context(|| {
                format!(
                    "{origin}: `ofRelease` needs the release's namespace; {}",
                    Setting::Namespace.pass()
                )
            })?;
            (rule.name, rule.of_release) = (name.parse().ok(), false);
            if let Some(problem) = rule.problem() {
                bail!("{origin}: {problem}");
            }
        }
        Ok(())
    }
}

fn narrow<R: Rule>(rules: &mut Vec<R>, release: Option<&str>) -> Result<()> {
    for mut rule in std::mem::take(rules) {
        let origin = rule.origin();
        let [select, exclude] = rule.selectors_mut();
        // `None` if the selector says nothing of releases.
        let names_it = |selector: &mut Option<Selector>| {
            let Some(globs) = selector.as_mut().and_then(|it| it.release.take()) else {
                return anyhow::Ok(None);
            };
            let advice = "pass --release NAME, or run it through `unclobber helm`";
            let release = release.with_context(|| {
                format!(
                    "{}: this rule selects by release, but the release is not known; {advice}",
                    origin.in_full()
                )
            })?;
            selector.take_if(|rest| rest.is_empty());
            Ok(Some(globs.matches(release)))
        };
        let (is_selected, is_excluded) = (names_it(select)?, names_it(exclude)?);
        if is_selected == Some(false) || is_excluded == Some(true) && exclude.is_none() {
            continue;
        }
        exclude.take_if(|_| is_excluded == Some(false));
        rules.push(rule);
    }
    Ok(())
}
