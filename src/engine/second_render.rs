//! The same chart again: for what is generated, and for the hooks that Helm 3 hides.

use anyhow::Result;
use itertools::Itertools;

use super::run::Run;
use super::{Edits, Render, Unchecked};
use crate::changeset::LiveState;
use crate::findings::{Finding, Id, Severity};
use crate::manifest::Objects;
use crate::rules::env;
use crate::stream::Source;
use crate::{generated, input};

impl Run<'_> {
    /// Takes in the second render that the user gave, if there is one.
    pub(super) fn read_second_render(&mut self, live: Option<&LiveState>) -> Result<()> {
        let settings = self.settings;
        let Some(sources) = &settings.second_render else { return Ok(()) };
        let mut second = self.after_the_rules(sources, live)?;
        // `check` applies no rule, but its input may be the filter's output.
        if settings.edits == Edits::Described {
            let as_it_is = Run::load(sources, settings, Vec::new())?.objects;
            #[expect(
                clippy::disallowed_methods,
                reason = "a mismatch of the other one is reported"
            )]
            if generated::fields(&self.objects, &as_it_is, &settings.catalog).is_ok() {
                second = as_it_is;
            }
        }
        self.second_render = Some(second);
        Ok(())
    }

    /// Has the host render again. Hidden hooks need a third render, since the first lacks them.
    pub(super) fn ask_for_second_render(
        &mut self,
        with_hidden_hooks: bool,
        live: &LiveState,
    ) -> Result<()> {
        let Some(chart) = &self.settings.chart else { return Ok(()) };
        let manifest = &checked(chart.render(Render::Second))?.manifest;
        let mut second = self.after_the_rules(std::slice::from_ref(manifest), Some(live))?;
        for (identity, operations) in
            self.ignored.iter().filter(|(_, operations)| !operations.is_empty())
        {
            let twin =
                second.iter().find(|object| object.identity == *identity).map(|object| object.id);
            twin.map(|id| second.patch(id, operations.clone())).transpose()?;
        }
        self.second_render = Some(second);
        if with_hidden_hooks {
            let hooks = &checked(chart.render(Render::Third))?.hidden_hooks;
            let namespace = self.settings.config.namespace.as_deref();
            self.third_render = Some(input::objects_of(std::slice::from_ref(hooks), namespace)?);
        }
        Ok(())
    }

    pub(super) fn add_hidden_hooks(&mut self) -> Result<()> {
        let Some(chart) = self.settings.chart.as_ref().filter(|chart| chart.hides_hooks()) else {
            return Ok(());
        };
        let hooks = &checked(chart.render(Render::Second))?.hidden_hooks;
        let mut if_filtered = Run::load(std::slice::from_ref(hooks), self.settings, Vec::new())?;
        let unfiltered = if_filtered.objects.clone();
        // A rule may well fail on the hooks alone. It is never applied to them, so that is no error.
        _ = if_filtered.apply_rules(None);
        let changes = if_filtered.changed_by.iter().copied().into_group_map();
        for hook in unfiltered.iter() {
            let Some(changes) = changes.get(&hook.id) else { continue };
            let is_grave = |change: &Id| match change {
                Id::Drop | Id::Patch | Id::StorageClass => true,
                Id::LiftedEnv => env::lifts_a_secret(hook, &if_filtered.objects[hook.id]),
                _ => false,
            };
            let severity =
                if changes.iter().any(is_grave) { Severity::Error } else { Severity::Warning };
            let message =
                "a rule would change this hook, but Helm 3 does not pass hooks to unclobber";
            self.findings.push(Finding::new(Id::UnreachedHook, severity, message).about(&hook.identity).advise(
                "use Helm 4, set the value in the chart, or add the hook to the rule's `exclude`",
            ));
        }
        for hook in input::objects_of(std::slice::from_ref(hooks), None)?.iter() {
            self.hidden_hooks.push(self.objects.push(hook.value().clone())?);
        }
        Ok(())
    }

    /// So that a lifted value is in the same Secret in both renders.
    fn after_the_rules(&self, sources: &[Source], live: Option<&LiveState>) -> Result<Objects> {
        let mut run = Run::load(sources, self.settings, Vec::new())?;
        run.apply_rules(live)?;
        Ok(run.objects)
    }
}

fn checked<T>(render: Result<T>) -> Result<T, Unchecked> {
    render.map_err(|error| {
        Unchecked(format!(
            "cannot render the chart a second time, to find its generated values and its hooks: {error:#}"
        ))
    })
}
