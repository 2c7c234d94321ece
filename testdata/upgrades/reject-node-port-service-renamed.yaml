# A Service is renamed and keeps its nodePort; Helm creates before it deletes, so the port is still taken. (Ports are cluster-wide, hence one applier.)
# needs: server
# appliers: helm
# meanwhile: kubectl delete services --all-namespaces -l node-port=30065  # an earlier copy of this case
# meanwhile: k label service/web node-port=30065
# meanwhile: k patch service/web -p '{"spec": {"ports": [{"port": 80, "nodePort": 30065}]}}'
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}
# ==== upgrade to ====
apiVersion: v1
kind: Service
metadata: {name: app-web}
spec: {type: NodePort, selector: {app: web}, ports: [{port: 80, nodePort: 30065}]}
