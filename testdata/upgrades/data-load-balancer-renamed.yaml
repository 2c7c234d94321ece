# A chart adds a suffix to its names. Helm deletes the LoadBalancer Service, and with it the public address that DNS points to.
# finds: lost-address
# appliers: helm helm-server-side
# meanwhile: k patch service/edge --subresource=status --field-manager=cloud-controller-manager --type=merge -p '{"status":{"loadBalancer":{"ingress":[{"ip":"203.0.113.7"}]}}}'
# holds: k get services -o jsonpath='{.items[*].status.loadBalancer.ingress[*].ip}' | grep -qF 203.0.113.7
apiVersion: v1
kind: Service
metadata: {name: edge}
spec: {type: LoadBalancer, selector: {app: edge}, ports: [{name: https, port: 443}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: edge}
spec:
  selector: {matchLabels: {app: edge}}
  template:
    metadata: {labels: {app: edge}}
    spec:
      containers: [{name: main, image: example.test/edge:2}]
# ==== upgrade to ====
apiVersion: v1
kind: Service
metadata: {name: edge-proxy}
spec: {type: LoadBalancer, selector: {app: edge}, ports: [{name: https, port: 443}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: edge-proxy}
spec:
  selector: {matchLabels: {app: edge}}
  template:
    metadata: {labels: {app: edge}}
    spec:
      containers: [{name: main, image: example.test/edge:3}]
