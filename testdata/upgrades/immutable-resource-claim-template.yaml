# The spec of a ResourceClaimTemplate cannot change.
# appliers: kubectl helm
# harms: kubectl helm
# finds: immutable-field
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: small}}]}}}
# ==== upgrade to ====
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: large}}]}}}
