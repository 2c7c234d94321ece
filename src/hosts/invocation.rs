//! A run's input and settings, as each host gives them.

use anyhow::Result;

use super::kustomize;
use crate::engine::{Run, Settings};
use crate::findings::Finding;
use crate::flags::{FilterArgs, LiveTarget, Purpose};
use crate::input::{self, Folder};
use crate::report::{Console, Detail};
use crate::stream::Source;

pub struct Invocation {
    pub(super) sources: Vec<Source>,
    pub settings: Settings,
    /// What the host has found out itself.
    pub(super) findings: Vec<Finding>,
}

impl Invocation {
    /// By a user, or by a host that pipes the input in. `target` is for one that knows the cluster.
    pub fn new(
        mut args: FilterArgs,
        purpose: Purpose,
        target: Option<LiveTarget>,
        console: &mut Console,
    ) -> Result<Self> {
        console.log_to(args.log_file.as_deref())?;
        console.detail = Detail::expanded_if(args.expand);
        let mut inputs = std::mem::take(&mut args.inputs);
        let legacy_config = kustomize::legacy_config(&mut inputs);
        let stdin = inputs.is_empty().then(input::read_stdin).transpose()?;
        let from_host = legacy_config.or_else(|| kustomize::function_config(stdin.as_ref()?));

        let config = args.config.load(from_host.as_ref(), &Folder::default())?;
        from_host.as_ref().map(kustomize::refuse_respelt_values).transpose()?;
        let target = target.map_or_else(|| args.live.target(config.as_ref()), Ok)?;
        let settings = args.settings(config, purpose, target)?;
        let sources = match stdin {
            Some(stdin) => vec![stdin],
            None => input::read_paths(&inputs, &settings.config.files)?,
        };
        Ok(Self { sources, settings, findings: Vec::new() })
    }

    /// Reads the input, and has `work` go on from there. An error leaves with no secret of the run.
    pub fn run<'a, T>(
        &'a self,
        console: &Console,
        work: impl FnOnce(&mut Run<'a>) -> Result<T>,
    ) -> Result<T> {
        let mut run = Run::read(&self.sources, &self.settings, self.findings.clone())?;
        let result = work(&mut run);
        if result.is_err() {
            console.learn(run.secret_values());
        }
        // The process is about to end, and freeing each value would only delay that.
        std::mem::forget(run);
        result
    }
}
