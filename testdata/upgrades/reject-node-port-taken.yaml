# A Service asks for a nodePort that a Service in another namespace holds.
# needs: server
# appliers: replace helm-server-side
# meanwhile: kubectl -n default create service nodeport holds-30061 --tcp=80 --node-port=30061 || kubectl -n default wait --for=create service/holds-30061
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{port: 80}]}
# ==== upgrade to ====
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: NodePort, selector: {app: web}, ports: [{port: 80, nodePort: 30061}]}
