# A job is cancelled while the wrapper waits for its values. It stops at once, and leaves nothing behind.
config_map c | chart
mkdir tmp; mkfifo values.yaml
TMPDIR=$PWD/tmp unclobber helm install r c -n "$NS" -f values.yaml >out 2>&1 &
job=$!
exec 3>values.yaml
kill -TERM $job
exits 143 wait $job
[ -z "$(ls -A tmp)$("$HELM_BIN" list -n "$NS" -q)" ]
