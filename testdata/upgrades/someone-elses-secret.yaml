# Someone else's secret.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k create secret generic db-deployment-env --from-literal main.A=hush2
# holds: [ "$(k get secret/db-deployment-env -o jsonpath='{.data.main\.A}')" = aHVzaDI= ]
# harms: kubectl server-side replace helm helm-server-side
# finds: foreign-secret
# refuses: kubectl server-side replace helm helm-server-side
apiVersion: v1
kind: ConfigMap
metadata: {name: filler}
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
