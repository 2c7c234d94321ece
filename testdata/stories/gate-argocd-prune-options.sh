# An app's `Prune=false` counts only under Argo CD 3.4, and an object's own option wins. The tracking label can have any key.
# helm: helm
serve argoproj.io v1alpha1 Application; checkout; mkdir shop
application shop shop | yq '.spec.syncPolicy.syncOptions = ["Prune=false"]' | tee app.yaml | k apply -f - >/dev/null 2>&1
{ config_map c; pvc data; } | argo_synced shop; config_map c >shop/all.yaml
k annotate pvc data argocd.argoproj.io/tracking-id- >/dev/null; k label pvc data example.test/app="$NS-shop" >/dev/null
refused gate
config_map 'argocd-cm, labels: {app.kubernetes.io/version: v3.4.3}' | k create -f - >/dev/null
gate
for option in true confirm; do
  k annotate --overwrite pvc data argocd.argoproj.io/sync-options=Prune=$option >/dev/null; refused gate
done
