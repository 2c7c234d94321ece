# A headless Service cannot become a LoadBalancer, even with clusterIP left out.
# needs: server
# appliers: server-side helm
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {clusterIP: None, selector: {app: web}, ports: [{port: 80}]}
# ==== upgrade to ====
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}
