# Under helmfile, a chart with patches is filtered once, one finding can be allowed, and a strict config stops a deletion.
unclobber install helmfile bin >/dev/null; export PATH=$PWD/bin:$PATH
{ config_map c; pvc data; pvc spare; } | chart
cat >unclobber.yaml <<YAML
strict: true
patches: [{select: {kind: ConfigMap}, json: [{op: add, path: /metadata/finalizers/-, value: example.test/a}]}]
YAML
release() { printf 'helmBinary: unclobber-helm\nreleases: [{name: r, namespace: %s, chart: ./c, %s}]\n' "$NS" "$1" >helmfile.yaml; }
run() { helmfile "$@" >out 2>&1; }
release 'strategicMergePatches: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: patched}}]'
run sync; [ "$(k get configmap c -o jsonpath='{.data.a} {.metadata.finalizers}')" = 'patched ["example.test/a"]' ]

release ''; { config_map c; pvc data; } | chart
exits 1 run sync; grep -q pruned-state out
UNCLOBBER_ALLOW=pruned-state=PersistentVolumeClaim/spare run sync
[ "$(k get configmap c -o jsonpath='{.metadata.finalizers}')" = '["example.test/a"]' ]

exits 1 run destroy; grep -q pruned-state out
release 'installed: false'; exits 1 run sync; grep -q pruned-state out
[ -z "$(k get pvc data -o jsonpath='{.metadata.deletionTimestamp}')" ]
