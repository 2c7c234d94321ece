# An Indexed Job's completions may change together with its parallelism.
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
  parallelism: 3
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: example.test/app:1}]}}
