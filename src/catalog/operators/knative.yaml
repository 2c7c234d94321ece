# Knative
# The operator applies a Namespace of its own, from inside its image. spec.namespace needs 1.16.
- group: operator.knative.dev
  kind: KnativeServing
  source: commit b4f2c2549 of 2026-08-21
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
    - names: [activator-service, autoscaler, autoscaler-hpa, controller, webhook]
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
  source: commit b4f2c2549 of 2026-08-21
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
    - names:
        [eventing-webhook, job-sink, request-reply, broker-filter, broker-ingress, imc-dispatcher,
        inmemorychannel-webhook]
      list: spec.services
      labels: labels
      annotations: annotations
