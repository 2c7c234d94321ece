# Replicas in the manifest.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k autoscale deployment db --max 9
# meanwhile: k patch deployment db --subresource scale --type merge --field-manager autoscaler -p '{"spec":{"replicas":5}}'
# holds: [ "$(k get deployment/db -o jsonpath='{.spec.replicas}')" = 5 ]
# harms: kubectl server-side replace helm helm-server-side
# finds: autoscaled-replicas
# refuses: none
# snapshot: stale
apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db, tier: a}
    spec:
      containers:
        - {name: main, image: db}
  replicas: 2
# ==== upgrade to ====
apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db, tier: a}
    spec:
      containers:
        - {name: main, image: db}
  replicas: 2
