# Percona DBaaS
- group: dbaas.percona.com
  kind: DatabaseCluster
  source: the CRD alone
  notClaims: ["spec.backup.storages.*.storageProvider"]
  claims:
    - class: spec.dbInstance.storageClassName
      size: spec.dbInstance.diskSize
      name: data
