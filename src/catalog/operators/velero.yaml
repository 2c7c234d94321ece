# Velero
# This is the class of a PVC that exists.
- group: velero.io
  kind: DataUpload
  source: the CRD alone
  notClaims: [spec.csiSnapshot]
