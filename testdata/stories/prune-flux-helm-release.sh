# A HelmRelease inside a Kustomization takes values from a ConfigMap, and has a post-renderer.
# helm: helm
serve kustomize.toolkit.fluxcd.io v1 Kustomization; serve helm.toolkit.fluxcd.io v2 HelmRelease; checkout; mkdir shop
{ config_map c; echo '{{- if .Values.persist }}'; pvc data; echo '{{- end }}'; } | chart; plain --set persist=true
release() {
  config_map settings "values.yaml: 'persist: $1'"
  echo "---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r}, spec: {interval: 5m,
  chart: {spec: {chart: ./c, sourceRef: {kind: GitRepository, name: fleet}}}, valuesFrom: [{kind: ConfigMap, name: settings}], ${2:-} }}"
}
cat >app.yaml <<YAML
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: $NS}
spec: {interval: 5m, path: ./shop, prune: true, targetNamespace: $NS, sourceRef: {kind: GitRepository, name: fleet}}
YAML
release true | tee shop/all.yaml | yq ".metadata.labels = {\"kustomize.toolkit.fluxcd.io/name\": \"shop\", \"kustomize.toolkit.fluxcd.io/namespace\": \"$NS\"}" |
  k apply --server-side --field-manager kustomize-controller -f - >/dev/null
yq ".status.inventory.entries = [{\"id\": \"${NS}_r_helm.toolkit.fluxcd.io_HelmRelease\", \"v\": \"v2\"}]" app.yaml | k create -f - >/dev/null
u diff --context local --app app.yaml --detailed-exitcode
release false >shop/all.yaml; refused u diff --context local --app app.yaml; grep -q 'PersistentVolumeClaim.*data' out
release true 'postRenderers: [{kustomize: {patches: [{target: {name: c}, patch: "- {op: add, path: /data/a, value: patched}"}]}}]' >shop/all.yaml
u diff --context local --app app.yaml; grep -q 'b → patched' out
config_map settings >shop/all.yaml; refused u diff --context local --app app.yaml; grep -q 'PersistentVolumeClaim.*data' out
