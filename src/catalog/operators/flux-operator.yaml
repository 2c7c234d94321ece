# Flux Operator
- group: fluxcd.controlplane.io
  kind: FluxInstance
  source: the CRD alone
  claims:
    - class: spec.storage.class
      size: spec.storage.size
      name: source-controller
