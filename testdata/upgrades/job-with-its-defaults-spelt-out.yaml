# A job with its defaults spelt out.
# appliers: kubectl server-side replace helm helm-server-side
# harms: replace
# finds: immutable-field
# refuses: replace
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
          resources:
            limits: {cpu: 1, memory: 1Gi}
          terminationMessagePolicy: File
# ==== upgrade to ====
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
          resources:
            limits: {cpu: 1000m, memory: 1024Mi}
          imagePullPolicy: IfNotPresent
          tty: false
          args: []
