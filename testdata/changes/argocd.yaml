# For compare.py. Each base and each edit is merged into `start`.
start:
  resources:
    app:
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: $NS, namespace: argocd}
      spec:
        project: default
        destination: {name: in-cluster, namespace: $NS}
        source: {repoURL: $REPO, path: app, targetRevision: HEAD}
  files:
    other/map.yaml: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: map}}
bases:
  directory:
    files:
      app/map.yaml: *map
      app/data.yaml: &pvc
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      app/deep/more.yaml: &more {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: more}, spec: *claim}
  kustomize:
    files:
      app/kustomization.yaml: {resources: [map.yaml, data.yaml]}
      app/map.yaml: *map
      app/data.yaml: *pvc
      part/kustomization.yaml: {apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [more.yaml]}
      part/more.yaml: *more
  helm:
    files:
      app/Chart.yaml: {apiVersion: v2, name: app, version: 1.0.0}
      app/values.yaml: {persist: true, name: data}
      app/env/a.yaml: {persist: false}
      app/env/z.yaml: {persist: true}
      app/name.txt: from-a-file
      app/templates/map.yaml: *map
      app/templates/data.yaml: |
        {{- if and .Values.persist (not (.Capabilities.APIVersions.Has "example.test/v1")) (semverCompare ">=1.25-0" .Capabilities.KubeVersion.Version) }}
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          name: {{ .Release.Name }}-{{ .Values.name }}
          namespace: {{ .Release.Namespace }}
          annotations: {{ toJson (.Values.marks | default dict) }}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
        {{- end }}
edits:
  any:
    destination.namespace: {resources: {app: {spec: {destination: {namespace: $NS-b}}}}}
    destination.server: {resources: {app: {spec: {destination: {name: null, server: "https://kubernetes.default.svc"}}}}}
    path: {resources: {app: {spec: {source: {path: other}}}}}
    targetRevision: {resources: {app: {spec: {source: {targetRevision: older}}}}}
    info: {resources: {app: {spec: {info: [{name: team, value: shop}], revisionHistoryLimit: 3}}}}
    Prune=false: {resources: {app: {spec: {syncPolicy: {syncOptions: [Prune=false]}}}}}
    ServerSideApply: {resources: {app: {spec: {syncPolicy: {syncOptions: [ServerSideApply=true]}}}}}
    ApplyOutOfSyncOnly: {resources: {app: {spec: {syncPolicy: {syncOptions: [ApplyOutOfSyncOnly=true, PruneLast=true]}}}}}
    ignoreDifferences: {resources: {app: {spec: {ignoreDifferences: [{kind: PersistentVolumeClaim, jsonPointers: [/spec]}]}}}}
    an empty directory: {resources: {app: {spec: {source: {directory: {recurse: false}}}}}}
  directory:
    the PVC's file goes: {files: {app/data.yaml: null}}
    directory.recurse: {resources: {app: {spec: {source: {directory: {recurse: true}}}}}}
    directory.exclude: {resources: {app: {spec: {source: {directory: {exclude: "{data.yaml,deep/*}"}}}}}}
    directory.include: {resources: {app: {spec: {source: {directory: {include: "m*.yaml"}}}}}}
    a kustomization appears: {files: {app/kustomization.yaml: {resources: [map.yaml]}}}
    an override file: {files: {app/.argocd-source.yaml: {directory: {exclude: data.yaml}}}}
    a hook: {files: {app/data.yaml: {<<: *pvc, metadata: {name: data, annotations: {argocd.argoproj.io/hook: PostSync, argocd.argoproj.io/hook-delete-policy: HookFailed}}}}}
    a hook with an unknown policy: {files: {app/data.yaml: {<<: *pvc, metadata: {name: data, annotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: never}}}}}
    Prune=true on the PVC: {files: {app/data.yaml: {<<: *pvc, metadata: {name: data, annotations: {argocd.argoproj.io/sync-options: Prune=true}}}}}
    Force on the PVC: {files: {app/data.yaml: {<<: *pvc, metadata: {name: data, annotations: {argocd.argoproj.io/sync-options: "Force=true,Replace=true"}}}}}
  kustomize:
    the PVC's file goes: {files: {app/data.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: other}, spec: null}}}
    kustomize.namePrefix: {resources: {app: {spec: {source: {kustomize: {namePrefix: a-}}}}}}
    kustomize.nameSuffix: {resources: {app: {spec: {source: {kustomize: {nameSuffix: -z}}}}}}
    kustomize.namespace: {resources: {app: {spec: {source: {kustomize: {namespace: $NS-b}}}}}}
    kustomize.components: {resources: {app: {spec: {source: {kustomize: {components: [../part]}}}}}}
    kustomize.ignoreMissingComponents: {resources: {app: {spec: {source: {kustomize: {components: [../gone], ignoreMissingComponents: true}}}}}}
    kustomize.commonLabels: {resources: {app: {spec: {source: {kustomize: {commonLabels: {owner: "${ARGOCD_APP_NAME}"}, labelWithoutSelector: true}}}}}}
    kustomize.commonAnnotations: {resources: {app: {spec: {source: {kustomize: {commonAnnotations: {argocd.argoproj.io/sync-options: Prune=false}}}}}}}
    kustomize.images: {resources: {app: {spec: {source: {kustomize: {images: ["app=other:*"]}}}}}}
    kustomize.patches: {resources: {app: {spec: {source: {kustomize: {patches: [{target: {kind: PersistentVolumeClaim}, patch: "{$patch: delete, kind: PersistentVolumeClaim, metadata: {name: any}}"}]}}}}}}
    an override file: {files: {app/.argocd-source-$NS.yaml: {kustomize: {namePrefix: b-}}}}
  helm:
    the PVC's file goes: {files: {app/templates/data.yaml: null}}
    helm.releaseName: {resources: {app: {spec: {source: {helm: {releaseName: other}}}}}}
    helm.namespace: {resources: {app: {spec: {source: {helm: {namespace: $NS-b}}}}}}
    helm.valueFiles: {resources: {app: {spec: {source: {helm: {valueFiles: [env/z.yaml]}}}}}}
    helm.valueFiles with a glob: {resources: {app: {spec: {source: {helm: {valueFiles: ["env/*.yaml"]}}}}}}
    helm.ignoreMissingValueFiles: {resources: {app: {spec: {source: {helm: {valueFiles: [gone.yaml], ignoreMissingValueFiles: true}}}}}}
    helm.values: {resources: {app: {spec: {source: {helm: {values: "name: inline"}}}}}}
    helm.valuesObject: {resources: {app: {spec: {source: {helm: {valuesObject: {marks: {helm.sh/resource-policy: keep}}}}}}}}
    helm.parameters: {resources: {app: {spec: {source: {helm: {parameters: [{name: name, value: data$word}]}}}}}}
    helm.parameters.forceString: {resources: {app: {spec: {source: {helm: {parameters: [{name: persist, value: "false", forceString: true}]}}}}}}
    helm.fileParameters: {resources: {app: {spec: {source: {helm: {fileParameters: [{name: name, path: name.txt}]}}}}}}
    helm.kubeVersion: {resources: {app: {spec: {source: {helm: {kubeVersion: 1.24.0}}}}}}
    helm.apiVersions: {resources: {app: {spec: {source: {helm: {apiVersions: [example.test/v1]}}}}}}
    helm.skipTests: {resources: {app: {spec: {source: {helm: {skipTests: true, skipCrds: true, skipSchemaValidation: true}}}}}}
