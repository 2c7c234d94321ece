# A snapshot was taken before a PVC existed. A later commit drops that PVC.
# helm: helm
serve argoproj.io v1alpha1 Application; mkdir app; application shop app | k apply -f - >/dev/null
export ARGOCD_APP_NAME=$NS-shop ARGOCD_APP_NAMESPACE=$NS; cd app
echo 'live: {file: live.yaml, applier: kubectl}' >unclobber.yaml
{ config_map c; pvc data; } >all.yaml
unclobber argocd snapshot --context local >live.yaml
unclobber argocd generate | (cd ..; argo_synced shop)
config_map c >all.yaml
exits 3 u argocd generate; grep -q 'PersistentVolumeClaim.*data.*new snapshot' out
unclobber argocd snapshot --context local >live.yaml
refused u argocd generate; grep -q pruned-state out
