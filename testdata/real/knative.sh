# The Knative operator wipes a label from its Namespace. With unclobber the label stays, and a Service gets one too.
crds 'operator.knative.dev_*'
k create configmap config-logging >/dev/null; k create configmap config-observability >/dev/null
SYSTEM_NAMESPACE=$NS METRICS_DOMAIN=knative.dev/operator KO_DATA_PATH=$UNCLOBBER_PROGRAMS/kodata start knative-operator
NS=knative-serving; label='{.metadata.labels.istio-injection}'
yq 'select(.kind == "Namespace").metadata.labels.istio-injection = "enabled"' "$SAMPLES/knative.yaml" >labelled.yaml
# A change that shows in a ConfigMap, which the operator applies after the Namespace.
reconcile() {
  round=$((${round:-0} + 1))
  k patch knativeserving serving --type merge -p "{\"spec\": {\"config\": {\"defaults\": {\"round\": \"$round\"}}}}" >/dev/null
  eventually shows $round configmap/config-defaults '{.data.round}'
}

k apply -f labelled.yaml >/dev/null; reconcile; reconcile
shows '' namespace/$NS "$label"

deploy "$SAMPLES/knative.yaml" --namespace-label istio-injection=enabled --service-label team=web
reconcile; reconcile
shows enabled namespace/$NS "$label"
for service in activator-service autoscaler controller webhook; do eventually shows web service/$service '{.metadata.labels.team}'; done
