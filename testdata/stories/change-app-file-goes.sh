# The file of an app is deleted, and then the change allows that. The reviewer sees the allowance.
# helm: helm
checkout; mkdir apps shop web; application shop shop >apps/shop.yaml; application web web >apps/web.yaml
pvc data >shop/all.yaml; config_map c >web/all.yaml; commit .
rm apps/shop.yaml; refused u diff --base HEAD --app apps; grep -q 'judged 1 of 2; 1 not affected' out
echo "allow: [pruned-state=PersistentVolumeClaim/data]" >unclobber.yaml
u diff --base HEAD --app apps -o markdown; grep -q '^Allowed: pruned-state=PersistentVolumeClaim/data (this change adds it)' out
commit unclobber.yaml; u diff --base HEAD --app apps; grep -qx 'Allowed: pruned-state=PersistentVolumeClaim/data' out
