# A Secret leaves while a Deployment outside the release, which has an owner as an operator's do, reads it.
# finds: still-in-use
# appliers: helm helm-server-side
# meanwhile: k create configmap owner
# meanwhile: u=$(k get cm owner -o jsonpath='{.metadata.uid}'); echo '{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "op", "ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": "UID"}]}, "spec": {"selector": {"matchLabels": {"a": "b"}}, "template": {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "m", "image": "x", "envFrom": [{"secretRef": {"name": "db"}}]}]}}}}' | sed s/UID/$u/ | k apply -f -
# holds: alive secret/db
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: a}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {a: b}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {a: b}
