# An injected CA that is blanked.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k patch validatingwebhookconfiguration $NS --field-manager injector -p '{"webhooks":[{"name":"a.example.test","clientConfig":{"caBundle":"LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg=="}}]}'
# holds: [ "$(k get validatingwebhookconfiguration/$NS -o jsonpath='{.webhooks[0].clientConfig.caBundle}')" = LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCg== ]
# harms: kubectl server-side replace helm helm-server-side
# finds: injected-ca
# refuses: none
# snapshot: stale
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NS}
webhooks:
  - name: a.example.test
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: a, namespace: a}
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
      caBundle: ''
