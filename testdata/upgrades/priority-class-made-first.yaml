# A Pod names the PriorityClass that the same upgrade adds.
# appliers: server-side helm
# harms: none
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
# ==== upgrade to ====
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: $NS}
value: 5
---
apiVersion: v1
kind: Pod
metadata: {name: tool}
spec:
  priorityClassName: $NS
  containers: [{name: main, image: example.test/app:1}]
