# A ValidatingAdmissionPolicy caps a Deployment's replicas, and the upgrade goes over the cap.
# needs: server
# appliers: kubectl helm-server-side
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: $NS}, spec: {matchConstraints: {resourceRules: [{apiGroups: ['apps'], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]}, validations: [{expression: 'object.spec.replicas <= 3'}]}}"
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $NS}, spec: {policyName: $NS, validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}}}}"
# meanwhile: for _ in $(seq 60); do k create deployment probe --image=example.test/app:1 --replicas=4 --dry-run=server 2>&1 | grep -q denied && exit; sleep 0.5; done; false
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: example.test/app:1}]
# ==== upgrade to ====
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: example.test/app:1}]
