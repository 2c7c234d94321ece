# A Deployment turns to Recreate. Server-side apply leaves the defaulted rollingUpdate in place, and the two may not stand together.
# needs: server
# appliers: server-side helm-server-side kubectl
apiVersion: apps/v1
kind: Deployment
metadata: {name: wiki}
spec:
  selector: {matchLabels: {app: wiki}}
  template:
    metadata: {labels: {app: wiki}}
    spec: {containers: [{name: main, image: example.test/wiki:1}]}
# ==== upgrade to ====
apiVersion: apps/v1
kind: Deployment
metadata: {name: wiki}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: wiki}}
  template:
    metadata: {labels: {app: wiki}}
    spec: {containers: [{name: main, image: example.test/wiki:1}]}
