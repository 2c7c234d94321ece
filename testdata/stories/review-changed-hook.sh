# A Job hook that is made again is a change only if it differs.
# helm: helm
job() { printf -- '---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade}}\n'
  echo "spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: x, $1}]}}}"; }
{ config_map c; job 'args: [all]'; } | chart
plain; job 'args: [all]' | k apply --server-side --field-manager helm -f - >/dev/null
up --diff-only --detailed-exitcode
{ config_map c; job ''; } | chart
exits 4 up --diff-only --detailed-exitcode; grep -q '^- .*args' out
