# TiDB Operator
# The class of a part with no volume of its own is only the default for its `storageVolumes`.
- group: pingcap.com
  kind: TidbCluster
  source: commit edf76fd64 of 2026-08-07
  deletesClaims:
    - {each: spec.pd, replicas: spec.pd.replicas, deletesIf: [spec.enablePVReclaim], keepsTheData: true}
    - {each: spec.tikv, replicas: spec.tikv.replicas, deletesIf: [spec.enablePVReclaim], keepsTheData: true}
    - {each: spec.tiflash, replicas: spec.tiflash.replicas, deletesIf: [spec.enablePVReclaim], keepsTheData: true}
  resizes: true
  claims:
    - class: spec.pd.storageClassName
      size: spec.pd.requests.storage
      name: pd
      pvcs: ["pd-{metadata.name}-pd-{#spec.pd.replicas}"]
    - class: spec.tikv.storageClassName
      size: spec.tikv.requests.storage
      name: tikv
      pvcs: ["tikv-{metadata.name}-tikv-{#spec.tikv.replicas}"]
    - class: spec.pump.storageClassName
      size: spec.pump.requests.storage
      name: pump
    - class: spec.tiflash.storageClaims[].storageClassName
      name: tiflash
    - class: spec.pdms[].storageClassName
      size: spec.pdms[].requests.storage
      name: pdms
      when: ["spec.pdms[].storageVolumes"]
    - class: spec.tidb.storageClassName
      size: spec.tidb.requests.storage
      name: tidb
      when: [spec.tidb.storageVolumes]
    - class: spec.ticdc.storageClassName
      size: spec.ticdc.requests.storage
      name: ticdc
      when: [spec.ticdc.storageVolumes]
    - class: spec.tiproxy.storageClassName
      size: spec.tiproxy.requests.storage
      name: tiproxy
      when: [spec.tiproxy.storageVolumes]
    - class: spec.pd.storageVolumes[].storageClassName
      size: spec.pd.storageVolumes[].storageSize
    - class: spec.pdms[].storageVolumes[].storageClassName
      size: spec.pdms[].storageVolumes[].storageSize
    - class: spec.tikv.storageVolumes[].storageClassName
      size: spec.tikv.storageVolumes[].storageSize
    - class: spec.tidb.storageVolumes[].storageClassName
      size: spec.tidb.storageVolumes[].storageSize
    - class: spec.ticdc.storageVolumes[].storageClassName
      size: spec.ticdc.storageVolumes[].storageSize
    - class: spec.tiproxy.storageVolumes[].storageClassName
      size: spec.tiproxy.storageVolumes[].storageSize
- group: pingcap.com
  kind: DMCluster
  source: commit edf76fd64 of 2026-08-07
  resizes: true
  claims:
    - class: spec.master.storageClassName
      size: spec.master.storageSize
      name: dm-master
    - class: spec.worker.storageClassName
      size: spec.worker.storageSize
      name: dm-worker
- group: pingcap.com
  kind: TidbDashboard
  source: commit edf76fd64 of 2026-08-07
  claims:
    - class: spec.storageClassName
      size: spec.requests.storage
      name: tidb-dashboard
    - class: spec.storageVolumes[].storageClassName
      size: spec.storageVolumes[].storageSize
- group: pingcap.com
  kind: TidbMonitor
  source: commit edf76fd64 of 2026-08-07
  claims:
    - class: spec.storageClassName
      size: spec.storage
      name: tidbmonitor
      when: [spec.persistent]
- group: pingcap.com
  kind: TidbNGMonitoring
  source: commit edf76fd64 of 2026-08-07
  claims:
    - class: spec.ngMonitoring.storageClassName
      size: spec.ngMonitoring.requests.storage
      name: ng-monitoring
    - class: spec.ngMonitoring.storageVolumes[].storageClassName
      size: spec.ngMonitoring.storageVolumes[].storageSize
- group: pingcap.com
  kind: Backup
  source: commit edf76fd64 of 2026-08-07
  temporary: [spec]
  claims:
    - class: spec.storageClassName
      size: spec.storageSize
      name: backup
      unless: [spec.br]
- group: pingcap.com
  kind: Restore
  source: commit edf76fd64 of 2026-08-07
  temporary: [spec]
  claims:
    - class: spec.storageClassName
      size: spec.storageSize
      name: restore
      unless: [spec.br]
- group: pingcap.com
  kind: BackupSchedule
  source: commit edf76fd64 of 2026-08-07
  temporary: [spec]
  claims:
    - class: spec.storageClassName
      size: spec.storageSize
      name: schedule
      when: [spec.storageSize]
    - class: spec.backupTemplate.storageClassName
      size: spec.backupTemplate.storageSize
      name: backup
      unless: [spec.backupTemplate.br]
    - class: spec.logBackupTemplate.storageClassName
      size: spec.logBackupTemplate.storageSize
      name: backup
      unless: [spec.logBackupTemplate.br]
