# Kubernetes' own kinds, in the format of the operators' rows. Only these have an `api`.
- group: ""
  kind: Namespace
  api:
    clusterScoped: true
    holds: everything in it
    settles: ['namespaces "{metadata.name}" not found', violates PodSecurity]
- {group: "", kind: Node, api: {clusterScoped: true}}
- group: ""
  kind: PersistentVolume
  api:
    clusterScoped: true
    holds: perhaps its data
    recreate: make a new PersistentVolume and claim, since deleting this one can delete its data
    immutable:
      - {path: spec.nodeAffinity, when: [spec.nodeAffinity]}
      - path: spec
        except: [accessModes, capacity, claimRef, controllerExpandSecretRef, mountOptions, nodeAffinity,
          persistentVolumeReclaimPolicy, storageClassName, volumeAttributesClassName]
- group: ""
  kind: ServiceAccount
  secrets: ["imagePullSecrets[].name"]
  api: {settles: ['serviceaccount "{metadata.name}" not found']}
- {group: "", kind: Endpoints}
- {group: "", kind: LimitRange, api: {settles: ["usage per ", "ratio per ", "must specify "]}}
- group: ""
  kind: ResourceQuota
  api: {immutable: [{path: spec.scopes}], settles: ["quota: {metadata.name}"]}
- group: ""
  kind: Service
  api:
    recreate: give it a new name, or delete it first, which changes its addresses and cuts its traffic
    immutable:
      - {path: spec.clusterIP, permits: addingOrOmitting}
      - {path: spec.clusterIPs.0, permits: addingOrOmitting}
      - {path: spec.ipFamilies.0, permits: addingOrOmitting, unless: [spec.clusterIP=None]}
      - {path: spec.healthCheckNodePort, permits: addingOrOmitting}
      - {path: spec.loadBalancerClass, while: [spec.type=LoadBalancer]}
    frees:
      - " {spec.ports[].nodePort}: provided port is already allocated"
      - "NodePort {spec.healthCheckNodePort}: provided port is already allocated"
      - "IP {spec.clusterIP}: provided IP is already allocated"
- {group: "", kind: PodTemplate, pods: [{template: template}]}
- {group: "", kind: ReplicationController, pods: [{template: spec.template}], api: {scalable: true}}
- group: ""
  kind: Pod
  pods: [{template: ., job: true}]
  api:
    immutable:
      - {path: spec, except: [image, tolerations, activeDeadlineSeconds, schedulingGates]}
      - {path: spec.tolerations, permits: adding, except: [tolerationSeconds]}
- group: ""
  kind: Secret
  api:
    immutable:
      - {path: type}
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
    recreate: make a claim with a new name and copy the data, since deleting this one can delete it
    immutable:
      - {path: spec.accessModes}
      - {path: spec.selector}
      - {path: spec.volumeMode}
      - {path: spec.dataSource}
      - {path: spec.dataSourceRef}
      - {path: spec.resources.limits}
- group: apps
  kind: DaemonSet
  pods: [{template: spec.template}]
  api: {rolls: true, orphans: true, immutable: [{path: spec.selector}]}
- group: apps
  kind: Deployment
  pods: [{template: spec.template}]
  api: {rolls: true, scalable: true, orphans: true, immutable: [{path: spec.selector}]}
- group: apps
  kind: ReplicaSet
  pods: [{template: spec.template}]
  api: {scalable: true, orphans: true, immutable: [{path: spec.selector}]}
- group: apps
  kind: StatefulSet
  pods: [{template: spec.template}]
  claims:
    - class: spec.volumeClaimTemplates[].spec.storageClassName
      pvcs: ["{spec.volumeClaimTemplates[].metadata.name}-{metadata.name}-{#spec.replicas|1}"]
      firstOrdinal: spec.ordinals.start
  api:
    scalable: true
    rolls: true
    orphans: true
    immutable: [{path: spec.selector}, {path: spec.serviceName}, {path: spec.podManagementPolicy}]
- {group: batch, kind: CronJob, pods: [{template: spec.jobTemplate.spec.template}]}
- group: batch
  kind: Job
  pods: [{template: spec.template, job: true}]
  api:
    recreate: give it a new name, make it a hook, or delete it first; each runs it again
    immutable:
      - {path: spec.selector}
      - {path: spec.template, except: [metadata, affinity, nodeSelector, tolerations, schedulingGates], exceptWhen: [spec.suspend]}
      - {path: spec.completionMode}
      - {path: spec.completions, unless: [spec.completionMode=Indexed]}
      - {path: spec.completions, when: [spec.completionMode=Indexed], inTandemWith: spec.parallelism}
      - {path: spec.podFailurePolicy}
      - {path: spec.successPolicy}
      - {path: spec.backoffLimitPerIndex}
      - {path: spec.managedBy}
