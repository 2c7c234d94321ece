# A Secret leaves the render while a Deployment of someone else's reads it.
# appliers: helm
# finds: still-in-use
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: apps/v1, kind: Deployment, metadata: {name: other}, spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a, envFrom: [{secretRef: {name: login}}]}]}}}}"
# holds: alive secret/login
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: hush}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
