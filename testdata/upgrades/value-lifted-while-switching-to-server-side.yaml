# A value lifted while switching to server-side.
# appliers: server-side
# first: kubectl
# harms: server-side
# finds: env-source
# refuses: none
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
          env:
            - {name: A, value: hush}
# ==== upgrade to ====
apiVersion: v1
kind: Secret
metadata:
  name: db-deployment-env
  annotations: {unclobber/env-of: Deployment.apps}
type: Opaque
data: {main.A: aHVzaA==}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db, tier: a}
      annotations: {unclobber/env-checksum: c6d02b463c3159d15f6d3df68a2ca3690c2b1f5963494807b390778772103c1e}
    spec:
      containers:
        - name: main
          image: db
          env:
            - name: A
              valueFrom:
                secretKeyRef: {name: db-deployment-env, key: main.A}
