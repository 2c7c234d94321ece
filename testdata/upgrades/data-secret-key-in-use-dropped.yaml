# A key leaves a Secret while a Deployment that stays reads it.
# finds: still-in-use
# holds: k get secret db -o jsonpath='{.data.password}' | grep -q .
apiVersion: v1
kind: Secret
metadata: {name: db}
data: {password: YQ==, user: Yg==}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: "example.test/app:1", env: [{name: P, valueFrom: {secretKeyRef: {name: db, key: password}}}]}]
# ==== upgrade to ====
apiVersion: v1
kind: Secret
metadata: {name: db}
data: {user: Yg==}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: "example.test/app:1", env: [{name: P, valueFrom: {secretKeyRef: {name: db, key: password}}}]}]
