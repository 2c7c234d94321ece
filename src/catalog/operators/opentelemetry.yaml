# OpenTelemetry Operator
- group: opentelemetry.io
  kind: OpenTelemetryCollector
  source: commit be8944414 of 2026-08-21
  # A sidecar runs in other workloads' pods, perhaps in other namespaces.
  pods:
    - env: [spec.env, "spec.initContainers[].env", "spec.additionalContainers[].env"]
      annotations: spec.podAnnotations
      unless: [spec.mode=sidecar]
- group: opentelemetry.io
  kind: TargetAllocator
  source: commit be8944414 of 2026-08-21
  pods:
    - env: [spec.env, "spec.initContainers[].env", "spec.additionalContainers[].env"]
      annotations: spec.podAnnotations
- group: opentelemetry.io
  kind: OpAMPBridge
  source: commit be8944414 of 2026-08-21
  pods:
    - env: [spec.env]
      annotations: spec.podAnnotations
- group: opentelemetry.io
  kind: Instrumentation
  source: commit be8944414 of 2026-08-21
  # Each instrumented pod gets an ephemeral volume.
  temporary: [spec]
