# Written by `unclobber role`: all that the guards read from a cluster. Bind it with a
# ClusterRoleBinding, or with a RoleBinding in each namespace if the input has no cluster-scoped
# objects and names no storage class. Add `get` on your custom kinds of other groups.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: unclobber-reader}
rules:
  # For regenerated-value, kept-value, lost-protection, lost-metadata,
  # leftover-claim, claim-template, bound-claim, autoscaled-replicas,
  # injected-ca, env-source, overwritten-field, unknown-class,
  # immutable-field, foreign-secret, foreign-namespace, foreign-object,
  # not-as-rendered, pruned-state, foreign-deletion, orphaned-claim,
  # moved-mount, data-version, lost-key, lost-address,
  # still-in-use, stale-pods, field-conflict
  - apiGroups:
      - ""
    resources:
      - configmaps
      - endpoints
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - secrets
      - serviceaccounts
      - services
    verbs:
      - get
  - apiGroups:
      - acid.zalan.do
      - admissionregistration.k8s.io
      - agent.k8s.elastic.co
      - ais.nvidia.com
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apm.k8s.elastic.co
      - app.redislabs.com
      - apps
      - apps.kruise.io
      - argoproj.io
      - autoscaling
      - awx.ansible.com
      - batch
      - cassandra.datastax.com
      - cdi.kubevirt.io
      - ceph.rook.io
      - certificates.k8s.io
      - clickhouse.altinity.com
      - cluster.redpanda.com
      - controlplane.cluster.x-k8s.io
      - coordination.k8s.io
      - coroot.com
      - dbaas.percona.com
      - discovery.k8s.io
      - elasticsearch.k8s.elastic.co
      - enterprisesearch.k8s.elastic.co
      - extensions
      - flowcontrol.apiserver.k8s.io
      - fluxcd.controlplane.io
      - grafana.integreatly.org
      - instancetype.kubevirt.io
      - jaegertracing.io
      - k0smotron.io
      - k8s.mariadb.com
      - k8ssandra.io
      - kafka.strimzi.io
      - kibana.k8s.elastic.co
      - kubevirt.io
      - logging.openshift.io
      - logstash.k8s.elastic.co
      - loki.grafana.com
      - maps.k8s.elastic.co
      - minio.min.io
      - mongodbcommunity.mongodb.com
      - monitoring.coreos.com
      - networking.k8s.io
      - node.k8s.io
      - objectbucket.io
      - opensearch.opster.io
      - opensearch.org
      - opentelemetry.io
      - operator.knative.dev
      - packageregistry.k8s.elastic.co
      - pgv2.percona.com
      - pingcap.com
      - platform.confluent.io
      - policy
      - postgres-operator.crunchydata.com
      - postgresql.cnpg.io
      - ps.percona.com
      - psmdb.percona.com
      - pxc.percona.com
      - rabbitmq.com
      - rbac.authorization.k8s.io
      - repo-manager.pulpproject.org
      - resource.k8s.io
      - scheduling.k8s.io
      - scylla.scylladb.com
      - seaweed.seaweedfs.com
      - serving.knative.dev
      - serving.kserve.io
      - storage.k8s.io
      - tekton.dev
      - tempo.grafana.com
      - tests.testkube.io
      - testworkflows.testkube.io
      - upstream.pgv2.percona.com
      - valkey.io
      - velero.io
      - volsync.backube
      - vshn.appcat.vshn.io
    resources:
      - "*"
    verbs:
      - get
  # For regenerated-value, moved-mount, lost-key, still-in-use
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
  # For regenerated-value, moved-mount, lost-key, still-in-use
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
  # For regenerated-value, leftover-claim, claim-template, pruned-state,
  # orphaned-claim, moved-mount, data-version, lost-key,
  # still-in-use
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - list
  # For regenerated-value, orphaned-claim, moved-mount, data-version,
  # lost-key, still-in-use
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - list
  # For regenerated-value, orphaned-claim, moved-mount, data-version,
  # lost-key, still-in-use
  - apiGroups:
      - apps
    resources:
      - statefulsets
    verbs:
      - list
  # For regenerated-value, orphaned-claim, moved-mount, data-version,
  # lost-key, still-in-use
  - apiGroups:
      - apps
    resources:
      - daemonsets
    verbs:
      - list
  # For regenerated-value, orphaned-claim, moved-mount, data-version,
  # lost-key, still-in-use
  - apiGroups:
      - batch
    resources:
      - cronjobs
    verbs:
      - list
  # For regenerated-value, orphaned-claim, moved-mount, data-version,
  # lost-key, still-in-use
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
  # For regenerated-value, orphaned-claim, moved-mount, data-version,
  # lost-key, still-in-use
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - list
  # For lost-metadata
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - get
  # For lost-metadata
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - get
  # For leftover-claim, claim-template, bound-claim, pruned-state
  - apiGroups:
      - ""
    resources:
      - persistentvolumes
    verbs:
      - get
  # For claim-template, bound-claim, unknown-class
  - apiGroups:
      - storage.k8s.io
    resources:
      - storageclasses
    verbs:
      - list
  # For autoscaled-replicas
  - apiGroups:
      - autoscaling
    resources:
      - horizontalpodautoscalers
    verbs:
      - list
  # For unknown-class, orphaned-claim
  - apiGroups:
      - ""
    resources:
      - persistentvolumes
    verbs:
      - list
  # For pruned-state
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - list
  # For data-version
  - apiGroups:
      - apps
    resources:
      - replicasets
    verbs:
      - list
  # For data-version
  - apiGroups:
      - apps
    resources:
      - controllerrevisions
    verbs:
      - list
  # For still-in-use
  - apiGroups:
      - ""
    resources:
      - serviceaccounts
    verbs:
      - get
  # For still-in-use
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses
    verbs:
      - list
  # For still-in-use
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
    verbs:
      - get
  # For still-in-use
  - apiGroups:
      - scheduling.k8s.io
    resources:
      - priorityclasses
    verbs:
      - get
