# Flux's controllers delete what the gate has named and nothing else, obey `protect`, and take the exported patches.
crds '*toolkit.fluxcd.io_*'
quiet=(--metrics-addr=0 --health-addr=0 --watch-all-namespaces); mkdir storage
start source-controller "${quiet[@]}" --storage-path "$PWD/storage" --storage-addr 127.0.0.1:19090 --storage-adv-addr 127.0.0.1:19090
start kustomize-controller "${quiet[@]}"; start helm-controller "${quiet[@]}"
python3 "$HERE/git_server.py" >port 2>git.log & eventually test -s port
git init -q -b main repo; cd repo; mkdir app flux
url=http://127.0.0.1:$(cat ../port)/repo; git remote add origin "$url"; echo out >.gitignore
resource() { printf -- '---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: %s}\nspec: {interval: 1h, %s}\n' "$1" "$2" "$3" "$NS" "$4"; }
source='sourceRef: {kind: GitRepository, name: repo}'
resource source.toolkit.fluxcd.io/v1 GitRepository repo "url: '$url', ref: {branch: main}" >flux/source.yaml
resource kustomize.toolkit.fluxcd.io/v1 Kustomization app "$source, path: app, prune: true, targetNamespace: $NS" >flux/app.yaml
resource helm.toolkit.fluxcd.io/v2 HelmRelease r "chart: {spec: {$source, chart: ./c, reconcileStrategy: Revision}},
  install: {disableWait: true}, upgrade: {disableWait: true}" >flux/release.yaml
sync() {
  git add -A; git -c user.name=test -c user.email=test@example.test commit -qm next --allow-empty; k apply -f flux >/dev/null
  flux -n "$NS" reconcile kustomization app --with-source --timeout 60s >../flux.log 2>&1
  flux -n "$NS" reconcile helmrelease r --with-source --timeout 60s >../flux.log 2>&1
}
gate() { u diff --context local --app flux "$@"; }
uids() { k get configmap,pvc -o json | yq -pj -oy '.items | filter(.metadata.deletionTimestamp == null) | map(.kind + "/" + .metadata.name + " " + .metadata.uid) | join("\n")' | sort; }
# agrees EXIT_CODE: the gate ends so, and names exactly the objects that the sync then deletes.
agrees() {
  exits "$1" gate -o json
  yq -pj -oy '.objects | filter(.action == "delete" or .action == "recreate") | map(.kind + "/" + .name) | join("\n")' out | sed '/^$/d' | sort -u >../named
  uids >../before; sync; uids | comm -23 ../before - | cut -d' ' -f1 | diff ../named -
  gate --detailed-exitcode
}

{ config_map k1; config_map k2; pvc k-data; } >app/all.yaml; pvc k-kept | unclobber --protect >app/kept.yaml
{ config_map h1; config_map h2; pvc h-data; pvc h-kept | unclobber --protect; } | chart
agrees 0

echo "A ConfigMap and a protected PVC leave each render"
{ config_map k1 'a: new'; pvc k-data; } >app/all.yaml; rm app/kept.yaml; { config_map h1 'a: new'; pvc h-data; } | chart
agrees 0; [ "$(wc -l <../named)" = 2 ]; exits 1 is_gone pvc/k-kept; exits 1 is_gone pvc/h-kept

echo "The exported patches"
{ config_map h1; pvc h-data; pvc h-new; } | chart
echo 'storage: [{class: fast, select: {name: h-new}}]' >../rules.yaml
helm template r c -n "$NS" | unclobber export flux -n "$NS" --config ../rules.yaml >../patches.yaml
yq -i '. * load("../patches.yaml")' flux/release.yaml
agrees 0; shows fast pvc/h-new '{.spec.storageClassName}'

echo "A PVC leaves each render"
config_map k1 >app/all.yaml; { config_map h1; pvc h-new; } | chart
agrees 1; [ "$(wc -l <../named)" = 2 ]
