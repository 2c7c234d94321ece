# A controller fills in a blank key of a ConfigMap, and adds another.
# appliers: kubectl server-side replace helm
# finds: overwritten-field
# refuses: none
# snapshot: stale
# meanwhile: k patch configmap settings --field-manager filler -p '{"data": {"id": "one", "added": "two"}}'
# holds: [ "$(k get configmap settings -o jsonpath='{.data.id} {.data.added}')" = 'one two' ]
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info, id: ""}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: debug, id: ""}
