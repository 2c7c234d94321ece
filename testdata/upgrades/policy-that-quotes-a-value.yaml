# A policy denies an object, in words that quote an env value.
# appliers: kubectl
# needs: server
# finds: server-rejects
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: $NS}, spec: {matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments]}]}, validations: [{expression: 'false', messageExpression: '\"not with x\" + object.spec.template.spec.containers[0].env[0].value'}]}}"
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $NS}, spec: {policyName: $NS, validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}}}}"
# meanwhile: for _ in $(seq 60); do k label deployment web a=b --dry-run=server 2>&1 | grep -q xhush && exit; sleep 0.5; done; false
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: example.test/app:1, env: [{name: A, value: hush-1}]}]}
# ==== upgrade to ====
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: example.test/app:1, env: [{name: A, value: hush-2}]}]}
