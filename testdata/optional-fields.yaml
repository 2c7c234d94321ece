# What tests/it/cluster/optional_fields.rs needs to make a valid object for each field.

# The objects to start from. NAME is each copy's own.
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: NAME}
    spec:
      replicas: 0
      selector: &selector {matchLabels: {app: NAME}}
      template: &template
        metadata: {labels: {app: NAME}}
        spec: {containers: [{name: main, image: "app:1"}]}
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: NAME}, spec: {replicas: 0, selector: *selector, template: *template}}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: NAME}, spec: {selector: *selector, template: *template}}
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: NAME}, spec: {replicas: 0, selector: *selector, template: *template}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: NAME}
    spec:
      schedule: 0 0 1 1 *
      jobTemplate:
        spec: &job {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "app:1"}]}}}
  - {apiVersion: batch/v1, kind: Job, metadata: {name: NAME}, spec: *job}
  - {apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {ports: [{port: 80}]}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: NAME}
    spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: NAME}, spec: {selector: *selector}}
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: NAME}
    spec: {maxReplicas: 20, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: absent}}

# Fields that a struct needs, though its schema does not require them.
always:
  ConfigMapKeySelector: {name: one}
  ConfigMapEnvSource: {name: one}
  ConfigMapVolumeSource: {name: one}
  ConfigMapProjection: {name: one}
  SecretKeySelector: {name: one}
  SecretEnvSource: {name: one}
  SecretProjection: {name: one}
  SecretVolumeSource: {secretName: one}
  ResourceFieldSelector: {resource: limits.cpu}
  ObjectFieldSelector: {fieldPath: metadata.name}
  DownwardAPIVolumeFile: {fieldRef: {fieldPath: metadata.name}}
  PersistentVolumeClaimSpec: *claim
  TypedLocalObjectReference: {kind: PersistentVolumeClaim}
  TypedObjectReference: {kind: PersistentVolumeClaim}
  PodDNSConfigOption: {name: one}
  Toleration: {key: one}
  AppArmorProfile: {type: RuntimeDefault}
  SeccompProfile: {type: RuntimeDefault}
  TopologySpreadConstraint: {maxSkew: 1}
  HostAlias: {ip: 192.0.2.1}
  ISCSIVolumeSource: {iqn: "iqn.2001-04.test.example:disk", secretRef: {name: one}}
  AzureDiskVolumeSource: {diskURI: "https://example.test/disk"}
  FCVolumeSource: {targetWWNs: [one], lun: 1}
  NFSVolumeSource: {path: /one}
  QuobyteVolumeSource: {registry: "one:7861"}
  ScaleIOVolumeSource: {volumeName: one}
  StorageOSVolumeSource: {volumeName: one}
  ImageVolumeSource: {reference: "app:1"}
  ContainerResourceMetricSource: {target: {type: AverageValue, averageValue: 1}}
  MetricSpec: {type: ContainerResource}
  PodFailurePolicyRule: {action: Ignore}

# Settings of a struct's other fields, under which its fields are tried.
beside:
  Probe: [{tcpSocket: {port: 80}}]
  PodSpec: [{}, {dnsConfig: {nameservers: [192.0.2.1]}}]
  Toleration: [{}, {effect: NoExecute}, {operator: Exists}]
  ServiceSpec:
    - {}
    - {type: LoadBalancer}
    - {type: LoadBalancer, externalTrafficPolicy: Local}
  JobSpec: [{}, {completionMode: Indexed, completions: 10}, {completionMode: Indexed, completions: 10, backoffLimitPerIndex: 1}]
  RollingUpdateDaemonSet: [{}, {maxUnavailable: 0, maxSurge: 1}]
  EnvFromSource: [{configMapRef: {name: one}}]
  ResourceClaim: [{name: one}]
  MetricTarget:
    - {type: AverageValue, averageValue: "3"}
    - {type: Utilization, averageValue: null, averageUtilization: 50}
  CrossVersionObjectReference: [{kind: ReplicationController}]
  VolumeMount: [{}, {readOnly: true}]
  SuccessPolicyRule: [{succeededCount: 1}, {succeededIndexes: 0-9}]

# What the rest of the object needs, while a struct's fields are tried.
elsewhere:
  SuccessPolicyRule: {spec: {jobTemplate: {spec: {completionMode: Indexed, completions: 10}}}}
  ServicePort: {spec: {type: NodePort}}
  VolumeMount: {spec: {template: {spec: {volumes: [{name: one}]}}}}
  ResourceClaim: {spec: {template: {spec: {resourceClaims: [{name: one, resourceClaimName: one}]}}}}

