# A set merges clusters with a list, and fills a Go template and a patch. An override renames a PVC.
# helm: helm
checkout; pvc '"data-{{ .Values.disk }}"' | chart
cat >app.yaml <<YAML
apiVersion: v1
kind: Secret
metadata: {name: prod, namespace: $NS, labels: {argocd.argoproj.io/secret-type: cluster, tier: gold}}
stringData: {name: Prod_EU, server: "https://kubernetes.default.svc"}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: all, namespace: $NS}
spec:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [name]
        generators:
          - clusters: {selector: {matchLabels: {tier: gold}}, values: {disk: '{{ .metadata.labels.tier | upper }}'}}
          - list: {elements: [{name: other, values: {disk: ssd}}]}
  template:
    metadata: {name: 'shop-{{ .name | normalize }}'}
    spec: {project: default, destination: {server: '{{ .server }}', namespace: $NS}, source: {repoURL: "file://$PWD", path: c}}
  templatePatch: |
    spec: {source: {helm: {valuesObject: {disk: {{ lower .values.disk | quote }} }}}}
YAML
commit .; u diff --base HEAD --app app.yaml --detailed-exitcode
sed -i 's/name: other/name: Prod_EU/' app.yaml
refused u diff --base HEAD --app app.yaml; grep -q "=== Application $NS/shop-prod-eu" out; grep -q "pruned-state.*$NS/data-gold" out
