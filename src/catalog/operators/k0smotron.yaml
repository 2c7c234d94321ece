# k0smotron
- group: k0smotron.io
  kind: Cluster
  source: the CRD alone
  claims:
    - class: spec.etcd.persistence.storageClass
      size: spec.etcd.persistence.size
      defaultSize: 1Gi
      name: etcd-data
      unless: [spec.kineDataSourceURL, spec.kineDataSourceSecretName]
- group: controlplane.cluster.x-k8s.io
  kind: K0smotronControlPlane
  source: the CRD alone
  claims:
    - class: spec.etcd.persistence.storageClass
      size: spec.etcd.persistence.size
      defaultSize: 1Gi
      name: etcd-data
      unless: [spec.kineDataSourceURL, spec.kineDataSourceSecretName]
- group: controlplane.cluster.x-k8s.io
  kind: K0smotronControlPlaneTemplate
  source: the CRD alone
  temporary: [spec]
  claims:
    - class: spec.template.spec.etcd.persistence.storageClass
      size: spec.template.spec.etcd.persistence.size
      defaultSize: 1Gi
      name: etcd-data
      unless: [spec.template.spec.kineDataSourceURL, spec.template.spec.kineDataSourceSecretName]
