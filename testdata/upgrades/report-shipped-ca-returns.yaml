# The chart's placeholder CA is a real certificate, the same in every render. The webhook has injected its own, and the upgrade puts the placeholder back.
# finds: overwritten-field
# snapshot: stale
# appliers: kubectl helm
# meanwhile: kubectl patch validatingwebhookconfiguration $NS-checker --field-manager checker -p '{"webhooks": [{"name": "checker.example.test", "clientConfig": {"caBundle": "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJBekNCdHFBREFnRUNBZ0VCTUFVR0F5dGxjREFnTVI0d0hBWURWUVFEREJWcGJtcGxZM1JsWkM1bGVHRnQKY0d4bExuUmxjM1F3SUJjTk1qWXhNakkyTVRJME1qRXhXaGdQTWpFeU5qRXlNREl4TWpReU1URmFNQ0F4SGpBYwpCZ05WQkFNTUZXbHVhbVZqZEdWa0xtVjRZVzF3YkdVdWRHVnpkREFxTUFVR0F5dGxjQU1oQUJ5dlBnYThZaTZ0CnBnK3VjRmRoUDd4akloUExMa251YXZ1VHMzeDVvS2hHb3hNd0VUQVBCZ05WSFJNQkFmOEVCVEFEQVFIL01BVUcKQXl0bGNBTkJBQ3JNRkVMSDY0emk2LzhkMy9uN3g5REV6SXdadUtkNWR6OTRjcWdlSVcwNDlid2h6b2tCckNvdQpBSG9wczdEdVFqQmEzMVFaUUNKb2JhZWE3K3RGMndZPQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg=="}}]}'
# holds: kubectl get validatingwebhookconfiguration $NS-checker -o jsonpath='{.webhooks[0].clientConfig.caBundle}' | base64 -d | openssl x509 -noout -subject | grep -q injected
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NS-checker, labels: {version: "1"}}
webhooks:
  - name: checker.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {namespace: $NS, name: checker}
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJBVENCdEtBREFnRUNBZ0VCTUFVR0F5dGxjREFmTVIwd0d3WURWUVFEREJSemFHbHdjR1ZrTG1WNFlXMXcKYkdVdWRHVnpkREFnRncweU5qRXlNall4TWpReU1URmFHQTh5TVRJMk1USXdNakV5TkRJeE1Wb3dIekVkTUJzRwpBMVVFQXd3VWMyaHBjSEJsWkM1bGVHRnRjR3hsTG5SbGMzUXdLakFGQmdNclpYQURJUUFwOXlUVjkzREt5T2Q4CnBUNTh1dnc3VlBQbXpTajd0VGFobi90UlpGR3JXcU1UTUJFd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBRkJnTXIKWlhBRFFRQXVGdms4T1BHTktvbEJKVWZWRzRyL1EvTHlzS0NLZGVHNmh2VW1rNWtaWVJQK3NiVEhuQ01zNGxTTwo3dHpGQjhnRG50V3Y3d3FRem5JUjBTZGhuUkVLCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
# ==== upgrade to ====
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NS-checker, labels: {version: "2"}}
webhooks:
  - name: checker.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {namespace: $NS, name: checker}
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJBVENCdEtBREFnRUNBZ0VCTUFVR0F5dGxjREFmTVIwd0d3WURWUVFEREJSemFHbHdjR1ZrTG1WNFlXMXcKYkdVdWRHVnpkREFnRncweU5qRXlNall4TWpReU1URmFHQTh5TVRJMk1USXdNakV5TkRJeE1Wb3dIekVkTUJzRwpBMVVFQXd3VWMyaHBjSEJsWkM1bGVHRnRjR3hsTG5SbGMzUXdLakFGQmdNclpYQURJUUFwOXlUVjkzREt5T2Q4CnBUNTh1dnc3VlBQbXpTajd0VGFobi90UlpGR3JXcU1UTUJFd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBRkJnTXIKWlhBRFFRQXVGdms4T1BHTktvbEJKVWZWRzRyL1EvTHlzS0NLZGVHNmh2VW1rNWtaWVJQK3NiVEhuQ01zNGxTTwo3dHpGQjhnRG50V3Y3d3FRem5JUjBTZGhuUkVLCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
