# KubeVirt CDI
- group: cdi.kubevirt.io
  kind: CDI
  source: commit c07cdb6fb of 2026-08-20
  claims:
    - class: spec.config.scratchSpaceStorageClass
      name: scratch
  temporary: [spec.config]
  # A map whose keys are class names.
  notClaims: [spec.config.filesystemOverhead.storageClass]
- group: cdi.kubevirt.io
  kind: DataVolume
  source: commit c07cdb6fb of 2026-08-20
  claims:
    # A clone may leave out the size.
    - class: spec.storage.storageClassName
      pvcs: ["{metadata.name}"]
    - class: spec.pvc.storageClassName
      pvcs: ["{metadata.name}"]
- group: cdi.kubevirt.io
  kind: DataImportCron
  source: commit c07cdb6fb of 2026-08-20
  claims:
    - class: spec.template.spec.storage.storageClassName
  # Each import gets a DataVolume of its own. CDI's webhook still rejects any change to spec.
  temporary: [spec]
- group: cdi.kubevirt.io
  kind: CDIConfig
  source: the CRD alone
  claims:
    - class: spec.scratchSpaceStorageClass
      name: scratch
  temporary: [spec]
  notClaims: [spec.filesystemOverhead.storageClass]
