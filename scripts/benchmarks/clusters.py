"""Against a real API server."""

import base64
import json
import os
import statistics
import subprocess
from pathlib import Path

from benchmarks.harness import ROOT, Job, control_plane, kubectl, peak_mib, race, seconds_for
from benchmarks.inputs import (
    applications,
    shops,
)


def under_helm(scratch: Path) -> None:
    """Each run goes back and forth between two versions of a chart, in a namespace of its own."""
    print("| `helm upgrade`, 200 objects, 20 changed | Plain | With `unclobber helm` | Ratio |\n|---|---|---|---|")
    (scratch / "chart/templates").mkdir(parents=True)
    (scratch / "chart/Chart.yaml").write_text("apiVersion: v2\nname: shop\nversion: 1.0.0\n")
    template = applications(40, 7).replace(":7", ":{{ mod .Release.Revision 2 }}").replace(", namespace: shop", "")
    (scratch / "chart/templates/all.yaml").write_text(template.replace("replicas: 1", "replicas: 0"))
    subprocess.run(
        ["kubectl", "create", "-f", "-"],
        input=b"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: a}",
        check=True,
        stdout=subprocess.DEVNULL,
    )
    os.environ["HELM_PLUGINS"] = str(scratch / "plugins")
    for helm, major in (("helm3", 3), ("helm", 4)):
        os.environ["HELM_BIN"] = helm
        upgrade = ["upgrade", "--install", "shop", str(scratch / "chart"), "--create-namespace", "-n"]
        commands = ([helm, *upgrade, f"plain-{major}"], ["unclobber", "helm", *upgrade, f"guarded-{major}"])
        plain, guarded = race([Job(command, Path(os.devnull)) for command in commands], seconds=20)
        print(f"| Helm {major} | {plain:.0f} ms | {guarded:.0f} ms | {guarded / plain:.2f} |")


def real_charts(scratch: Path) -> None:
    """$UNCLOBBER_CHARTS has a folder for each chart, with `old`, `new` and `values.yaml` in it."""
    if "UNCLOBBER_CHARTS" not in os.environ:
        print("Left out the real charts: UNCLOBBER_CHARTS is not set.")
        return
    charts = sorted(Path(os.environ["UNCLOBBER_CHARTS"]).iterdir())
    print("| Chart | Helm 3 | Guarded | Ratio | Helm 4 | Guarded | Ratio |\n|---|---|---|---|---|---|---|")
    ratios: dict[str, list[float]] = {"helm3": [], "helm": []}
    os.environ["HELM_PLUGINS"] = str(scratch / "plugins")
    for chart in charts:
        cells = []
        with control_plane(scratch / f"plane-{chart.name}"):
            for helm in ratios:
                plain, guarded = timed_upgrades(chart, helm)
                ratios[helm].append(guarded / plain)
                cells.append(f"{plain:.0f} ms | {guarded:.0f} ms | {guarded / plain:.2f}")
        print(f"| {chart.name} | {' | '.join(cells)} |", flush=True)
    print(f"| Median | | | {statistics.median(ratios['helm3']):.2f} | | | {statistics.median(ratios['helm']):.2f} |")


def timed_upgrades(chart: Path, helm: str) -> list[float]:
    """Median milliseconds from `old` to `new`, plain and guarded. No pod runs here, so no hook does."""
    os.environ["HELM_BIN"] = helm

    def upgrade(program: list[str], version: str) -> float:
        flags = ["--install", "--no-hooks", "--history-max=2", f"--values={chart}/values.yaml"]
        return seconds_for(Job([*program, "upgrade", "r", str(chart / version), *flags], Path(os.devnull)))

    def after_the_old_version(program: list[str]) -> float:
        upgrade([helm], "old")
        return upgrade(program, "new")

    rounds = [[after_the_old_version(program) for program in ([helm], ["unclobber", "helm"])] for _ in range(6)]
    seconds_for(Job([helm, "uninstall", "r", "--no-hooks"], Path(os.devnull)))
    return [statistics.median(times[1:]) * 1000 for times in zip(*rounds, strict=True)]