---
# For a Helm applier. Bind it with a RoleBinding in the release's namespace only: it shows every
# Secret there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: unclobber-helm-releases}
rules: [{apiGroups: [""], resources: [secrets], verbs: [list]}]
---
# For finding what Argo CD would prune. Bind it with a RoleBinding in the app's namespaces only: it
# shows every Secret there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: unclobber-argocd-apps}
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
      - endpoints
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - secrets
      - serviceaccounts
      - services
    verbs:
      - list
  - apiGroups:
      - acid.zalan.do
      - admissionregistration.k8s.io
      - agent.k8s.elastic.co
      - ais.nvidia.com
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apm.k8s.elastic.co
      - app.redislabs.com
      - apps
      - apps.kruise.io
      - argoproj.io
      - autoscaling
      - awx.ansible.com
      - batch
      - cassandra.datastax.com
      - cdi.kubevirt.io
      - ceph.rook.io
      - certificates.k8s.io
      - clickhouse.altinity.com
      - cluster.redpanda.com
      - controlplane.cluster.x-k8s.io
      - coordination.k8s.io
      - coroot.com
      - dbaas.percona.com
      - discovery.k8s.io
      - elasticsearch.k8s.elastic.co
      - enterprisesearch.k8s.elastic.co
      - extensions
      - flowcontrol.apiserver.k8s.io
      - fluxcd.controlplane.io
      - grafana.integreatly.org
      - instancetype.kubevirt.io
      - jaegertracing.io
      - k0smotron.io
      - k8s.mariadb.com
      - k8ssandra.io
      - kafka.strimzi.io
      - kibana.k8s.elastic.co
      - kubevirt.io
      - logging.openshift.io
      - logstash.k8s.elastic.co
      - loki.grafana.com
      - maps.k8s.elastic.co
      - minio.min.io
      - mongodbcommunity.mongodb.com
      - monitoring.coreos.com
      - networking.k8s.io
      - node.k8s.io
      - objectbucket.io
      - opensearch.opster.io
      - opensearch.org
      - opentelemetry.io
      - operator.knative.dev
      - packageregistry.k8s.elastic.co
      - pgv2.percona.com
      - pingcap.com
      - platform.confluent.io
      - policy
      - postgres-operator.crunchydata.com
      - postgresql.cnpg.io
      - ps.percona.com
      - psmdb.percona.com
      - pxc.percona.com
      - rabbitmq.com
      - rbac.authorization.k8s.io
      - repo-manager.pulpproject.org
      - resource.k8s.io
      - scheduling.k8s.io
      - scylla.scylladb.com
      - seaweed.seaweedfs.com
      - serving.knative.dev
      - serving.kserve.io
      - storage.k8s.io
      - tekton.dev
      - tempo.grafana.com
      - tests.testkube.io
      - testworkflows.testkube.io
      - upstream.pgv2.percona.com
      - valkey.io
      - velero.io
      - volsync.backube
      - vshn.appcat.vshn.io
    resources:
      - "*"
    verbs:
      - list
