# A Pod stands ahead of its new ServiceAccount. Helm sorts them, and kubectl does not.
# appliers: kubectl helm
# harms: kubectl
# needs: server
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
# ==== upgrade to ====
apiVersion: v1
kind: Pod
metadata: {name: tool}
spec:
  serviceAccountName: tool
  containers: [{name: main, image: example.test/app:1}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: tool}
