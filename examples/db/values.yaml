name: db
size: 1Gi
storageClass: slow
# Leave it empty to have the chart generate one.
password: ""
database: true
# A second PVC, which one guide moves into a release of its own.
backups: false
