# One object of each kind whose updates the API server restricts, with the fields that matter there.
# Tests change these one at a time. NAME is each copy's own.
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME, labels: {tier: one}}
spec:
  replicas: 0
  minReadySeconds: 5
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}
  selector: {matchLabels: {app: NAME, tier: one}}
  template:
    metadata: {labels: {app: NAME, tier: one}}
    spec:
      containers:
        - name: main
          image: one
          ports: [{containerPort: 80}]
          resources: {limits: {memory: 1Gi}}
          volumeMounts: [{name: one, mountPath: /one}, {name: one, mountPath: /other}]
      volumes: [{name: one, emptyDir: {}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: NAME}
spec:
  selector: {matchLabels: {app: NAME, tier: one}}
  template:
    metadata: {labels: {app: NAME, tier: one}}
    spec: {containers: [{name: main, image: one}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: NAME}
spec:
  replicas: 0
  serviceName: one
  podManagementPolicy: OrderedReady
  revisionHistoryLimit: 3
  selector: {matchLabels: {app: NAME, tier: one}}
  template:
    metadata: {labels: {app: NAME, tier: one}}
    spec: {containers: [{name: main, image: one}]}
  volumeClaimTemplates:
    - metadata: {name: data, labels: {tier: one}}
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: slow
        volumeMode: Filesystem
        dataSource: {kind: PersistentVolumeClaim, name: one}
        resources: {requests: {storage: 1Gi}, limits: {storage: 4Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: NAME}
spec:
  parallelism: 0
  completions: 2
  backoffLimit: 6
  activeDeadlineSeconds: 90000
  completionMode: NonIndexed
  managedBy: example.test/one
  podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [3]}}]}
  template:
    metadata: {annotations: {tier: one}}
    spec:
      restartPolicy: Never
      dnsPolicy: ClusterFirst
      hostNetwork: false
      terminationGracePeriodSeconds: 30
      nodeSelector: {tier: one}
      containers:
        - name: main
          image: one
          args: [one]
          resources: {limits: {memory: 1024Mi}}
          volumeMounts: [{name: one, mountPath: /one}, {name: one, mountPath: /other}]
      volumes: [{name: one, configMap: {name: one, defaultMode: 420}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: NAME}
spec:
  suspend: true
  completions: 2
  parallelism: 2
  completionMode: Indexed
  template:
    spec: {restartPolicy: Never, nodeSelector: {tier: one}, containers: [{name: main, image: one}]}
---
# Apart, since the API server panics when a Job with a limit or policy by index loses its completions.
apiVersion: batch/v1
kind: Job
metadata: {name: NAME}
spec:
  suspend: true
  completionMode: Indexed
  backoffLimitPerIndex: 1
  successPolicy: {rules: [{succeededCount: 1}]}
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: one}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: NAME}
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: one}]}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: NAME, labels: {tier: one}}
spec:
  restartPolicy: Never
  hostname: one
  tolerations: [{key: one, operator: Exists, effect: NoSchedule}, {key: other, operator: Exists}]
  containers: [{name: main, image: one, args: [one], tty: false, resources: {limits: {memory: 1Gi}}}]
---
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec:
  type: LoadBalancer
  loadBalancerClass: example.test/one
  externalTrafficPolicy: Local
  selector: {tier: one}
  ports: [{name: one, port: 80, targetPort: 8080, protocol: TCP}]
---
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec: {type: ClusterIP, clusterIP: None, selector: {tier: one}, ports: [{port: 80}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: NAME, labels: {tier: one}}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: slow
  volumeMode: Filesystem
  selector: {matchLabels: {tier: one}}
  dataSource: {kind: PersistentVolumeClaim, name: one}
  resources: {requests: {storage: 1Gi}, limits: {storage: 4Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: NAME}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: NAME
  volumeMode: Filesystem
  mountOptions: [one]
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: one, operator: Exists}]}]}}
  csi: {driver: example.test, volumeHandle: one, readOnly: false, volumeAttributes: {tier: one}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: NAME}
immutable: true
data: {first: one, second: one}
---
apiVersion: v1
kind: Secret
metadata: {name: NAME}
type: example.test/one
stringData: {first: one}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: NAME}
spec: {hard: {pods: "9000"}, scopes: [Terminating]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: one}
subjects: [{kind: User, name: one}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: NAME}
provisioner: example.test/one
parameters: {first: one, second: one}
reclaimPolicy: Delete
allowVolumeExpansion: true
volumeBindingMode: Immediate
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: NAME}
spec: {attachRequired: true, podInfoOnMount: true, volumeLifecycleModes: [Persistent]}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: NAME}
driverName: one
parameters: {first: one, second: one}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: NAME}
value: 5
description: one
preemptionPolicy: PreemptLowerPriority
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: NAME}
spec: {controller: example.test/one}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: NAME}
handler: one
scheduling: {nodeSelector: {tier: one}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: NAME}
addressType: IPv4
endpoints: []
ports: [{port: 80}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: NAME}
spec: {minAvailable: 1, selector: {matchLabels: {tier: one}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.NAME.example.test}
spec:
  group: NAME.example.test
  scope: Namespaced
  names: {plural: things, kind: Thing}
  versions: [{name: one, served: false, storage: true, schema: {openAPIV3Schema: {type: object}}}]
