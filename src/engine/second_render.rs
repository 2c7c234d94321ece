//! The same chart again: for what is generated, and for the hooks that Helm 3 hides.

use anyhow::Result;

use super::Run;
use crate::guards::regenerated_value;
use crate::input;
use crate::manifest::{Finding, Id, Objects, keys};
use crate::stream::Source;

impl Run<'_> {
    /// Takes in the second render that the user gave, if there is one.
    pub(super) fn read_second_render(&mut self) -> Result<()> {
        let settings = self.settings;
        self.second_render =
            settings.second_render.as_deref().map(|it| self.after_the_rules(it)).transpose()?;
        if let (Some(second), None) = (&self.second_render, &settings.live) {
            let found =
                regenerated_value::without_live_state(&self.objects, second, &settings.catalog);
            let is_allowed = |it: &Finding| {
                it.object.iter().any(|it| settings.config.allows(regenerated_value::ID, it))
            };
            self.findings.extend(found.into_iter().filter(|finding| !is_allowed(finding)));
        }
        Ok(())
    }

    /// Has the host render again.
    pub(super) fn ask_for_second_render(&mut self) -> Result<()> {
        let Some(chart) = &self.settings.chart else { return Ok(()) };
        match chart.render() {
            Ok(sources) => self.second_render = Some(self.after_the_rules(sources)?),
            Err(why) => self.note_failure("generated values", &why),
        }
        Ok(())
    }

    pub(super) fn add_hidden_hooks(&mut self) -> Result<()> {
        let Some(chart) = self.settings.chart.as_ref().filter(|it| it.hides_hooks()) else {
            return Ok(());
        };
        match chart.render().and_then(|sources| input::objects_of(sources, None)) {
            Ok(objects) => {
                for hook in objects.iter().filter(|it| it.annotation(keys::HELM_HOOK).is_some()) {
                    self.hidden_hooks.push(self.objects.push(hook.value().clone())?);
                }
            }
            Err(why) => self.note_failure("the chart's hooks", &why),
        }
        Ok(())
    }

    fn note_failure(&mut self, what: &str, why: &anyhow::Error) {
        self.findings
            .push(Finding::note(Id::NotChecked, format!("{what} could not be checked: {why}")));
    }

    /// So that a lifted value stands in the same Secret in both renders.
    fn after_the_rules(&self, sources: &[Source]) -> Result<Objects> {
        let mut run = Run::read(sources, self.settings, Vec::new())?;
        if self.settings.purpose != super::Purpose::Check {
            run.apply_rules()?;
        }
        Ok(run.objects)
    }
}
