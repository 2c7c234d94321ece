"""The manifests and the flags that several tables use."""

import base64
import json
from pathlib import Path

from benchmarks.harness import ROOT

RULES = "--allow-unmatched --namespace-label team=db --storage-class fast --lift-env *PASSWORD*"
FILTER = ["unclobber", *RULES.split()]
# The default checksum of a password is slow on purpose, and has a table of its own.
PLAIN_CHECKSUM = "env: [{lift: ['*PASSWORD*'], checksum: plain}]"
DEPLOYMENT = """apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-NUMBER
spec:
  template:
    spec:
      containers:
      - name: web
        image: nginx
        env:
        - name: DB_PASSWORD
          value: secret
"""
APPLICATION = """apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db-NUMBER, namespace: shop}
spec:
  replicas: 1
  serviceName: db-NUMBER
  selector: {matchLabels: {app: db-NUMBER}}
  template:
    metadata: {labels: {app: db-NUMBER}}
    spec: {containers: [{name: db, image: "db:VERSION", env: [{name: DB_PASSWORD, value: secret}]}]}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web-NUMBER, namespace: shop}
spec:
  replicas: 0
  selector: {matchLabels: {app: web-NUMBER}}
  template:
    metadata: {labels: {app: web-NUMBER}}
    spec: {containers: [{name: web, image: "web:VERSION", envFrom: [{configMapRef: {name: web-NUMBER-RENAMED}}]}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web-NUMBER, namespace: shop}
spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web-NUMBER}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web-NUMBER-RENAMED, namespace: shop}
data: {greeting: hello}
---
apiVersion: v1
kind: Service
metadata: {name: db-NUMBER, namespace: shop}
spec: {clusterIP: None, selector: {app: db-NUMBER}}
"""
CLAIM = """apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-NUMBER-0, namespace: shop}
spec: {storageClassName: fast, resources: {requests: {storage: 1Gi}}}
"""


def shops(count: int) -> list[str]:
    """The documents of testdata/shop.yaml, once for each of `count` namespaces."""
    documents = (ROOT / "testdata/shop.yaml").read_text().split("---\n")
    bodies = [document.split("\n", 1)[1] for document in documents]
    return [body.replace("shop", f"shop-{number}") for number in range(count) for body in bodies]


def deployments(count: int) -> list[str]:
    """Workloads with nothing but a password to lift, so that the output is three times the input."""
    return [DEPLOYMENT.replace("NUMBER", str(number)) for number in range(count)]


def as_resource_list(documents: list[str]) -> str:
    items = "".join("- " + document.rstrip("\n").replace("\n", "\n  ") + "\n" for document in documents)
    return f"apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}"


def with_the_plain_checksum(scratch: Path) -> list[str]:
    (scratch / "plain.yaml").write_text(PLAIN_CHECKSUM)
    return [*FILTER, "--config", str(scratch / "plain.yaml")]


def applications(count: int, version: int, renamed: int = 1) -> str:
    """Five objects each. A quarter of them are at `version`, which changes two of the five."""

    def one(number: int) -> str:
        own, name = (version, renamed) if number % 4 == 0 else (1, 1)
        return APPLICATION.replace("NUMBER", str(number)).replace("VERSION", str(own)).replace("RENAMED", str(name))

    return "---\n".join(map(one, range(count)))


def cluster_with(count: int) -> str:
    """A live file with the applications, their PVCs, and Helm's record of them."""
    manifest = applications(count, 1)
    record = base64.b64encode(json.dumps({"manifest": manifest}).encode()).decode()
    labels = {"owner": "helm", "name": "shop", "status": "deployed", "version": "1"}
    release = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "record", "namespace": "shop", "labels": labels},
        "data": {"release": record},
    }
    claims = [CLAIM.replace("NUMBER", str(number)) for number in range(count)]
    return "---\n".join([manifest.replace("replicas: 0", "replicas: 3"), *claims, json.dumps(release) + "\n"])
