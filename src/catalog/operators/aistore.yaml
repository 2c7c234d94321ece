# AIStore
# Without `stateStorageClass` the state is on the host, so only a class that is there is replaced.
- group: ais.nvidia.com
  kind: AIStore
  source: the CRD alone
  claims:
    - class: spec.stateStorageClass
      name: state
      when: [spec.stateStorageClass]
    - class: spec.targetSpec.mounts[].storageClass
      size: spec.targetSpec.mounts[].size
      name: mount
      unless: ["spec.targetSpec.mounts[].useHostPath"]
