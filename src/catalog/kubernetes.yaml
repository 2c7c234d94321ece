# Kubernetes' own kinds, in the format of the operators' rows. Only these have an `api`.
- {group: "", kind: Namespace, api: {clusterScoped: true, holds: everything in it}}
- {group: "", kind: Node, api: {clusterScoped: true}}
- {group: "", kind: PersistentVolume, api: {clusterScoped: true}}
- {group: "", kind: ServiceAccount}
- {group: "", kind: Endpoints}
- {group: "", kind: LimitRange}
- {group: "", kind: ResourceQuota}
- {group: "", kind: Service, api: {immutable: [{path: spec.clusterIP, filled: allocated}]}}
- {group: "", kind: PodTemplate, pods: [{template: template}]}
- {group: "", kind: ReplicationController, pods: [{template: spec.template}], api: {scalable: true}}
- group: ""
  kind: Pod
  pods: [{template: ., job: true}]
  api:
    immutable: [{path: spec, filled: parts, except: [image, tolerations, activeDeadlineSeconds]}]
- group: ""
  kind: Secret
  api:
    immutable:
      - {path: type, default: Opaque}
      - {path: immutable, when: [immutable]}
      - {path: data, when: [immutable]}
- group: ""
  kind: ConfigMap
  api:
    immutable:
      - {path: immutable, when: [immutable]}
      - {path: data, when: [immutable]}
      - {path: binaryData, when: [immutable]}
- group: ""
  kind: PersistentVolumeClaim
  claims: [{class: spec.storageClassName, create: true}]
  api:
    holds: perhaps its data
    immutable: [{path: spec.accessModes}, {path: spec.selector}, {path: spec.volumeMode, default: Filesystem}]
- {group: apps, kind: DaemonSet, pods: [{template: spec.template}], api: {immutable: [{path: spec.selector}]}}
- {group: apps, kind: Deployment, pods: [{template: spec.template}], api: {scalable: true, immutable: [{path: spec.selector}]}}
- {group: apps, kind: ReplicaSet, pods: [{template: spec.template}], api: {scalable: true, immutable: [{path: spec.selector}]}}
- group: apps
  kind: StatefulSet
  pods: [{template: spec.template}]
  claims:
    - class: spec.volumeClaimTemplates[].spec.storageClassName
      pvcs: ["{spec.volumeClaimTemplates[].metadata.name}-{metadata.name}-{#spec.replicas|1}"]
      firstOrdinal: spec.ordinals.start
  api:
    scalable: true
    immutable: [{path: spec.selector}, {path: spec.serviceName}, {path: spec.podManagementPolicy, default: OrderedReady}]
- {group: batch, kind: CronJob, pods: [{template: spec.jobTemplate.spec.template}]}
- group: batch
  kind: Job
  pods: [{template: spec.template, job: true}]
  api:
    immutable:
      - {path: spec.selector, filled: parts}
      - {path: spec.template, filled: parts, except: [metadata, affinity, nodeSelector, tolerations, schedulingGates], exceptWhen: [spec.suspend]}
      - {path: spec.completionMode, default: NonIndexed}
- {group: autoscaling, kind: HorizontalPodAutoscaler}
- {group: policy, kind: PodSecurityPolicy, api: {clusterScoped: true}}
- {group: extensions, kind: PodSecurityPolicy, api: {clusterScoped: true}}
- {group: admissionregistration.k8s.io, kind: MutatingAdmissionPolicy, api: {clusterScoped: true}}
- {group: admissionregistration.k8s.io, kind: MutatingAdmissionPolicyBinding, api: {clusterScoped: true}}
- {group: admissionregistration.k8s.io, kind: MutatingWebhookConfiguration, api: {clusterScoped: true, caBundle: {in: "webhooks[].clientConfig"}}}
- {group: admissionregistration.k8s.io, kind: ValidatingAdmissionPolicy, api: {clusterScoped: true}}
- {group: admissionregistration.k8s.io, kind: ValidatingAdmissionPolicyBinding, api: {clusterScoped: true}}
- {group: admissionregistration.k8s.io, kind: ValidatingWebhookConfiguration, api: {clusterScoped: true, caBundle: {in: "webhooks[].clientConfig"}}}
- group: apiextensions.k8s.io
  kind: CustomResourceDefinition
  api: {clusterScoped: true, holds: every resource of its kind, caBundle: {in: spec.conversion.webhook.clientConfig}}
- {group: apiregistration.k8s.io, kind: APIService, api: {clusterScoped: true, caBundle: {in: spec, unless: [spec.insecureSkipTLSVerify]}}}
- {group: certificates.k8s.io, kind: CertificateSigningRequest, api: {clusterScoped: true}}
- {group: certificates.k8s.io, kind: ClusterTrustBundle, api: {clusterScoped: true}}
- {group: coordination.k8s.io, kind: Lease}
- {group: discovery.k8s.io, kind: EndpointSlice}
- {group: flowcontrol.apiserver.k8s.io, kind: FlowSchema, api: {clusterScoped: true}}
- {group: flowcontrol.apiserver.k8s.io, kind: PriorityLevelConfiguration, api: {clusterScoped: true}}
- {group: networking.k8s.io, kind: IngressClass, api: {clusterScoped: true}}
- {group: networking.k8s.io, kind: IPAddress, api: {clusterScoped: true}}
- {group: networking.k8s.io, kind: ServiceCIDR, api: {clusterScoped: true}}
- {group: node.k8s.io, kind: RuntimeClass, api: {clusterScoped: true}}
- {group: rbac.authorization.k8s.io, kind: ClusterRole, api: {clusterScoped: true}}
- {group: rbac.authorization.k8s.io, kind: ClusterRoleBinding, api: {clusterScoped: true, immutable: [{path: roleRef, filled: parts}]}}
- {group: rbac.authorization.k8s.io, kind: RoleBinding, api: {immutable: [{path: roleRef, filled: parts}]}}
- {group: resource.k8s.io, kind: DeviceClass, api: {clusterScoped: true}}
- {group: resource.k8s.io, kind: ResourceSlice, api: {clusterScoped: true}}
- {group: scheduling.k8s.io, kind: PriorityClass, api: {clusterScoped: true}}
- {group: storage.k8s.io, kind: CSIDriver, api: {clusterScoped: true}}
- {group: storage.k8s.io, kind: CSINode, api: {clusterScoped: true}}
- {group: storage.k8s.io, kind: VolumeAttachment, api: {clusterScoped: true}}
- {group: storage.k8s.io, kind: VolumeAttributesClass, api: {clusterScoped: true}}
- group: storage.k8s.io
  kind: StorageClass
  api:
    clusterScoped: true
    immutable:
      - {path: provisioner}
      - {path: parameters}
      - {path: reclaimPolicy, default: Delete}
      - {path: volumeBindingMode, default: Immediate}
