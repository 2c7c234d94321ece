# A Job that has only a `generateName` joins the render.
# file: 0
# appliers: kubectl server-side
# harms: kubectl server-side
# finds: invalid-object
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: migrate-}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