- {group: autoscaling, kind: HorizontalPodAutoscaler}
- {group: policy, kind: PodSecurityPolicy, api: {clusterScoped: true}}
- {group: extensions, kind: PodSecurityPolicy, api: {clusterScoped: true}}
- {group: admissionregistration.k8s.io, kind: MutatingAdmissionPolicy, api: {clusterScoped: true}}
- {group: admissionregistration.k8s.io, kind: MutatingAdmissionPolicyBinding, api: {clusterScoped: true}}
- group: admissionregistration.k8s.io
  kind: MutatingWebhookConfiguration
  api: {clusterScoped: true, caBundle: {in: "webhooks[].clientConfig"}, settles: ['webhook "{webhooks[].name}"']}
- group: admissionregistration.k8s.io
  kind: ValidatingAdmissionPolicy
  api: {clusterScoped: true, settles: ["ValidatingAdmissionPolicy '{metadata.name}'"]}
- group: admissionregistration.k8s.io
  kind: ValidatingAdmissionPolicyBinding
  api: {clusterScoped: true, settles: ["with binding '{metadata.name}'"]}
- group: admissionregistration.k8s.io
  kind: ValidatingWebhookConfiguration
  api: {clusterScoped: true, caBundle: {in: "webhooks[].clientConfig"}, settles: ['webhook "{webhooks[].name}"']}
- group: apiextensions.k8s.io
  kind: CustomResourceDefinition
  api:
    clusterScoped: true
    holds: every resource of its kind
    caBundle: {in: spec.conversion.webhook.clientConfig}
    recreate: back up its resources first, since deleting it deletes them all
    immutable: [{path: spec.scope}, {path: spec.names.kind}]
- {group: apiregistration.k8s.io, kind: APIService, api: {clusterScoped: true, caBundle: {in: spec, unless: [spec.insecureSkipTLSVerify]}}}
- {group: certificates.k8s.io, kind: CertificateSigningRequest, api: {clusterScoped: true}}
- {group: certificates.k8s.io, kind: ClusterTrustBundle, api: {clusterScoped: true}}
- {group: coordination.k8s.io, kind: Lease}
- group: discovery.k8s.io
  kind: EndpointSlice
  api: {immutable: [{path: addressType}]}
- {group: flowcontrol.apiserver.k8s.io, kind: FlowSchema, api: {clusterScoped: true}}
- {group: flowcontrol.apiserver.k8s.io, kind: PriorityLevelConfiguration, api: {clusterScoped: true}}
- group: networking.k8s.io
  kind: IngressClass
  api: {clusterScoped: true, immutable: [{path: spec.controller}]}
- {group: networking.k8s.io, kind: Ingress, secrets: ["spec.tls[].secretName"]}
- {group: networking.k8s.io, kind: IPAddress, api: {clusterScoped: true}}
- {group: networking.k8s.io, kind: ServiceCIDR, api: {clusterScoped: true, immutable: [{path: spec.cidrs}]}}
- group: node.k8s.io
  kind: RuntimeClass
  api:
    clusterScoped: true
    immutable: [{path: handler}]
    settles: ['RuntimeClass "{metadata.name}" not found']
- group: rbac.authorization.k8s.io
  kind: ClusterRole
  api:
    clusterScoped: true
    restoredBy: clusterrole-aggregation-controller
    settles: ['clusterroles.rbac.authorization.k8s.io "{metadata.name}" not found']
- group: rbac.authorization.k8s.io
  kind: Role
  api: {settles: ['roles.rbac.authorization.k8s.io "{metadata.name}" not found', 'rolebindings.rbac.authorization.k8s.io "{metadata.name}" not found']}
- {group: rbac.authorization.k8s.io, kind: ClusterRoleBinding, api: {clusterScoped: true, immutable: [{path: roleRef}]}}
- {group: rbac.authorization.k8s.io, kind: RoleBinding, api: {immutable: [{path: roleRef}]}}
- {group: resource.k8s.io, kind: DeviceClass, api: {clusterScoped: true}}
- {group: resource.k8s.io, kind: ResourceClaim, api: {immutable: [{path: spec}]}}
- {group: resource.k8s.io, kind: ResourceClaimTemplate, api: {immutable: [{path: spec}]}}
- {group: resource.k8s.io, kind: ResourceSlice, api: {clusterScoped: true}}
- group: scheduling.k8s.io
  kind: PriorityClass
  api:
    clusterScoped: true
    immutable: [{path: value}, {path: preemptionPolicy}]
    settles: ["no PriorityClass with name {metadata.name} was", "PriorityClass {metadata.name} is already marked"]
- group: storage.k8s.io
  kind: CSIDriver
  api:
    clusterScoped: true
    immutable: [{path: spec.attachRequired}, {path: spec.volumeLifecycleModes}]
- {group: storage.k8s.io, kind: CSINode, api: {clusterScoped: true}}
- {group: storage.k8s.io, kind: VolumeAttachment, api: {clusterScoped: true}}
- group: storage.k8s.io
  kind: VolumeAttributesClass
  api: {clusterScoped: true, immutable: [{path: driverName}, {path: parameters}]}
- group: storage.k8s.io
  kind: StorageClass
  api:
    clusterScoped: true
    settles: [must support resize]
    immutable:
      - {path: provisioner}
      - {path: parameters}
      - {path: reclaimPolicy}
      - {path: volumeBindingMode}
