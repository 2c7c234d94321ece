# An object in a new Namespace is invalid, which the dry run can tell only in another one.
# appliers: server-side
# harms: server-side
# needs: server
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
# ==== upgrade to ====
apiVersion: v1
kind: Namespace
metadata: {name: $NS-new}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: $NS-new}
spec: {ports: [{port: 70000}]}
