# KServe
# The claim must have the class of the volume that the same resource describes.
- group: serving.kserve.io
  kind: LocalModelNodeGroup
  source: the CRD alone
  notClaims: [spec]
