# A change while switching to server-side.
# appliers: server-side
# first: kubectl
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
        - name: main
          image: db
          args: [a]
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
        - name: main
          image: db
          args: [b]
  replicas: 3
