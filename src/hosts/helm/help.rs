//! `unclobber helm --help`.

use clap::{Arg, ArgAction, Args, Command};

use super::flags::{FROM_HELM, SHARED, is_among};
use crate::flags::FilterArgs;

const ABOUT: &str = "Runs your own Helm with unclobber as its post-renderer. It guards install, upgrade, rollback and
uninstall, also through the plugins diff and secrets. You can mix these flags with Helm's.";
const MORE: &str = "\
For Helm's own commands and flags: unclobber helm help [COMMAND]
It runs $HELM_BIN, else helm.";

pub fn help() -> String {
    let is_ours = |arg: &&Arg| {
        let flag = arg.get_long().map(|name| format!("--{name}"));
        flag.is_some_and(|flag| !SHARED.contains(&&*flag) && !is_among(FROM_HELM, &flag))
    };
    let filter = FilterArgs::augment_args(Command::new(""));
    let ours = filter.get_arguments().filter(is_ours);
    let diff_only = (Arg::new("diff-only").long("diff-only").value_name("F"))
        .num_args(0..=1)
        .require_equals(true)
        .help("Print what the command would change, and apply nothing");
    let exit_code = (Arg::new("exit-code").long("detailed-exitcode").action(ArgAction::SetTrue))
        .help("With --diff-only: exit 4 if anything would change");
    let confirm = (Arg::new("confirm").long("confirm").action(ArgAction::SetTrue))
        .help("Show the diff, ask, and then apply that very render");
    // `-v` is Helm's.
    let command = Command::new("unclobber helm")
        .override_usage("unclobber helm [FLAGS] COMMAND [HELM'S ARGUMENTS]")
        .args([diff_only, exit_code, confirm])
        .args(ours.map(|arg| arg.clone().short(arg.get_short().filter(|short| *short != 'v'))));
    command.about(ABOUT).after_help(MORE).render_help().to_string()
}
