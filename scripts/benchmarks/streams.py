"""The filter, with no cluster."""

from pathlib import Path

from benchmarks.harness import Job, peak_mib, race
from benchmarks.inputs import FILTER, shops, with_the_plain_checksum

YQ = ["yq", '(select(.kind == "Namespace") | .metadata.labels.team) = "db"']
KUSTOMIZATION = """resources: [input.yaml]
sortOptions: {order: fifo}
patches:
- target: {kind: Namespace}
  patch: '{apiVersion: v1, kind: Namespace, metadata: {name: any, labels: {team: db}}}'
"""
STREAMS = ["bitnami-redis", "kube-prometheus-stack", "kube-prometheus-stack-with-crds"]


def against_peers(corpus: Path, scratch: Path) -> None:
    print(
        "| Input | Size | cat | unclobber --version | unclobber | yq | kustomize | Against the faster peer | Peak memory |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    (scratch / "kustomization.yaml").write_text(KUSTOMIZATION)
    for name in STREAMS:
        stream = scratch / "input.yaml"
        stream.write_bytes((corpus / f"{name}.yaml").read_bytes())
        # A peer runs between our two, so that neither finds the caches warm.
        commands = (["cat"], FILTER, YQ, ["unclobber", "--version"], ["kustomize", "build", str(scratch)])
        jobs = [Job(command, stream) for command in commands]
        cat, ours, yq, start, kustomize = race(jobs)
        cells = " | ".join(f"{ms:.1f} ms" for ms in (cat, start, ours, yq, kustomize))
        ratio = min(yq, kustomize) / ours
        print(
            f"| {name} | {stream.stat().st_size / 1024:,.0f} KiB | {cells} | {ratio:.1f} times | {peak_mib(jobs[1]):.0f} MiB |"
        )


def slow_checksum(scratch: Path) -> None:
    print("| Workloads with a password | `checksum: plain` | Default | Ratio | Peak memory |")
    print("|---|---|---|---|---|")
    for count in (1, 10, 100):
        stream = scratch / "input.yaml"
        stream.write_text("---\n".join(shops(count)))
        jobs = [Job(with_the_plain_checksum(scratch), stream), Job(FILTER, stream)]
        plain, slow = race(jobs, seconds=4)
        print(f"| {count} | {plain:.0f} ms | {slow:.0f} ms | {slow / plain:.1f} | {peak_mib(jobs[1]):.0f} MiB |")
