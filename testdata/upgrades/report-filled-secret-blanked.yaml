# The chart ships a Secret with blank keys, which its controller fills in. The same blanks, applied again, wipe them.
# finds: overwritten-field
# snapshot: stale
# appliers: kubectl helm helm-server-side
# meanwhile: k patch secret serving --field-manager rotator -p '{"stringData": {"tls.crt": "issued-cert", "tls.key": "issued-key"}}'
# holds: [ "$(k get secret serving -o jsonpath='{.data.tls\.key}' | base64 -d)" = issued-key ]
apiVersion: v1
kind: Secret
metadata: {name: serving, labels: {version: "1"}}
type: kubernetes.io/tls
data: {tls.crt: "", tls.key: ""}
# ==== upgrade to ====
apiVersion: v1
kind: Secret
metadata: {name: serving, labels: {version: "2"}}
type: kubernetes.io/tls
data: {tls.crt: "", tls.key: ""}
