# Argo CD applies a hook that stays, deletes one whose policy it does not know, and prunes an object that becomes a hook.
# helm: helm
serve argoproj.io v1alpha1 Application; checkout; mkdir shop
application shop shop | tee app.yaml | k apply -f - >/dev/null 2>&1
hook() { pvc "data, annotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: $1}"; }
pvc data | argo_synced shop
hook hook-failed >shop/all.yaml; refused gate; grep -q 'error.pruned-state' out
argo_synced shop <shop/all.yaml; gate
hook never >shop/all.yaml; refused gate --ask-server never; grep -q 'error.pruned-state' out
