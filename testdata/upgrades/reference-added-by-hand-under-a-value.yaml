# A reference added by hand under a value.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k create secret generic s --from-literal A=hush
# meanwhile: k set env deployment/db --from secret/s
# harms: kubectl server-side helm helm-server-side
# finds: env-source
# refuses: server-side helm-server-side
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
          env:
            - {name: A, value: hush}
