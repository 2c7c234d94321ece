apiVersion: unclobber/v1
kind: Unclobber
metadata:
  name: shop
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
