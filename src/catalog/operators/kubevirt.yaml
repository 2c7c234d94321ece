# KubeVirt
# These fields are defaults for the volumes of other resources.
- group: kubevirt.io
  kind: KubeVirt
  source: the CRD alone
  notClaims: [spec.configuration.vmStateStorageClass]
- group: instancetype.kubevirt.io
  kind: VirtualMachinePreference
  source: the CRD alone
  notClaims: [spec.volumes]
- group: instancetype.kubevirt.io
  kind: VirtualMachineClusterPreference
  source: the CRD alone
  notClaims: [spec.volumes]
