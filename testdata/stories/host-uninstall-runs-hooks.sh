# A PVC is a hook of the install and of the uninstall, so the uninstall deletes it and makes it again.
{ config_map c; pvc data | sed 's|name: data|&, annotations: {helm.sh/hook: "pre-install,post-delete"}|'; } | chart; plain
refused u helm uninstall r -n "$NS" --strict; grep -q 'pruned-state.*data.*hook' out
