# KubeVirt CDI
- group: cdi.kubevirt.io
  kind: CDI
  claims:
    - class: spec.config.scratchSpaceStorageClass
      name: scratch
  temporary: [spec.config]
  # A map whose keys are class names.
  notClaims: [spec.config.filesystemOverhead.storageClass]
- group: cdi.kubevirt.io
  kind: DataVolume
  claims:
    # A clone may leave out the size.
    - class: spec.storage.storageClassName
      pvcs: ["{metadata.name}"]
    - class: spec.pvc.storageClassName
      pvcs: ["{metadata.name}"]
- group: cdi.kubevirt.io
  kind: DataImportCron
  claims:
    - class: spec.template.spec.storage.storageClassName
  # Each import gets a DataVolume of its own. CDI's webhook still rejects any change to spec.
  temporary: [spec]
