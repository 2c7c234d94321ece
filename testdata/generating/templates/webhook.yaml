{{- $ca := genCA "webhook-ca" 365 }}
{{- $certificate := genSignedCert "webhook" nil (list .Values.dnsName) (int .Values.days) $ca }}
apiVersion: v1
kind: Secret
metadata: {name: serving}
type: kubernetes.io/tls
data:
  tls.crt: {{ b64enc $certificate.Cert }}
  tls.key: {{ b64enc $certificate.Key }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: {{ .Release.Namespace }}}
webhooks:
  - name: hook.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {namespace: {{ .Release.Namespace }}, name: webhook}
      caBundle: {{ b64enc $ca.Cert }}
{{- include "workload" (dict "name" "webhook" "secret" "serving" "annotations" (dict "checksum/tls" (sha256sum $certificate.Cert))) }}
