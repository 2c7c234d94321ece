# Two Secrets are gone, and the reader may not see one of the two workloads. That stops the run. Once it is allowed, the other is still guarded.
# helm: helm
{
  a_secret db <<<'DB_PASSWORD: {{ randAlphaNum 16 }}'; stateful_set db 'envFrom: [{secretRef: {name: db}}]'
  a_secret web <<<'PASSWORD: fixed-value'; pvc files
  deployment web 'envFrom: [{secretRef: {name: web}}], volumeMounts: [{name: files, mountPath: /files}]' \
    'volumes: [{name: files, persistentVolumeClaim: {claimName: files}}]'
} | chart
up; bind data-db-0
k delete secret db web
k create serviceaccount reader
k create role reader --verb get,list --resource secrets,persistentvolumeclaims,statefulsets
k create rolebinding reader --role reader --serviceaccount "$NS:reader"
yq ".users[0].user.token = \"$(k create token reader)\"" "$KUBECONFIG" >kubeconfig
"$HELM_BIN" template r c >first.yaml; "$HELM_BIN" template r c >second.yaml
check() { live check --kubeconfig kubeconfig --applier kubectl --second-render second.yaml first.yaml "$@"; }
exits 3 check --allow claim-template --allow autoscaled-replicas --allow unknown-class --allow immutable-field --allow bound-claim
grep -q 'permission to get deployments.*--allow regenerated-value' out
k create role more --verb get,list --resource deployments,daemonsets,cronjobs,horizontalpodautoscalers
k create rolebinding more --role more --serviceaccount "$NS:reader"
refused check
grep -q 'regenerated-value.*existing PVC data-db-0' out
