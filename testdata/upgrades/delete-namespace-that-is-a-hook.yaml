# A Namespace is a hook that is deleted once it has run. `keep` does not stop that.
# appliers: helm helm-server-side
# finds: pruned-state
# holds: alive namespace/$NS-data
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
---
apiVersion: v1
kind: Namespace
metadata: {name: $NS-data, annotations: {helm.sh/hook: "pre-install", helm.sh/resource-policy: keep}}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: debug}
---
apiVersion: v1
kind: Namespace
metadata: {name: $NS-data, annotations: {helm.sh/hook: "pre-upgrade", helm.sh/resource-policy: keep, helm.sh/hook-delete-policy: hook-succeeded}}
