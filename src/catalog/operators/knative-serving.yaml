# Knative Serving
# A template that names its Revision may not change unless the name changes too.
- group: serving.knative.dev
  kind: Service
  source: commit 98e5ef90a of 2026-08-21
  # The Service of the same name takes its keys from the resource's own.
  services:
    - names: ["{metadata.name}"]
      labels: metadata.labels
      annotations: metadata.annotations
  pods:
    - template: spec.template
      unless: [spec.template.metadata.name]
- group: serving.knative.dev
  kind: Configuration
  source: commit 98e5ef90a of 2026-08-21
  pods:
    - template: spec.template
      unless: [spec.template.metadata.name]
- group: serving.knative.dev
  kind: Route
  source: commit 98e5ef90a of 2026-08-21
  services:
    - names: ["{metadata.name}"]
      labels: metadata.labels
      annotations: metadata.annotations
