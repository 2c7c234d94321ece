# Knative Serving
# A template that names its Revision may not change unless the name changes too.
- group: serving.knative.dev
  kind: Service
  pods:
    - template: spec.template
      unless: [spec.template.metadata.name]
- group: serving.knative.dev
  kind: Configuration
  pods:
    - template: spec.template
      unless: [spec.template.metadata.name]
