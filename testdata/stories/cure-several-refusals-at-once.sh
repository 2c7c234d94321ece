# A selector changes, a ConfigMap exists outside the release, a Secret leaves though it is needed, and the namespace lacks a label.
db() { stateful_set db 'envFrom: [{secretRef: {name: login}}]'; }
{ db; a_secret login <<<'USER: a'; } | chart; plain; bind data-db-0
k wait --for=create pod/db-0 >/dev/null
k create configmap settings >/dev/null
echo 'namespaces: [{ofRelease: true, labels: {mesh: "on"}}]' >unclobber.yaml
{ db | sed 's/app: db/role: db/'; config_map settings ' '; } | chart
uid=$(k get pvc data-db-0 -o jsonpath='{.metadata.uid}')
by_script up
grep -q outage cure.sh
k wait --for=create pod -l role=db >/dev/null
k get secret login >/dev/null; [ "$(k get pvc data-db-0 -o jsonpath='{.metadata.uid}')" = "$uid" ]
# The StatefulSet is another one now, so the old script must leave it.
exits 1 bash cure.sh 2>out; grep -q 'not the object' out; k get statefulset db >/dev/null
