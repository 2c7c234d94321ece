# The user wants a label on the release's new namespace. It is set, or the run is refused before anything is made.
config_map c | chart; echo 'namespaces: [{ofRelease: true, create: true, labels: {team: db}}]' >rules.yaml
deploy() { u helm upgrade --install r c -n "$NS-new" --create-namespace --config rules.yaml; }
if deploy; then
  deploy; [ "$(kubectl get namespace "$NS-new" -o jsonpath='{.metadata.labels.team}')" = db ]
else
  was_refused; [ -z "$("$HELM_BIN" list -n "$NS-new" --failed -q)" ]
  bash -ec "$(sed -n 's/.*try again: `\(.*\)`$/\1/p' out)" >/dev/null; deploy
  [ "$(kubectl get namespace "$NS-new" -o jsonpath='{.metadata.labels.team}')" = db ]
fi