def audit(scratch: Path) -> None:
    """100 releases, each with a Secret, a Deployment and 10 bound PVCs."""
    with control_plane(scratch / "audited"):
        size = {"storage": "1Gi"}
        objects = []
        for release in (f"r{number}" for number in range(100)):
            claims = [f"{release}-{number}" for number in range(10)]
            pod = {
                "containers": [{"name": "main", "image": "app", "envFrom": [{"secretRef": {"name": release}}]}],
                "volumes": [{"name": claim, "persistentVolumeClaim": {"claimName": claim}} for claim in claims],
            }
            template = {"metadata": {"labels": {"app": release}}, "spec": pod}
            members = [
                {
                    "apiVersion": "v1",
                    "kind": "Secret",
                    "metadata": {"name": release},
                    "stringData": {"PASSWORD": "generated"},
                },
                {
                    "apiVersion": "apps/v1",
                    "kind": "Deployment",
                    "metadata": {"name": release},
                    "spec": {"selector": {"matchLabels": {"app": release}}, "template": template},
                },
            ]
            for claim in claims:
                members.append(
                    {
                        "apiVersion": "v1",
                        "kind": "PersistentVolumeClaim",
                        "metadata": {"name": claim},
                        "spec": {
                            "accessModes": ["ReadWriteOnce"],
                            "volumeName": claim,
                            "resources": {"requests": size},
                        },
                    }
                )
                volume = {
                    "accessModes": ["ReadWriteOnce"],
                    "capacity": size,
                    "persistentVolumeReclaimPolicy": "Delete",
                    "csi": {"driver": "example.test", "volumeHandle": claim},
                }
                objects.append(
                    {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": claim}, "spec": volume}
                )
            record = json.dumps({"manifest": "".join(f"---\n{json.dumps(member)}\n" for member in members)})
            labels = {"owner": "helm", "name": release, "status": "deployed", "version": "1"}
            objects += [
                *members,
                {
                    "apiVersion": "v1",
                    "kind": "Secret",
                    "metadata": {"name": f"sh.helm.release.v1.{release}.v1", "labels": labels},
                    "stringData": {"release": base64.b64encode(record.encode()).decode()},
                },
            ]
        subprocess.run(
            ["kubectl", "create", "--validate=false", "-f", "-"],
            input="\n".join(map(json.dumps, objects)).encode(),
            check=True,
            stdout=subprocess.DEVNULL,
        )
        kinds = "pvc,pv,secrets,jobs,deployments,statefulsets,daemonsets,cronjobs,pods"
        ours = Job(["unclobber", "audit", "--context=local", "-A"], Path(os.devnull))
        table, full, unclobber = race(
            [Job(["kubectl", "get", kinds, "-A", *flags], Path(os.devnull)) for flags in ([], ["-ojson"])] + [ours]
        )
        print(
            "| 100 releases, 1,000 PVCs | `kubectl get` | `kubectl get -o json` | `audit` | Ratio to the faster | Peak memory |\n|---|---|---|---|---|---|"
        )
        print(
            f"| All namespaces | {table:.0f} ms | {full:.0f} ms | {unclobber:.0f} ms | {unclobber / min(table, full):.2f} | {peak_mib(ours):.0f} MiB |"
        )


def gate(scratch: Path) -> None:
    """150 synced Applications of one Helm chart, each with a value file. One of them changes its image."""
    with control_plane(scratch / "gated"):
        repository, names = scratch / "fleet", [f"app{number}" for number in range(150)]
        (repository / "chart/templates").mkdir(parents=True)
        (repository / "values").mkdir()
        (repository / "chart/Chart.yaml").write_text("apiVersion: v2\nname: shop\nversion: 1.0.0\n")
        template = (
            applications(1, 7)
            .replace(":7", ":{{ .Values.tag }}")
            .replace(", namespace: shop", "")
            .replace("replicas: 1", "replicas: 0")
        )
        (repository / "chart/templates/all.yaml").write_text(template)

        def application(name: str) -> str:
            (repository / f"values/{name}.yaml").write_text("tag: 1")
            source = {
                "repoURL": f"file://{repository}",
                "path": "chart",
                "helm": {"valueFiles": [f"/values/{name}.yaml"]},
            }
            spec = {"source": source, "destination": {"name": "in-cluster", "namespace": name}}
            return json.dumps(
                {
                    "apiVersion": "argoproj.io/v1alpha1",
                    "kind": "Application",
                    "metadata": {"name": name, "namespace": "argocd"},
                    "spec": spec,
                }
            )

        def objects(name: str) -> str:
            namespace = f"{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}}}}}\n---\n"
            return namespace + template.replace("{{ .Values.tag }}", "1").replace(
                "\nmetadata: {", f"\nmetadata: {{namespace: {name}, "
            )

        kubectl("create", "-f", str(ROOT / "testdata/argocd/server.yaml"))
        kubectl(
            "create",
            "-f",
            "-",
            text="{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: a}",
        )
        kubectl(
            "apply",
            "--field-manager=argocd-controller",
            "-f",
            "-",
            text="\n---\n".join(["# apps", *map(objects, names)]),
        )
        (repository / "apps.json").write_text("\n".join(map(application, names)))
        kubectl("create", "-f", str(repository / "apps.json"))
        subprocess.run(
            "git init -q . && git add . && git -c user.name=a -c user.email=a@example.test commit -qm first",
            shell=True,
            cwd=repository,
            check=True,
        )
        (repository / "values/app0.yaml").write_text("tag: 2")
        one_by_one = "; ".join(
            f"helm template {name} {repository}/chart -f {repository}/values/{name}.yaml" for name in names
        )
        modes = ["--base=HEAD", "--base=HEAD --context=local", "--context=local"]
        jobs = [
            Job(
                ["unclobber", "diff", "--detailed-exitcode", f"--app={repository}/apps.json", *mode.split()],
                Path(os.devnull),
                4,
            )
            for mode in modes
        ]
        helm, *times = race([Job(["bash", "-ec", one_by_one], Path(os.devnull)), *jobs])
        print(
            f"| One of 150 apps changes | Time | Against `helm template` of each app in turn ({helm:.0f} ms) | Peak memory |\n|---|---|---|---|"
        )
        for mode, job, ours in zip(modes, jobs, times, strict=True):
            print(f"| `{mode}` | {ours:.0f} ms | {ours / helm:.2f} | {peak_mib(job):.0f} MiB |")


def live_state(scratch: Path) -> None:
    with control_plane(scratch / "plane"):
        release = scratch / "release.yaml"
        documents = shops(67)[:200]
        release.write_text("---\n".join(documents))
        subprocess.run(["kubectl", "apply", "--server-side", "-f", str(release)], check=True, stdout=subprocess.DEVNULL)
        upgrade = scratch / "upgrade.yaml"
        annotated = [
            text.replace("\nmetadata:\n", "\nmetadata:\n  annotations: {changed: 'yes'}\n") for text in documents
        ]
        upgrade.write_text("---\n".join(annotated[at] if at % 10 == 0 else documents[at] for at in range(200)))
        live = "--context local --applier server-side"
        print("| 200 objects | kubectl | | unclobber | | Ratio |\n|---|---|---|---|---|---|")
        for changed, stream, peer, ours, status in (
            (0, release, "get -o json", "", 0),
            (20, upgrade, "apply --server-side --dry-run=server", "check", 0),
            (20, upgrade, "diff --server-side", "diff", 1),
        ):
            jobs = [
                Job(f"kubectl {peer} -f -".split(), stream, status),
                Job(f"unclobber {ours} {live}".split(), stream),
            ]
            theirs, unclobber = race(jobs, seconds=6)
            name = f"`{ours}`" if ours else "The filter"
            print(
                f"| {changed} changed | `{peer}` | {theirs:.0f} ms | {name} | {unclobber:.0f} ms | {unclobber / theirs:.2f} |"
            )
        print()
        under_helm(scratch)
