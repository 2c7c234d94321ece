# An Indexed Job's completions change only together with its parallelism.
# finds: immutable-field
apiVersion: batch/v1
kind: Job
metadata: {name: seed}
spec:
  suspend: true
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: example.test/app:1}]}}
# ==== upgrade to ====
apiVersion: batch/v1
kind: Job
metadata: {name: seed}
spec:
  suspend: true
  completionMode: Indexed
  completions: 3
  parallelism: 2
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: example.test/app:1}]}}
