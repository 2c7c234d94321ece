extends: [../policy.yaml]
namespaces:
  - ofRelease: true
    labels: {example.com/tier: production}
    optional: true
storage:
  - class: fast
    optional: true
  - class: slow
    select: {release: archive}
