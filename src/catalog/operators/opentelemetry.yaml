# OpenTelemetry Operator
- group: opentelemetry.io
  kind: OpenTelemetryCollector
  # A sidecar runs in other workloads' pods, perhaps in other namespaces.
  pods:
    - env: [spec.env, "spec.initContainers[].env", "spec.additionalContainers[].env"]
      annotations: spec.podAnnotations
      unless: [spec.mode=sidecar]
- group: opentelemetry.io
  kind: TargetAllocator
  pods:
    - env: [spec.env, "spec.initContainers[].env", "spec.additionalContainers[].env"]
      annotations: spec.podAnnotations
- group: opentelemetry.io
  kind: OpAMPBridge
  pods:
    - env: [spec.env]
      annotations: spec.podAnnotations
- group: opentelemetry.io
  kind: Instrumentation
  # Each instrumented pod gets an ephemeral volume.
  temporary: [spec]
