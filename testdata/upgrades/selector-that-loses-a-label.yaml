# A selector that loses a label.
# appliers: kubectl server-side replace helm helm-server-side
# harms: kubectl server-side replace helm helm-server-side
# finds: immutable-field
# refuses: kubectl server-side replace helm helm-server-side
apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  selector:
    matchLabels: {app: db, tier: a}
  template:
    metadata:
      labels: {app: db, tier: a}
    spec:
      containers:
        - {name: main, image: db}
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
