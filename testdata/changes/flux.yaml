# For compare.py. Each base and each edit is merged into `start`.
start:
  resources:
    repo:
      apiVersion: source.toolkit.fluxcd.io/v1
      kind: GitRepository
      metadata: {name: repo, namespace: $NS}
      spec: {interval: 1h, url: $REPO, ref: {branch: main}}
    settings:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: settings, namespace: $NS}
      data: {SITE: north, "name": "'0123'", "off": "persist: false"}
    app:
      metadata: {name: app, namespace: $NS}
      spec: {interval: 1h}
  files:
    other/map.yaml: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: map}}
bases:
  kustomization:
    resources:
      app:
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        spec: {path: ./app, prune: true, targetNamespace: $NS, sourceRef: &repo {kind: GitRepository, name: repo}, postBuild: {substitute: {APP: shop}}}
    files:
      app/map.yaml: *map
      app/data/claim.yaml: &pvc
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: "data-${SITE:=${APP}}"}
        spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      part/kustomization.yaml: {apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [more.yaml]}
      part/more.yaml: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: more}, spec: *claim}
  release:
    resources:
      app:
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        spec: {chart: {spec: {chart: ./app, sourceRef: *repo}}, install: {disableWait: true}, upgrade: {disableWait: true}, uninstall: {disableWait: true}}
    files:
      app/Chart.yaml: {apiVersion: v2, name: app, version: 1.0.0}
      app/values.yaml: {persist: true, name: data}
      app/prod.yaml: {name: data}
      app/templates/map.yaml: *map
      app/templates/data.yaml: |
        {{- if .Values.persist }}
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          name: "x{{ .Values.name }}{{ dig "deep" "name" "" .Values.AsMap }}"
          annotations: {{ toJson (.Values.marks | default dict) }}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
        {{- end }}
edits:
  any:
    targetNamespace: {resources: {app: {spec: {targetNamespace: $NS-b}}}}
    interval: {resources: {app: {spec: {interval: 2h, timeout: 1m}}}}
    commonMetadata: {resources: {app: {spec: {commonMetadata: {labels: {team: shop}}}}}}
    ref.tag: {resources: {repo: {spec: {ref: {tag: older}}}}}
  kustomization:
    the PVC's file goes: {files: {app/data/claim.yaml: null}}
    path: {resources: {app: {spec: {path: ./other}}}}
    prune: {resources: {app: {spec: {prune: false}}}}
    force: {resources: {app: {spec: {force: true}}}}
    another access mode: {files: {app/data/claim.yaml: {spec: {accessModes: [ReadWriteMany]}}}}
    force on the PVC: {files: {app/data/claim.yaml: {metadata: {annotations: {kustomize.toolkit.fluxcd.io/force: enabled}}}}}
    no pruning of the PVC: {files: {app/data/claim.yaml: {metadata: {annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}}}}
    namePrefix: {resources: {app: {spec: {namePrefix: a-}}}}
    nameSuffix: {resources: {app: {spec: {nameSuffix: -z}}}}
    components: {resources: {app: {spec: {components: [../part]}}}}
    ignoreMissingComponents: {resources: {app: {spec: {components: [../gone], ignoreMissingComponents: true}}}}
    patches: {resources: {app: {spec: {patches: [&no-claim {target: {kind: PersistentVolumeClaim}, patch: "{$patch: delete, kind: PersistentVolumeClaim, metadata: {name: any}}"}]}}}}
    images: {resources: {app: {spec: {images: [{name: app, newName: other}]}}}}
    deletionPolicy: {resources: {app: {spec: {deletionPolicy: Orphan}}}}
    postBuild.substitute: {resources: {app: {spec: {postBuild: {substitute: {APP: store}}}}}}
    postBuild.substituteFrom: {resources: {app: {spec: {postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}}}}}
    a setting changes: {resources: {settings: {data: {SITE: south}}}}
    a kustomization appears: {files: {app/kustomization.yaml: {resources: [map.yaml]}}}
    .sourceignore: {files: {app/.sourceignore: "data/\n"}}
    ignore: {resources: {repo: {spec: {ignore: "/*\n!/app\n!/part\n!/other\nclaim.yaml\n"}}}}
    ignore with an exception: {resources: {repo: {spec: {ignore: "data/\n!/app/data/claim.yaml\n"}}}}
    sparseCheckout: {resources: {repo: {spec: {sparseCheckout: [app/data, part, other]}}}}
  release:
    the PVC's file goes: {files: {app/templates/data.yaml: null, app/Chart.yaml: {version: 0.9.0}}}
    the chart's name: {files: {app/Chart.yaml: {name: successor, version: 2.0.0}}}
    the chart's version: {files: {app/Chart.yaml: {version: 1.1.0}}}
    releaseName: {resources: {app: {spec: {releaseName: other}}}}
    storageNamespace: {resources: {app: {spec: {storageNamespace: $NS-b}}}}
    values: {resources: {app: {spec: {values: {name: inline, deep: {name: a}}}}}}
    values that keep the PVC: {resources: {app: {spec: {values: {marks: {helm.sh/resource-policy: keep}}}}}}
    valuesFrom: {resources: {app: {spec: {valuesFrom: [{kind: ConfigMap, name: settings, valuesKey: "off"}]}}}}
    valuesFrom.optional: {resources: {app: {spec: {valuesFrom: [{kind: ConfigMap, name: settings, valuesKey: gone, optional: true}]}}}}
    valuesFrom.targetPath: {resources: {app: {spec: {valuesFrom: [{kind: ConfigMap, name: settings, valuesKey: name, targetPath: name}]}}}}
    valuesFrom.targetPath in a map: {resources: {app: {spec: {valuesFrom: [{kind: ConfigMap, name: settings, valuesKey: SITE, targetPath: deep.name}]}}}}
    valuesFiles: {resources: {app: {spec: {chart: {spec: {valuesFiles: [app/prod.yaml]}}}}}}
    ignoreMissingValuesFiles: {resources: {app: {spec: {chart: {spec: {valuesFiles: [app/values.yaml, app/gone.yaml], ignoreMissingValuesFiles: true}}}}}}
    reconcileStrategy: {resources: {app: {spec: {chart: {spec: {reconcileStrategy: Revision}}}}}}
    postRenderers: {resources: {app: {spec: {postRenderers: [{kustomize: {patches: [*no-claim]}}]}}}}
    driftDetection: {resources: {app: {spec: {driftDetection: {mode: enabled}}}}}
    upgrade.chartNameChangeStrategy: {resources: {app: {spec: {upgrade: {chartNameChangeStrategy: InPlaceUpdate}}}}}
    upgrade.force: {resources: {app: {spec: {upgrade: {force: true}}}}}
    upgrade.preserveValues: {resources: {app: {spec: {upgrade: {preserveValues: true}}}}}
    install.serverSideApply: {resources: {app: {spec: {install: {serverSideApply: false}}}}}
