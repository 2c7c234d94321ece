# In a set's folders, `**` is `*`. The controller's own policy can overrule `applicationsSync`.
# helm: helm
serve argoproj.io v1alpha1 Application; checkout; mkdir -p apps/db apps/team
application db apps/db | owned_by_the_set | k apply -f - >/dev/null 2>&1
pvc data | tee apps/db/all.yaml | argo_synced db
set_with() {
  application db "'{{path}}'" | yq ".metadata.name = \"$NS-{{path.basename}}\"" |
    application_set "[{git: {repoURL: 'file://$PWD', revision: HEAD, directories: [{path: 'apps/**'}, {path: apps/team, exclude: true}]}}]" "${1:-}" >app.yaml
}
set_with; gate --detailed-exitcode
mv apps/db apps/team; refused gate
set_with 'syncPolicy: {applicationsSync: create-update}'; refused gate
config_map argocd-cmd-params-cm | k create -f - >/dev/null; gate
config_map argocd-cmd-params-cm 'applicationsetcontroller.policy: sync' | k replace -f - >/dev/null; refused gate
