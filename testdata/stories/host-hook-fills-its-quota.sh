# A hook is deleted before it is made again, so it fits into a quota that it has filled itself.
hook() { printf -- '---\napiVersion: v1\nkind: Service\nmetadata: {name: a, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}\nspec: {clusterIP: None}\n'; }
{ config_map c; hook; } | chart; plain
k create quota one --hard=services=1 >/dev/null; k wait quota/one --for=jsonpath='{.status.used.services}'=1 >/dev/null
up --diff-only; lacks '^error' out
