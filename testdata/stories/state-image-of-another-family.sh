# Bitnami's MongoDB gives way to the official image, which keeps its data in another folder.
# helm: helm
with() { pvc data; IMAGE=$1 deployment db "volumeMounts: [{name: data, $2}]" 'volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]'; }
with bitnami/mongodb:8.0.13 'mountPath: /bitnami/mongodb' | chart; plain; bind data
with bitnamilegacy/mongodb:8.0.13 'mountPath: /bitnami/mongodb' | chart; up --strict
with mongo:8.0.13 'mountPath: /bitnami/mongodb' | chart; refused up
with mongo:8.0.13 'mountPath: /data/db' | chart; refused up
# The same files, at the folder of the new image.
with mongo:8.0.13 'mountPath: /data/db, subPath: data/db' | chart; up --strict