---
# For `--app`, beside the three above. Bind it with a ClusterRoleBinding. The second rule is for what
# apps commonly deploy; add the groups of your other custom kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: unclobber-gate}
rules:
  - apiGroups:
      - argoproj.io
      - fluxcd.controlplane.io
      - helm.toolkit.fluxcd.io
      - image.toolkit.fluxcd.io
      - kustomize.toolkit.fluxcd.io
      - notification.toolkit.fluxcd.io
      - source.extensions.fluxcd.io
      - source.toolkit.fluxcd.io
    resources: ["*"]
    verbs: [get, list]
  - apiGroups:
      - bitnami.com
      - cert-manager.io
      - cilium.io
      - external-secrets.io
      - externaldns.k8s.io
      - gateway.envoyproxy.io
      - gateway.networking.k8s.io
      - k8s.cni.cncf.io
      - keda.sh
      - kyverno.io
      - metallb.io
      - networking.istio.io
      - security.istio.io
      - snapshot.storage.k8s.io
      - traefik.io
      - volsync.backube
    resources: ["*"]
    verbs: [get]
---
# For the dry run, beside the reader. RBAC cannot tell a dry run from a write, so this role can
# change and delete all of these for real: give it only to what may deploy anyway.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: unclobber-dry-run}
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
      - endpoints
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - secrets
      - serviceaccounts
      - services
    verbs:
      - create
      - patch
      - update
      - delete
  - apiGroups:
      - acid.zalan.do
      - admissionregistration.k8s.io
      - agent.k8s.elastic.co
      - ais.nvidia.com
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apm.k8s.elastic.co
      - app.redislabs.com
      - apps
      - apps.kruise.io
      - argoproj.io
      - autoscaling
      - awx.ansible.com
      - batch
      - cassandra.datastax.com
      - cdi.kubevirt.io
      - ceph.rook.io
      - certificates.k8s.io
      - clickhouse.altinity.com
      - cluster.redpanda.com
      - controlplane.cluster.x-k8s.io
      - coordination.k8s.io
      - coroot.com
      - dbaas.percona.com
      - discovery.k8s.io
      - elasticsearch.k8s.elastic.co
      - enterprisesearch.k8s.elastic.co
      - extensions
      - flowcontrol.apiserver.k8s.io
      - fluxcd.controlplane.io
      - grafana.integreatly.org
      - instancetype.kubevirt.io
      - jaegertracing.io
      - k0smotron.io
      - k8s.mariadb.com
      - k8ssandra.io
      - kafka.strimzi.io
      - kibana.k8s.elastic.co
      - kubevirt.io
      - logging.openshift.io
      - logstash.k8s.elastic.co
      - loki.grafana.com
      - maps.k8s.elastic.co
      - minio.min.io
      - mongodbcommunity.mongodb.com
      - monitoring.coreos.com
      - networking.k8s.io
      - node.k8s.io
      - objectbucket.io
      - opensearch.opster.io
      - opensearch.org
      - opentelemetry.io
      - operator.knative.dev
      - packageregistry.k8s.elastic.co
      - pgv2.percona.com
      - pingcap.com
      - platform.confluent.io
      - policy
      - postgres-operator.crunchydata.com
      - postgresql.cnpg.io
      - ps.percona.com
      - psmdb.percona.com
      - pxc.percona.com
      - rabbitmq.com
      - rbac.authorization.k8s.io
      - repo-manager.pulpproject.org
      - resource.k8s.io
      - scheduling.k8s.io
      - scylla.scylladb.com
      - seaweed.seaweedfs.com
      - serving.knative.dev
      - serving.kserve.io
      - storage.k8s.io
      - tekton.dev
      - tempo.grafana.com
      - tests.testkube.io
      - testworkflows.testkube.io
      - upstream.pgv2.percona.com
      - valkey.io
      - velero.io
      - volsync.backube
      - vshn.appcat.vshn.io
    resources:
      - "*"
    verbs:
      - create
      - patch
      - update
      - delete