# Values to try, by `Struct.field` or by field. The rest come from the field's type.
values:
  apiVersion: [v1]
  CrossVersionObjectReference.apiVersion: [v1, apps/v1]
  ContainerResourceMetricSource.name: [cpu]
  recursiveReadOnly: [Disabled, IfPossible]
  initiatorName: ["iqn.2001-04.test.example:one", "iqn.2001-04.test.example:two"]
  succeededIndexes: ["0", "1"]
  apiGroup: [""]
  divisor: ["1", 1m]
  sizeLimit: [1Gi, 2Gi]
  averageValue: ["1", "2"]
  MetricTarget.value: ["1", "2"]
  tolerance: [100m, 200m]
  selectPolicy: [Min, Max]
  expirationSeconds: [600, 3600]
  defaultMode: [256, 420]
  timeZone: [Etc/UTC, Europe/Rome]
  managedBy: [example.test/one, example.test/two]
  loadBalancerClass: [example.test/one, example.test/two]
  loadBalancerIP: [192.0.2.1, 192.0.2.2]
  hostIP: [192.0.2.1, 192.0.2.2]
  clusterIP: [None]
  storageClassName: [slow, fast]
  ContainerPort.name: [web, other]
  Container.restartPolicy: [Always]
  PodSpec.restartPolicy: [Always]
  PodSpec.priority: [10, 0]
  fsGroupChangePolicy: [Always, OnRootMismatch]
  seLinuxChangePolicy: [Recursive]
  AzureDiskVolumeSource.kind: [Shared, Dedicated]
  trafficDistribution: [PreferClose, PreferSameNode]
  whenDeleted: [Delete, Retain]
  whenScaled: [Delete, Retain]
  PodFailurePolicyOnExitCodesRequirement.containerName: [main]
  PodFailurePolicyOnExitCodesRequirement.values: [1]
  nodePort: [30001, 30002]
  healthCheckNodePort: [30001, 30002]
  medium: [Memory, HugePages]

# Fields and structs that no valid object can hold both with and without a value.
untested:
  PodSpec.ephemeralContainers: A pod template may not have any.
  PodSpec.activeDeadlineSeconds: The pods of a Deployment may not have it.
  FileKeySelector.optional: Its feature gate is off, so the server rejects the struct.
  Container.image: &required The server requires it, or what stands in its place, though the schema does not.
  PodDNSConfigOption.name: *required
  ConfigMapVolumeSource.name: *required
  ConfigMapKeySelector.name: *required
  ConfigMapEnvSource.name: *required
  ConfigMapProjection.name: *required
  SecretKeySelector.name: *required
  SecretEnvSource.name: *required
  SecretProjection.name: *required
  SecretVolumeSource.secretName: *required
  PodResourceClaim.resourceClaimName: *required
  PodResourceClaim.resourceClaimTemplateName: *required
  FlockerVolumeSource.datasetUUID: *required
  FlockerVolumeSource.datasetName: *required
  AppArmorProfile.localhostProfile: *required
  SeccompProfile.localhostProfile: *required
  FCVolumeSource.lun: *required
  ScaleIOVolumeSource.volumeName: *required
  StorageOSVolumeSource.volumeName: *required
  MetricTarget.averageValue: &target A target needs exactly one of these two.
  MetricTarget.averageUtilization: *target
  MetricSpec.object: Its optional fields belong to structs that are tested in other places.

# Where the prediction is known to differ: `[APPLIER] [VERB] Struct.field`, and why.
disagreements:
  Lifecycle.stopSignal: &gate The server drops the field, since its feature gate is off. A prediction cannot know the gates.
  PodCertificateProjection.: *gate
  ClusterTrustBundleProjection.: *gate
  ImageVolumeSource.: *gate
  PodSpec.hostnameOverride: *gate
  RollingUpdateStatefulSetStrategy.maxUnavailable: *gate
  HPAScalingRules.tolerance: *gate
  Container.restartPolicy: *gate
  drop ServiceSpec.allocateLoadBalancerNodePorts: &port The server then picks a new node port, which a prediction cannot know.
  change ServiceSpec.externalTrafficPolicy: *port
  change ServiceSpec.type: *port
  LocalObjectReference.name: The name is the key of its list. Each applier does something else with an item that lacks its key.
