//! `plan`, `init`, and help for people and editors.

mod audit;
mod diff;
mod explain;
mod export;
mod gate;
mod help;
mod init;
mod masking;
mod plan;
mod planted_secrets;

use crate::support::*;

/// What `line` shows on a terminal that no one types into.
fn on_a_terminal(line: &str) -> Call {
    let script = "import os, pty, sys\n\
                  pid, terminal = pty.fork()\n\
                  if pid == 0: os.execvp(sys.argv[1], sys.argv[1:])\n\
                  try:\n  while chunk := os.read(terminal, 4096): sys.stdout.buffer.write(chunk)\n\
                  except OSError: pass\n\
                  sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))";
    Sandbox::with(&["testdata"]).command("timeout 20 python3 -c").arg(script).args(line)
}
