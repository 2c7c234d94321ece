# A reader of one namespace cannot list volumes. The audit says so, and checks the rest.
# helm: helm
unclobber role | kubectl apply --server-side -f - >/dev/null
k create serviceaccount auditor >/dev/null; k create rolebinding auditor --clusterrole unclobber-audit --serviceaccount "$NS:auditor" >/dev/null
pvc forgotten | k apply -f - >/dev/null; bind forgotten
yq ".users[0].user.token = \"$(k create token auditor)\"" "$KUBECONFIG" >kubeconfig
live audit --kubeconfig kubeconfig
grep -q 'unused-claim' out; grep -q 'not-checked.*list persistentvolumes' out
exits 3 live audit --kubeconfig kubeconfig --require-checks
live audit --strict --allow "unused-claim=PersistentVolumeClaim/$NS/forgotten"
