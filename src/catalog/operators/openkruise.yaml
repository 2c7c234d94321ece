# OpenKruise
# An in-place update changes a pod's annotations without restarting it, so a new value in a Secret
# would not arrive.
- group: apps.kruise.io
  kind: CloneSet
  source: commit 07169cfac of 2026-07-02
  # Each new pod gets PVCs from the template as it is then.
  resizes: true
  pods:
    - template: spec.template
      unless: [spec.updateStrategy.type=InPlaceIfPossible, spec.updateStrategy.type=InPlaceOnly]
- group: apps.kruise.io
  kind: StatefulSet
  source: commit 07169cfac of 2026-07-02
  claims:
    - class: spec.volumeClaimTemplates[].spec.storageClassName
      pvcs: ["{spec.volumeClaimTemplates[].metadata.name}-{metadata.name}-{#spec.replicas|1}"]
      firstOrdinal: spec.ordinals.start
      resizes: [spec.volumeClaimUpdateStrategy.type=OnPodRollingUpdate]
  pods:
    - template: spec.template
      unless:
        - spec.updateStrategy.rollingUpdate.podUpdatePolicy=InPlaceIfPossible
        - spec.updateStrategy.rollingUpdate.podUpdatePolicy=InPlaceOnly
- group: apps.kruise.io
  kind: DaemonSet
  source: commit 07169cfac of 2026-07-02
  pods:
    - template: spec.template
      unless: [spec.updateStrategy.rollingUpdate.rollingUpdateType=InPlaceIfPossible]
- group: apps.kruise.io
  kind: BroadcastJob
  source: commit 07169cfac of 2026-07-02
  pods:
    - template: spec.template
      job: true
- group: apps.kruise.io
  kind: UnitedDeployment
  source: commit 07169cfac of 2026-07-02
  pods:
    - template: spec.template.deploymentTemplate.spec.template
    - template: spec.template.statefulSetTemplate.spec.template
