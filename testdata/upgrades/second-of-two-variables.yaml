# The second of two variables of one name changes, and a patch gives its value to the first.
# appliers: kubectl helm
# finds: not-as-rendered
# snapshot: unreadable
# holds: [ "$(k get deployment web -o jsonpath='{..env[1].value}')" = hush-3 ]
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: example.test/app:1, env: [{name: A, value: hush-1}, {name: A, value: hush-2}]}]}
# ==== upgrade to ====
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: example.test/app:1, env: [{name: A, value: hush-1}, {name: A, value: hush-3}]}]}
