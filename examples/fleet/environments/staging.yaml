extends: [../policy.yaml]
drop:
  - select: {kind: PodDisruptionBudget}
storage:
  - class: slow
    optional: true
