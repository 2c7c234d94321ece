# The rules for every release, in every environment.
# `optional` is for the charts that render no Namespace. Their namespaces get no label.
namespaces:
  - ofRelease: true
    labels: {example.com/team: platform}
    optional: true
  - ofRelease: true
    select: {release: [wiki, tickets]}
    labels: {istio-injection: enabled}
    optional: true
