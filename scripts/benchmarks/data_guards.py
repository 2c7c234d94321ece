"""How the guards of data and of generated values grow, where they must match many objects with many others."""

import base64
import json
import secrets
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.harness import Job, race

Object = dict[str, Any]
STORAGE = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


@dataclass
class Upgrade:
    released: list[Object]
    render: Callable[[], list[Object]]
    others: list[Object] = field(default_factory=list)
    status: int = 0


def named(version: str, kind: str, name: str, **rest: Any) -> Object:
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}, **rest}


def database(name: str) -> Object:
    mount = {"name": "data", "mountPath": "/data"}
    main = {"name": "db", "image": "postgres:16", "volumeMounts": [mount], "envFrom": [{"secretRef": {"name": name}}]}
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [main]}}
    claims = [{"metadata": {"name": "data"}, "spec": STORAGE}]
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template, "volumeClaimTemplates": claims}
    return named("apps/v1", "StatefulSet", name, spec=spec)


def bound_claim(owner: str) -> Object:
    spec = {**STORAGE, "volumeName": owner}
    return named("v1", "PersistentVolumeClaim", f"data-{owner}-0", spec=spec, status={"phase": "Bound"})


def secret(name: str, **values: str) -> Object:
    return named("v1", "Secret", name, data={key: base64.b64encode(it.encode()).decode() for key, it in values.items()})


def names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number:05}" for number in range(count)]


def renamed(count: int, _: Path) -> Upgrade:
    def render(prefix: str) -> list[Object]:
        pairs = zip(names("service", count), names(prefix, count), strict=True)
        services = [named("v1", "Service", name, spec={"selector": {"app": app}}) for name, app in pairs]
        return [*map(database, names(prefix, count)), *services]

    return Upgrade(render("old"), lambda: render("new"), list(map(bound_claim, names("old", count))), status=1)


def installed(count: int, _: Path) -> Upgrade:
    def render() -> list[Object]:
        passwords = [secret(name, password=secrets.token_urlsafe(18)) for name in names("db", count)]
        return [*map(database, names("db", count)), *passwords]

    return Upgrade([], render, [make(name) for name in names("other", count) for make in (database, bound_claim)])


def hashed(count: int, scratch: Path) -> Upgrade:
    """Helm makes the hashes, as it does for real charts."""
    (scratch / "hashes/templates").mkdir(parents=True, exist_ok=True)
    (scratch / "hashes/Chart.yaml").write_text("apiVersion: v2\nname: hashes\nversion: 1.0.0\n")
    (scratch / "hashes/templates/all.yaml").write_text(
        f"{{{{ range until {count} }}}}"
        + "{{ $it := randAlphaNum 24 }}\n# user {{ $it }} {{ htpasswd `admin` $it }}{{ end }}\n"
    )

    def render() -> list[Object]:
        lines = subprocess.check_output(["helm", "template", scratch / "hashes"], text=True).splitlines()
        users = [line.split()[2:] for line in lines if line.startswith("# user")]
        return [secret(f"s{at}", password=password, htpasswd=line) for at, (password, line) in enumerate(users)]

    return Upgrade(render(), render)


def stream(objects: list[Object]) -> str:
    return "".join(f"---\n# An object\n{json.dumps(it)}\n" for it in objects)


def job_for(upgrade: Upgrade, folder: Path) -> Job:
    record = secret(
        "record", release=base64.b64encode(json.dumps({"manifest": stream(upgrade.released)}).encode()).decode()
    )
    record["metadata"]["labels"] = {"owner": "helm", "name": "shop", "status": "deployed", "version": "1"}
    folder.mkdir()
    (folder / "live").write_text(stream([*upgrade.released, *upgrade.others, record]))
    for name in ("first", "second"):
        (folder / name).write_text(stream(upgrade.render()))
    flags = f"-n shop --applier helm --release shop --live-file {folder}/live --second-render {folder}/second"
    return Job(["unclobber", "diff", *flags.split()], folder / "first", upgrade.status)


def data_guards(scratch: Path) -> None:
    print("| `diff` | | Ten times as many | Ratio |\n|---|---|---|---|")
    for title, make, count in (
        ("StatefulSets are renamed, and their Services stay", renamed, 100),
        ("databases are installed beside as many others", installed, 200),
        ("Secrets have a password and its bcrypt hash", hashed, 2),
    ):
        jobs = [job_for(make(size, scratch), scratch / f"{make.__name__}-{size}") for size in (count, 10 * count)]
        small, large = race(jobs, seconds=2)
        print(f"| {count} {title} | {small:.0f} ms | {large:.0f} ms | {large / small:.1f} |")
