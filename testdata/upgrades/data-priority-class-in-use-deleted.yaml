# A PriorityClass leaves while a Deployment names it; no pod can be created.
# finds: still-in-use
# appliers: helm helm-server-side
# holds: alive priorityclass/$NS
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: $NS}
value: 10
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: "example.test/app:1"}]
      priorityClassName: $NS
# ==== upgrade to ====
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: "example.test/app:1"}]
      priorityClassName: $NS
