# A set asks an outside service. While it stays as it is, its live Applications are judged.
# helm: helm
serve argoproj.io v1alpha1 Application; serve argoproj.io v1alpha1 ApplicationSet; checkout; mkdir shop
application shop shop | owned_by_the_set | k apply -f - >/dev/null 2>&1
pvc data | tee shop/all.yaml | argo_synced shop
application shop shop | application_set '[{pullRequest: {github: {owner: team, repo: shop}}}]' | tee app.yaml | k apply -f - >/dev/null
gate --detailed-exitcode
sed -i 's/owner: team/owner: other/' app.yaml; exits 3 gate; sed -i 's/owner: other/owner: team/' app.yaml
config_map c >shop/all.yaml; refused gate
