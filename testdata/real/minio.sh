# The MinIO operator: three problems happen without unclobber and are cured with it, and its row is true.
crds '*min.io_*'; as_in_a_pod
OPERATOR_STS_ENABLED=off start minio-operator controller
yq 'select(.kind == "Tenant") |= (del(.metadata.namespace) | .spec.requestAutoCert = false | .spec.pools |= [.[1]]
  | .spec.pools[0].volumeClaimTemplate.spec.storageClassName = "slow")' "$SAMPLES/minio.yaml" >tenant.yaml
change() { yq -i "select(.kind == \"Tenant\") |= ($1)" tenant.yaml; }
# A change to the Tenant that shows on the Service, so that the operator has surely been there.
reconcile() {
  round=$((${round:-0} + 1)); change ".spec.serviceMetadata.minioServiceAnnotations.round = \"$round\""
  "$@" tenant.yaml; eventually shows $round service/minio '{.metadata.annotations.round}'
}
unfiltered() { k apply -f "$1" >/dev/null; }
filtered() { deploy "$1" "${flags[@]}"; }
flags=(); reconcile unfiltered
eventually exists pvc/data1-silo-far-1

echo "A Linkerd label on the Service"
label='{.metadata.labels.mirror\.linkerd\.io/exported}'
k label service minio mirror.linkerd.io/exported=true >/dev/null; reconcile unfiltered; shows '' service/minio "$label"
echo 'services: [{name: minio, labels: {mirror.linkerd.io/exported: true}}]' >rules.yaml
flags=(--config rules.yaml); reconcile filtered; reconcile filtered; shows true service/minio "$label"

echo "MetalLB's annotation on the Service"
pool='{.metadata.annotations.metallb\.io/ip-allocated-from-pool}'
metallb() { k annotate service minio metallb.io/ip-allocated-from-pool=north --overwrite >/dev/null; }
metallb; reconcile unfiltered; shows '' service/minio "$pool"
echo 'services: [{name: minio, annotations: {metallb.io/ip-allocated-from-pool: north}}]' >rules.yaml
reconcile filtered; version=$(k get service minio -o jsonpath='{.metadata.resourceVersion}')
metallb; shows north service/minio "$pool"; shows "$version" service/minio '{.metadata.resourceVersion}'

echo "A change to env"
set_env() { change ".spec.env[0].value = \"$1\""; }
revision() { k get statefulset silo-far -o jsonpath='{.spec.template}' | sha256sum; }
has_rolled() { [ "$(revision)" != "$before" ]; }
reconcile unfiltered; sleep 15; before=$(revision)
set_env jwt; reconcile unfiltered; sleep 15; exits 1 has_rolled
flags=(--lift-env 'MINIO_PROMETHEUS*'); reconcile filtered; eventually has_rolled; before=$(revision)
set_env public; reconcile filtered; eventually has_rolled
secret silo-env config.env | grep -q 'MINIO_PROMETHEUS_AUTH_TYPE="public"'

echo "The row: names of PVCs, growth, and the class"
for claim in data{0,1}-silo-far-{0,1}; do bind $claim; done
change '.spec.pools[0].volumeClaimTemplate.spec.resources.requests.storage = "2Gi"'; reconcile filtered
eventually shows 2Gi pvc/data1-silo-far-1 '{.spec.resources.requests.storage}'
change '.spec.pools[0].name = "renamed"'; refused live check --applier kubectl tenant.yaml; grep -q data0-silo-far-0 out
