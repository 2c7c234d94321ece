# --confirm shows the diff on a terminal, and applies what it has shown only after a yes.
answer() {
  python3 - "$@" <<'PYTHON' >out
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    os.execvp("unclobber", ["unclobber", "helm", *sys.argv[2:], "--confirm"])
shown = b""
try:
    while part := os.read(terminal, 4096):
        shown += part
        if shown.endswith(b"[y/N] "):
            os.write(terminal, sys.argv[1].encode() + b"\n")
except OSError:
    pass
sys.stdout.buffer.write(shown)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
PYTHON
}
stamp() { k get configmap c -o jsonpath='{.data.stamp}'; }
config_map c 'stamp: "at {{ now | unixEpoch }}{{ now.Nanosecond }}"' | chart; plain; first=$(stamp)
upgrade=(upgrade r c -n "$NS" --allow regenerated-value)
exits 2 u helm "${upgrade[@]}" --confirm </dev/null
exits 1 answer n "${upgrade[@]}"; grep -q 'update ConfigMap' out; [ "$(stamp)" = "$first" ]
# Each render differs, so this is the very one that was shown.
answer y "${upgrade[@]}"; [ "$(stamp)" != "$first" ]; grep -qF "$(stamp)" out
exits 1 answer n rollback r 1 -n "$NS"; [ "$(stamp)" != "$first" ]
answer y rollback r 1 -n "$NS"; [ "$(stamp)" = "$first" ]
