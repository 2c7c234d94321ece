# The rules for every release, in every environment.
# `create` adds a namespace that is new. One that exists already is checked.
# `optional` lets `helmfile template` pass, which has no cluster to look at.
namespaces:
  - ofRelease: true
    create: true
    labels: {example.com/team: platform}
    optional: true
  - ofRelease: true
    select: {release: [wiki, tickets]}
    labels: {istio-injection: enabled}
    optional: true
