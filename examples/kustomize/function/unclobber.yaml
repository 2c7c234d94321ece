apiVersion: unclobber/v1
kind: Unclobber
metadata:
  name: shop
  annotations:
    config.kubernetes.io/function: |
      exec: {path: unclobber}
namespaces:
  - labels: {istio-injection: enabled}
services:
  - name: db
    annotations: {example.com/owner: platform}
storage:
  - class: fast
env:
  - lift: ["*PASSWORD*"]
    includeJobs: true
