# An app deploys to a cluster that does not run Argo CD. With --destination, the objects' marks show what it prunes.
# helm: helm
serve argoproj.io v1alpha1 Application; checkout; mkdir shop other
application shop shop | k apply -f - >/dev/null 2>&1
{ config_map c; pvc data; } | tee shop/all.yaml | argo_synced shop
k patch application "$NS-shop" --type merge -p '{"metadata": {"finalizers": null}}' >/dev/null; k delete application "$NS-shop" >/dev/null
{ application shop shop | sed 's/in-cluster/prod/'; application other other | sed 's/in-cluster/staging/'; } >app.yaml
exits 3 gate
gate --destination prod --detailed-exitcode; grep -q 'judged 1 of 2; 1 for another destination' out
config_map c >shop/all.yaml; refused gate --destination prod
