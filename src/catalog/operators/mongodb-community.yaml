# MongoDB Community Operator
- group: mongodbcommunity.mongodb.com
  kind: MongoDBCommunity
  # A template is merged over the operator's own of that name, so it may leave out the size.
  claims:
    - class: spec.statefulSet.spec.volumeClaimTemplates[].spec.storageClassName
      pvcs:
        - "{spec.statefulSet.spec.volumeClaimTemplates[].metadata.name}-{metadata.name}-{#spec.members}"
