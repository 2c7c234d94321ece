# An app has a field that we do not know. That fails the run only if the app has data, and hides no child.
# helm: helm
serve argoproj.io v1alpha1 Application; checkout; mkdir shop child
application shop shop | k apply -f - >/dev/null 2>&1
config_map c | tee shop/all.yaml | argo_synced shop
application shop shop '' 'wipe: true' >app.yaml
gate; grep -q 'spec.wipe' out; grep -q 'judged 0 of 1' out
{ pvc data; application child child; } | tee shop/all.yaml | argo_synced shop 2>/dev/null
pvc more | argo_synced child; config_map d >child/all.yaml
exits 3 gate; grep -q "pruned-state.*$NS/more" out
pvc more >child/all.yaml
gate --allow "not-checked=Application/$NS/$NS-shop"; grep -q 'Allowed: not-checked' out
application shop shop | yq '.spec.syncPolicy.syncOptions = ["Wipe=true"]' >app.yaml; exits 3 gate
application shop shop | sed 's/  source:/  sourc:/' >app.yaml; exits 2 gate; grep -q spec.sourc out
application shop shop 'plugin: {name: other}' >app.yaml; exits 3 gate; grep -q -- '--plugin other=kustomize' out
echo 'resources: [all.yaml]' >shop/kustomization.yaml; gate --plugin other=kustomize --detailed-exitcode
