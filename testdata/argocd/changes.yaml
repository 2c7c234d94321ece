# Changes to an Application, for tests/it/gitops/gate.rs. `objects` become app/all.yaml, `files` are
# written into the repository, and `spec` is merged into the Application's.
- name: a PVC leaves
  before: &both
    objects:
      - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: map}}
      - &pvc {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  after: &only-map {objects: [*map]}
- {name: nothing changes, before: *both, after: *both}
- {name: a ConfigMap leaves, before: *both, after: {objects: [*pvc]}}
- {name: a PVC is added, before: *only-map, after: *both}
- name: a PVC is renamed
  before: *both
  after: {objects: [*map, {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: other}, spec: *claim}]}
- name: a PVC with Prune=false leaves
  before: {objects: [*map, {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {argocd.argoproj.io/sync-options: Prune=false}}, spec: *claim}]}
  after: *only-map
- name: the destination namespace changes
  before: *both
  after: {objects: [*map, *pvc], spec: &elsewhere {destination: {namespace: $NS-b}}}
- name: a PVC with Delete=false leaves
  before: {objects: [*map, {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {argocd.argoproj.io/sync-options: Delete=false}}, spec: *claim}]}
  after: *only-map
- name: a PVC with Helm's keep policy leaves
  before: {objects: [*map, {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {helm.sh/resource-policy: keep}}, spec: *claim}]}
  after: *only-map
- {name: the destination of a ConfigMap changes, before: *only-map, after: {objects: [*map], spec: *elsewhere}}
- name: a PVC in another namespace leaves
  before: {objects: [*map, {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: $NS-b}, spec: *claim}]}
  after: *only-map
- name: a PVC changes its access mode
  before: *both
  after: {objects: [*map, {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: &shared {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}}]}
- name: a child app with the finalizer leaves
  before:
    files: &child-files {child/all.yaml: *pvc}
    objects:
      - *map
      - apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata: {name: $NS-child, namespace: argocd, finalizers: [resources-finalizer.argocd.argoproj.io]}
        spec: &child {project: default, destination: {name: in-cluster, namespace: $NS}, source: {repoURL: $REPO, path: child}, syncPolicy: {automated: {}}}
  after: *only-map
- name: a child app with no finalizer leaves
  before: {files: *child-files, objects: [*map, {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: $NS-child, namespace: argocd}, spec: *child}]}
  after: *only-map
- name: a PVC is replaced by force
  before: *both
  after: {objects: [*map, {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: &force {argocd.argoproj.io/sync-options: "Force=true,Replace=true"}}, spec: *shared}]}
- name: a selector changes
  before: &web
    objects:
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: a}}, template: &pod {metadata: {labels: {app: a, tier: b}}, spec: {containers: [{name: main, image: app}]}}}}
  after: {objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: &other-selector {selector: {matchLabels: {tier: b}}, template: *pod}}]}
- name: a selector changes by force
  before: *web
  after: {objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: *force}, spec: *other-selector}]}
- {name: a Deployment leaves, before: *web, after: *only-map}
- name: a claim template changes
  before: {objects: [{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 0, selector: {matchLabels: {app: a}}, template: *pod, volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}}]}
  after: {objects: [{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 0, selector: {matchLabels: {app: a}}, template: *pod, volumeClaimTemplates: [{metadata: {name: data}, spec: *shared}]}}]}
- name: an ignored field changes
  before: *both
  after:
    objects: [*map, {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: *shared}]
    spec: {ignoreDifferences: [{kind: PersistentVolumeClaim, jsonPointers: [/spec/accessModes]}], syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}}
- {name: the app goes server-side, before: *both, after: {objects: [*map, *pvc], spec: &server-side {syncPolicy: {syncOptions: [ServerSideApply=true]}}}}
- {name: a PVC leaves a server-side app, before: {objects: [*map, *pvc], spec: *server-side}, after: {objects: [*map], spec: *server-side}}
- name: a file is excluded
  before: &two-files {objects: [*map], files: {app/data.yaml: *pvc}}
  after: {spec: {source: {directory: {exclude: data.yaml}}}}
- name: subfolders are no longer read
  before: {objects: [*map], files: {app/deep/data.yaml: *pvc}, spec: {source: {directory: {recurse: true}}}}
  after: {}
- name: a Helm parameter drops a PVC
  before: &chart
    files:
      app/Chart.yaml: {apiVersion: v2, name: app, version: 0.1.0}
      app/values.yaml: {persist: true}
      app/templates/map.yaml: *map
      app/templates/data.yaml: |
        {{- if .Values.persist }}
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: "{{ .Release.Name }}"}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
        {{- end }}
  after: {spec: {source: {helm: {parameters: [{name: persist, value: "false"}]}}}}
- {name: the release is renamed, before: *chart, after: {spec: {source: {helm: {releaseName: other}}}}}
- {name: a value file changes nothing, before: *chart, after: {files: {app/more.yaml: {unused: 1}}, spec: {source: {helm: {valueFiles: [more.yaml]}}}}}
- name: an override file drops a PVC
  before: *chart
  after: {files: {app/.argocd-source.yaml: {helm: {parameters: [{name: persist, value: "false"}]}}}}
- name: kustomize adds a prefix
  before: {objects: [*map, *pvc], files: {app/kustomization.yaml: {resources: [all.yaml]}}}
  after: {spec: {source: {kustomize: {namePrefix: new-}}}}
- name: a generated ConfigMap changes
  before: {objects: [*pvc], files: {app/kustomization.yaml: {resources: [all.yaml], configMapGenerator: [{name: map, literals: [a=1]}]}}}
  after: {files: {app/kustomization.yaml: {resources: [all.yaml], configMapGenerator: [{name: map, literals: [a=2]}]}}}
