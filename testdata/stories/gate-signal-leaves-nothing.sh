# A signal ends the gate and its renderer, and leaves no folder. A renderer sees none of the job's variables.
# helm: helm
checkout; config_map c | chart; application shop c >app.yaml; commit .; echo '# new' >>c/Chart.yaml
mkdir .tmp; printf '#!/bin/sh\nenv >%s/seen; echo $$ >%s/pid; exec sleep 60\n' "$PWD" "$PWD" >slow; chmod +x slow
JOB_TOKEN=CANARY TMPDIR=$PWD/.tmp HELM_BIN=$PWD/slow unclobber diff --base HEAD --app app.yaml >out 2>&1 & gate=$!
until [ -s pid ]; do sleep 0.1; done; sleep 0.3
kill $gate; exits 143 wait $gate
[ -z "$(ls -A .tmp)" ]; lacks CANARY seen
sleep 0.3; lacks '^State:.[RS]' "/proc/$(cat pid)/status" 2>/dev/null
