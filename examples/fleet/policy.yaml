# What holds for every release, in every environment.
namespaces:
  - ofRelease: true
    labels: {example.com/team: platform}
  - ofRelease: true
    select: {release: [wiki, tickets]}
    labels: {istio-injection: enabled}
