# A Secret leaves while a running Job outside of the release reads it.
# finds: still-in-use
# appliers: helm helm-server-side
# meanwhile: echo '{"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "j"}, "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "m", "image": "x", "envFrom": [{"secretRef": {"name": "db"}}]}]}}}}' | k apply -f -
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
