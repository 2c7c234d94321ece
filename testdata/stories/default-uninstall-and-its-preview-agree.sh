# An uninstall is refused exactly where data would be gone for good, and its preview says the same.
both() { exits "$1" u helm uninstall r -n "$NS" --diff-only "${@:2}"; exits "$1" u helm uninstall r -n "$NS" --no-hooks "${@:2}"; }
pvc kept | chart; up; bind kept Retain
both 0
{ a_secret db <<<'DB_PASSWORD: {{ .Values.password | default (randAlphaNum 16) }}'; stateful_set db 'envFrom: [{secretRef: {name: db}}]'; } | chart
up; bind data-db-0
both 1; grep -q 'error\[orphaned-claim\].*only copy' out
up --set password="$(secret db DB_PASSWORD)"
both 0
pvc data | chart; up; bind data
both 1
UNCLOBBER_ALLOW=pruned-state,orphaned-claim both 0
