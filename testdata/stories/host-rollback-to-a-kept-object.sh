# A Secret was kept when it left the release, and someone has added a key. Helm 3 cannot roll back to it, and Helm 4.2 would wipe the key.
method=(); [ "$HELM_BIN" = helm3 ] || method=(--server-side=false)
{ config_map c; echo 'a: b' | a_secret s | sed 's|name: s|&, annotations: {helm.sh/resource-policy: keep}|'; } | chart; plain "${method[@]}"
config_map c | chart; plain "${method[@]}"
k patch secret s -p '{"stringData": {"mine": "precious"}}' >/dev/null
refused u helm rollback r 1 -n "$NS"; [ "$(secret s mine)" = precious ]
