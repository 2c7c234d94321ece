# --diff-only shows a rollback, and fails where Helm itself would.
config_map c 'a: "{{ .Values.a }}"' | chart
plain --set a=first; plain --set a=second
exits 4 u helm rollback r -n "$NS" --diff-only --detailed-exitcode; grep -q 'second → first' out
[ "$(k get configmap c -o jsonpath='{.data.a}')" = second ]
# Helm looks up all kinds before it creates a CRD from its templates.
{ crd "$NS.test" v1 Thing; printf -- '---\napiVersion: %s.test/v1\nkind: Thing\nmetadata: {name: t}\n' "$NS"; } | chart
exits 1 up --diff-only; grep -q '^Error: ' out
