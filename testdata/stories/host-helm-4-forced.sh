# Helm 4 validates strictly when it replaces an object, and does not force conflicts in a hook.
# helm: helm
config_map a | chart; plain --server-side=false
{ config_map a; echo 'unknown: field'; } | chart
refused up --force-replace --server-side=false --diff-only; grep -q unknown out
exits 1 plain --force-replace --server-side=false 2>/dev/null

hook() { config_map h "a: $1" | sed 's/name: h/&, annotations: {helm.sh\/hook: pre-upgrade, helm.sh\/hook-delete-policy: hook-failed}/'; }
{ config_map a; hook b; } | chart; plain --server-side=true
k patch configmap h -p '{"data": {"a": "edited"}}' >/dev/null
refused up --force-conflicts --diff-only; grep -q conflict out
exits 1 plain --force-conflicts 2>/dev/null
