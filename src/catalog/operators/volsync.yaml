# VolSync
# The copy of a source must stay with the driver of that PVC, whose class it takes by default.
- group: volsync.backube
  kind: ReplicationDestination
  source: the CRD alone
  temporary: [spec.restic.cacheStorageClassName]
  claims:
    - class: spec.rclone.storageClassName
      size: spec.rclone.capacity
      name: destination
      unless: [spec.rclone.destinationPVC]
    - class: spec.restic.storageClassName
      size: spec.restic.capacity
      name: destination
      unless: [spec.restic.destinationPVC]
    - class: spec.rsync.storageClassName
      size: spec.rsync.capacity
      name: destination
      unless: [spec.rsync.destinationPVC]
    - class: spec.rsyncTLS.storageClassName
      size: spec.rsyncTLS.capacity
      name: destination
      unless: [spec.rsyncTLS.destinationPVC]
    - class: spec.restic.cacheStorageClassName
      size: spec.restic.cacheCapacity
      name: cache
- group: volsync.backube
  kind: ReplicationSource
  source: the CRD alone
  temporary: [spec.restic.cacheStorageClassName]
  notClaims: [spec.rclone.storageClassName, spec.restic.storageClassName, spec.rsync.storageClassName, spec.rsyncTLS.storageClassName]
  claims:
    - class: spec.restic.cacheStorageClassName
      size: spec.restic.cacheCapacity
      name: cache
    - class: spec.syncthing.configStorageClassName
      size: spec.syncthing.configCapacity
      name: config
