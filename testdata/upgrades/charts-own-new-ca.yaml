# A chart's own new CA.
# appliers: kubectl server-side replace helm helm-server-side
# harms: none
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NS}
webhooks:
  - name: a.example.test
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: a, namespace: a}
      caBundle: Cg==
# ==== upgrade to ====
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NS}
webhooks:
  - name: a.example.test
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: a, namespace: a}
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg==
