# VSHN AppCat
- group: vshn.appcat.vshn.io
  kind: VSHNMariaDB
  source: the CRD alone
  claims:
    - class: spec.parameters.storageClass
      size: spec.parameters.size.disk
      name: data
- group: vshn.appcat.vshn.io
  kind: VSHNMinio
  source: the CRD alone
  claims:
    - class: spec.parameters.storageClass
      size: spec.parameters.size.disk
      name: data
- group: vshn.appcat.vshn.io
  kind: XVSHNMariaDB
  source: the CRD alone
  claims:
    - class: spec.parameters.storageClass
      size: spec.parameters.size.disk
      name: data
- group: vshn.appcat.vshn.io
  kind: XVSHNMinio
  source: the CRD alone
  claims:
    - class: spec.parameters.storageClass
      size: spec.parameters.size.disk
      name: data
