apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dbs.example.test
spec:
  group: example.test
  names: {kind: Db, plural: dbs}
  versions:
    - name: v1
      served: true
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                disk:
                  properties:
                    size: {type: string}
                    storageClass: {type: string}
                shards:
                  items:
                    properties:
                      persistence:
                        properties:
                          storageClassName: {type: string}
                backup:
                  properties:
                    s3:
                      properties:
                        bucket: {type: string}
                        storageClass: {type: string}
                cache:
                  properties:
                    storageClass:
                      type: string
                      description: "Where the cache lives.\noperators: this line must stay a comment"
            status:
              properties:
                volume:
                  properties:
                    storageClassName: {type: string}
