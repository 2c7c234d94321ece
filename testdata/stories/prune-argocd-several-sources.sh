# A chart takes its values from a second source. A generated password would change with each sync.
# helm: helm
serve argoproj.io v1alpha1 Application; checkout; mkdir values
{ config_map c; echo '{{- if .Values.persist }}'; pvc data; echo '{{- end }}'; } | chart; echo 'persist: true' >values/prod.yaml
application shop c 'helm: {valueFiles: [$values/prod.yaml]}' | yq '.spec.sources = [.spec.source, {"repoURL": "elsewhere", "ref": "values"}] | del(.spec.source)' | tee app.yaml | k apply -f - >/dev/null
helm template shop c -f values/prod.yaml | argo_synced shop
gate() { u diff --context local --app app.yaml --source elsewhere=values "$@"; }
gate --detailed-exitcode
echo 'persist: false' >values/prod.yaml; refused gate; echo 'persist: true' >values/prod.yaml
a_secret db <<<'password: {{ randAlphaNum 16 }}' >c/templates/secret.yaml
helm template shop c -f values/prod.yaml | argo_synced shop
refused gate; grep -q regenerated-value out; lacks "$(secret db password)" out
