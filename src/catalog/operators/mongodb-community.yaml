# MongoDB Community Operator
- group: mongodbcommunity.mongodb.com
  kind: MongoDBCommunity
  source: commit f6a53c961 of 2025-05-23
  keepsClaims: true
  # A template is merged over the operator's own of that name, so it may leave out the size.
  claims:
    - class: spec.statefulSet.spec.volumeClaimTemplates[].spec.storageClassName
      pvcs:
        - "{spec.statefulSet.spec.volumeClaimTemplates[].metadata.name}-{metadata.name}-{#spec.members}"
