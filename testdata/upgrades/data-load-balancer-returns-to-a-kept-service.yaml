# The chart goes back to a Service that an earlier upgrade left behind. That Service has another address.
# finds: lost-address
# appliers: helm helm-server-side
# meanwhile: k patch service/edge --subresource=status --field-manager=cloud-controller-manager --type=merge -p '{"status":{"loadBalancer":{"ingress":[{"ip":"203.0.113.7"}]}}}'
# meanwhile: k create service loadbalancer old-edge --tcp=443
# meanwhile: k label service/old-edge app.kubernetes.io/managed-by=Helm
# meanwhile: k annotate service/old-edge meta.helm.sh/release-name=r meta.helm.sh/release-namespace=$NS
# holds: k get services -o jsonpath='{.items[*].status.loadBalancer.ingress[*].ip}' | grep -qF 203.0.113.7
apiVersion: v1
kind: Service
metadata: {name: edge}
spec: {type: LoadBalancer, selector: {app: edge}, ports: [{name: https, port: 443}]}
# ==== upgrade to ====
apiVersion: v1
kind: Service
metadata: {name: old-edge}
spec: {type: LoadBalancer, selector: {app: old-edge}, ports: [{name: "443", port: 443}]}
