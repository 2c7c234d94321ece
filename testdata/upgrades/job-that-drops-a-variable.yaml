# A job that drops a variable.
# appliers: kubectl server-side replace helm helm-server-side
# harms: kubectl server-side replace helm helm-server-side
# finds: immutable-field
# refuses: kubectl server-side replace helm helm-server-side
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: db:1
          env:
            - {name: A, value: hush}
# ==== upgrade to ====
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: main, image: 'db:1'}
