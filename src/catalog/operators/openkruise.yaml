# OpenKruise
# An in-place update changes a pod's annotations without restarting it, so a new value in a Secret
# would not arrive.
- group: apps.kruise.io
  kind: CloneSet
  pods:
    - template: spec.template
      unless: [spec.updateStrategy.type=InPlaceIfPossible, spec.updateStrategy.type=InPlaceOnly]
- group: apps.kruise.io
  kind: StatefulSet
  resizes: [spec.volumeClaimUpdateStrategy.type=OnPodRollingUpdate]
  pods:
    - template: spec.template
      unless:
        - spec.updateStrategy.rollingUpdate.podUpdatePolicy=InPlaceIfPossible
        - spec.updateStrategy.rollingUpdate.podUpdatePolicy=InPlaceOnly
- group: apps.kruise.io
  kind: DaemonSet
  pods:
    - template: spec.template
      unless: [spec.updateStrategy.rollingUpdate.rollingUpdateType=InPlaceIfPossible]
- group: apps.kruise.io
  kind: BroadcastJob
  pods:
    - template: spec.template
      job: true
- group: apps.kruise.io
  kind: UnitedDeployment
  pods:
    - template: spec.template.deploymentTemplate.spec.template
    - template: spec.template.statefulSetTemplate.spec.template
