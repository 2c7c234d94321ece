extends: [../policy.yaml]
drop:
  - select: {kind: PodDisruptionBudget}
    optional: true
storage:
  - class: slow
    optional: true
