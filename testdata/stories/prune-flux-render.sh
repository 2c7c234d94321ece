# What `flux build kustomization` prints is applied. The gate's own render then differs in nothing.
# helm: helm
serve kustomize.toolkit.fluxcd.io v1 Kustomization; checkout; mkdir -p plain/deep own part
{ config_map a 'region: "${region}", tier: "${tier:=web}", text: "$${kept} $plain"'; deployment web; } | tee own/all.yaml >plain/all.yaml
config_map 'b, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}' 'script: "${region}"' >plain/deep/b.yml
echo '{resources: [all.yaml], configMapGenerator: [{name: made, literals: [a=b]}], images: [{name: example.test/app, newTag: "2"}]}' >own/kustomization.yaml
echo '{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, commonAnnotations: {part: "yes"}}' >part/kustomization.yaml
same_as_flux() {
  cat >app.yaml <<YAML
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: $1, namespace: $NS}
spec: {interval: 5m, path: ./$2, prune: true, targetNamespace: $NS, namePrefix: $1-, sourceRef: {kind: GitRepository, name: fleet}, $3}
YAML
  flux build kustomization "$1" -n "$NS" --path "./$2" --kustomization-file app.yaml --dry-run >built.yaml
  u diff --context local --app app.yaml; grep -q "Diff: $(grep -c '^kind:' built.yaml) to create" out
  k apply --server-side --field-manager kustomize-controller -f built.yaml >/dev/null
  u diff --context local --app app.yaml --detailed-exitcode
}
same_as_flux one plain ''
same_as_flux two plain 'postBuild: {substitute: {region: north}}, nameSuffix: -x'
same_as_flux three own 'images: [{name: example.test/app, newName: example.test/other, newTag: "3"}], components: [../part]'
same_as_flux four own 'patches: [{target: {kind: Deployment}, patch: "- {op: add, path: /spec/replicas, value: 3}"}], commonMetadata: {labels: {team: db}}'
