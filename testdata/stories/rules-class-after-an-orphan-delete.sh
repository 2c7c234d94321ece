# Under a class rule, a StatefulSet is deleted with --cascade=orphan to change its template. It comes back on its old class.
stateful_set db | chart; plain; bind data-db-0
echo 'storage: [{class: fast}]' >unclobber.yaml
k delete statefulset db --cascade=orphan >/dev/null
up --strict
[ "$(k get statefulset db -o jsonpath='{..volumeClaimTemplates[0].spec.storageClassName}')" = slow ]
