# Knative
# The operator applies a Namespace of its own, from inside its image. spec.namespace needs 1.16.
- group: operator.knative.dev
  kind: KnativeServing
  namespace:
    labels: spec.namespace.labels
    annotations: spec.namespace.annotations
    own:
      - app.kubernetes.io/name
      - app.kubernetes.io/version
      - app.kubernetes.io/component
      - "*.knative.dev/release"
      - networking.knative.dev/ingress-provider
  services:
    - names: [activator-service, autoscaler, controller, webhook]
      list: spec.services
      labels: labels
      annotations: annotations
    - names: [kourier, kourier-internal]
      list: spec.services
      labels: labels
      annotations: annotations
      when: [spec.ingress.kourier.enabled]
- group: operator.knative.dev
  kind: KnativeEventing
  namespace:
    labels: spec.namespace.labels
    annotations: spec.namespace.annotations
    own:
      - app.kubernetes.io/name
      - app.kubernetes.io/version
      - app.kubernetes.io/component
      - "*.knative.dev/release"
      - networking.knative.dev/ingress-provider
  services:
    - names: [eventing-webhook, broker-filter, broker-ingress, imc-dispatcher]
      list: spec.services
      labels: labels
      annotations: annotations