---
# For `unclobber audit`. It shows every Secret, so bind it with a RoleBinding to audit one namespace.
# PersistentVolumes have no namespace: without a ClusterRoleBinding their checks are left out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: unclobber-audit}
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
      - endpoints
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - secrets
      - serviceaccounts
      - services
    verbs:
      - list
  - apiGroups:
      - acid.zalan.do
      - admissionregistration.k8s.io
      - agent.k8s.elastic.co
      - ais.nvidia.com
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apm.k8s.elastic.co
      - app.redislabs.com
      - apps
      - apps.kruise.io
      - argoproj.io
      - autoscaling
      - awx.ansible.com
      - batch
      - cassandra.datastax.com
      - cdi.kubevirt.io
      - ceph.rook.io
      - certificates.k8s.io
      - clickhouse.altinity.com
      - cluster.redpanda.com
      - controlplane.cluster.x-k8s.io
      - coordination.k8s.io
      - coroot.com
      - dbaas.percona.com
      - discovery.k8s.io
      - elasticsearch.k8s.elastic.co
      - enterprisesearch.k8s.elastic.co
      - extensions
      - flowcontrol.apiserver.k8s.io
      - fluxcd.controlplane.io
      - grafana.integreatly.org
      - instancetype.kubevirt.io
      - jaegertracing.io
      - k0smotron.io
      - k8s.mariadb.com
      - k8ssandra.io
      - kafka.strimzi.io
      - kibana.k8s.elastic.co
      - kubevirt.io
      - logging.openshift.io
      - logstash.k8s.elastic.co
      - loki.grafana.com
      - maps.k8s.elastic.co
      - minio.min.io
      - mongodbcommunity.mongodb.com
      - monitoring.coreos.com
      - networking.k8s.io
      - node.k8s.io
      - objectbucket.io
      - opensearch.opster.io
      - opensearch.org
      - opentelemetry.io
      - operator.knative.dev
      - packageregistry.k8s.elastic.co
      - pgv2.percona.com
      - pingcap.com
      - platform.confluent.io
      - policy
      - postgres-operator.crunchydata.com
      - postgresql.cnpg.io
      - ps.percona.com
      - psmdb.percona.com
      - pxc.percona.com
      - rabbitmq.com
      - rbac.authorization.k8s.io
      - repo-manager.pulpproject.org
      - resource.k8s.io
      - scheduling.k8s.io
      - scylla.scylladb.com
      - seaweed.seaweedfs.com
      - serving.knative.dev
      - serving.kserve.io
      - storage.k8s.io
      - tekton.dev
      - tempo.grafana.com
      - tests.testkube.io
      - testworkflows.testkube.io
      - upstream.pgv2.percona.com
      - valkey.io
      - velero.io
      - volsync.backube
      - vshn.appcat.vshn.io
    resources:
      - "*"
    verbs:
      - list
