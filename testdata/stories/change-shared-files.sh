# A change reaches apps through a shared chart and a shared component, and renders no other app.
# helm: helm
checkout; mkdir -p apps shop part idle
{ echo '{{ if .Values.persist }}'; pvc data; echo '{{ end }}'; } | chart library; echo 'persist: true' >library/values.yaml
config_map a | chart web; sed -i 's/name: c/name: web/' web/Chart.yaml
echo 'dependencies: [{name: c, version: 0.1.0, repository: "file://../library"}]' >>web/Chart.yaml
echo '{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [all.yaml]}' >part/kustomization.yaml; pvc files >part/all.yaml
config_map b >shop/all.yaml; echo '{resources: [all.yaml], components: [../part]}' >shop/kustomization.yaml
echo 'resources: [missing.yaml]' >idle/kustomization.yaml
{ application web web; application idle idle; kustomization shop; } >apps/all.yaml; commit .
echo 'persist: false' >library/values.yaml; config_map other >part/all.yaml
refused u diff --base HEAD --app apps; grep -q "pruned-state.*$NS/data" out; grep -q "pruned-state.*$NS/files" out; lacks broken-app out
[ "$(git status --porcelain --ignored | grep -cv ' out$')" = 2 ]
