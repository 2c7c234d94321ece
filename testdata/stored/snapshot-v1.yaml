# Written by `unclobber snapshot`. It holds no Secret data and no env values.
apiVersion: unclobber/v1
kind: Snapshot
fieldManager: kubectl
sought:
  "HorizontalPodAutoscaler.autoscaling orchard/*": []
  "PersistentVolumeClaim orchard/*": []
  "StatefulSet.apps orchard/ledger":
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: ledger
        namespace: orchard
        managedFields: []
      spec:
        selector:
          matchLabels:
            app: ledger
        template:
          metadata: "<withheld>"
          spec:
            containers:
              - name: main
                image: "<withheld>"
        serviceName: ledger
        volumeClaimTemplates:
          - metadata:
              name: rows
              labels:
                chart: ledger-1.0.0
            spec:
              accessModes:
                - ReadWriteOnce
              storageClassName: sluggish
              volumeMode: Filesystem
              resources:
                requests:
                  storage: 4Gi
  "StorageClass.storage.k8s.io *": []
  "release orchard/ledger": []
complete: true
