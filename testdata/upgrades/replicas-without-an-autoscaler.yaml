# Replicas without an autoscaler.
# appliers: kubectl server-side replace helm helm-server-side
# harms: none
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
  replicas: 3
