# Percona's MongoDB operator gives the config servers no class without unclobber, and the right one with it. Its row is true.
crds 'psmdb.percona.com_*'; as_in_a_pod
WATCH_NAMESPACE=$NS DISABLE_TELEMETRY=true start percona-mongodb-operator --leader-elect=false
sample() {
  yq ".metadata = {\"name\": \"$1\"} | del(.spec.backup) | .spec.replsets |= [.[0]] | .spec.upgradeOptions.apply = \"disabled\"
    | .spec.replsets[0].volumeSpec.persistentVolumeClaim.storageClassName = \"slow\"
    | .spec.replsets[0].volumeSpec.persistentVolumeClaim.resources.requests.storage = \"1Gi\" | .spec.tls.mode = \"disabled\"
    | .spec.unsafeFlags = {\"tls\": true, \"mongosSize\": true, \"replsetSize\": true}" "$SAMPLES/percona-mongodb.yaml" >db.yaml
}
class='{.spec.storageClassName}'

echo "The class of the config servers"
sample plain; k apply -f db.yaml >/dev/null
eventually exists pvc/mongod-data-plain-cfg-0; shows '' pvc/mongod-data-plain-cfg-0 "$class"
k delete -f db.yaml >/dev/null
echo 'storage: [{inherit: true}]' >unclobber.yaml
sample ledger; deploy db.yaml
eventually shows slow pvc/mongod-data-ledger-cfg-0 "$class"; eventually shows slow pvc/mongod-data-ledger-rs0-0 "$class"

echo "The row: a Service's label, growth, and the PVCs that a finalizer deletes"
yq -i '.spec.replsets[0].expose.enabled = false' db.yaml; deploy db.yaml --service-label team=db
eventually shows db service/ledger-rs0 '{.metadata.labels.team}'

bind mongod-data-ledger-rs0-0; bind mongod-data-ledger-cfg-0
yq -i '.spec.replsets[0].volumeSpec.persistentVolumeClaim.resources.requests.storage = "2Gi"' db.yaml
refused live diff --applier kubectl db.yaml; grep -q claim-template out
yq -i '.spec.storageScaling.enableVolumeScaling = true' db.yaml; deploy db.yaml
eventually shows 2Gi pvc/mongod-data-ledger-rs0-0 '{.spec.resources.requests.storage}'
k delete -f db.yaml >/dev/null

sample shrinking; yq -i '.metadata.finalizers = ["percona.com/delete-psmdb-pvc"] | .spec.sharding.enabled = false' db.yaml; deploy db.yaml
# The next member starts only when the first is ready, which no pod is here. So this makes its PVC.
eventually exists pvc/mongod-data-shrinking-rs0-0
k get pvc mongod-data-shrinking-rs0-0 -o yaml | yq '.metadata = {"name": "mongod-data-shrinking-rs0-2", "labels": .metadata.labels} | del(.status)' | k create -f - >/dev/null
yq -i '.spec.replsets[0].size = 1' db.yaml
refused live diff --applier kubectl db.yaml; grep -q 'pruned-state.*from 3 replicas to 1' out
deploy db.yaml --allow pruned-state; eventually is_gone pvc/mongod-data-shrinking-rs0-2
