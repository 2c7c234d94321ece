"""Draws changes from a seeded generator, and has the gate and the real controller each judge them.

    compare.py argocd|flux URL COUNT

Each change gets a repository in the working folder, which the controller finds under URL. An app
starts as one of the bases in CONTROLLER.yaml with a few edits. The change then switches one or two
edits on or off. This fails if the controller deletes a PVC and the gate has exited 0, with or
without the cluster, or if the gate judges fewer than nine changes in ten. Each base must have its share.
"""

import json
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = Any
AT_ONCE = 5
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.test"]


def run(*command: str, folder: Path = Path(), stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True, check=False)


def kubectl(*words: str, stdin: str = "") -> Json:
    ran = run("kubectl", *words, "-o", "json", stdin=stdin)
    if ran.returncode != 0:
        raise RuntimeError(ran.stderr)
    return json.loads(ran.stdout)


def merged(under: Json, over: Json) -> Json:
    """Lists are joined, and a null removes its key."""
    if isinstance(under, list) and isinstance(over, list):
        return under + over
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    both = under | {key: merged(under.get(key), value) for key, value in over.items()}
    return {key: value for key, value in both.items() if value is not None}


@dataclass
class Result:
    base: str
    name: str
    lost: list[str]
    is_applied: bool
    with_cluster: subprocess.CompletedProcess[str]
    without_cluster: subprocess.CompletedProcess[str]


class Trial:
    """One app, with a namespace and a repository of its own."""

    def __init__(self, url: str, seed: int) -> None:
        self.name = f"change-{seed}"
        self.url = f"{url}/{self.name}"
        self.folder = Path(self.name)
        run("git", "init", "-q", "-b", "main", self.name)
        run("git", "remote", "add", "origin", self.url, folder=self.folder)
        for namespace in (self.name, f"{self.name}-b"):
            kubectl("create", "namespace", namespace)

    def write(self, state: Json) -> None:
        state = json.loads(json.dumps(state).replace("$NS", self.name).replace("$REPO", self.url))
        for old in self.folder.iterdir():
            if old.name != ".git":
                shutil.rmtree(old) if old.is_dir() else old.unlink()
        self.resources = state["resources"]
        files = state["files"] | {f"apps/{name}.json": value for name, value in self.resources.items()}
        for name, content in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def commit(self) -> None:
        run(*GIT, "add", "--all", folder=self.folder)
        run(*GIT, "commit", "-qm", "next", "--allow-empty", folder=self.folder)

    def gate(self, *flags: str) -> subprocess.CompletedProcess[str]:
        return run("unclobber", "diff", "--app", "apps", *flags, folder=self.folder)

    def claims(self) -> dict[str, str]:
        found = [pvc for name in (self.name, f"{self.name}-b") for pvc in kubectl("-n", name, "get", "pvc")["items"]]
        live = [pvc["metadata"] for pvc in found if "deletionTimestamp" not in pvc["metadata"]]
        return {metadata["uid"]: metadata["name"] for metadata in live}

    def sync(self) -> bool:
        """Whether the controller has applied the last commit."""
        raise NotImplementedError


class ArgoCd(Trial):
    def sync(self) -> bool:
        app = json.loads(json.dumps(self.resources["app"]))
        policy = app["spec"].get("syncPolicy", {})
        wanted = app["spec"]["source"]["targetRevision"]
        revision = run("git", "rev-parse", wanted, folder=self.folder).stdout.strip()
        app["spec"]["source"]["targetRevision"] = revision
        app["operation"] = {"sync": {"revision": revision, "prune": True, "syncOptions": policy.get("syncOptions")}}
        run("kubectl", "replace", "--force", "--validate=false", "-f", "-", stdin=json.dumps(app))
        for _ in range(120):
            time.sleep(0.5)
            status = kubectl("-n", "argocd", "get", "application", self.name).get("status", {})
            phase = status.get("operationState", {}).get("phase")
            if phase in ("Succeeded", "Failed", "Error") and ("resources" in status or "conditions" in status):
                return bool(phase == "Succeeded")
        return False


class Flux(Trial):
    def sync(self) -> bool:
        kind, here = self.resources["app"]["kind"].lower(), ("-n", self.name)
        # So that the app never runs with the new files and its old settings.
        run("kubectl", *here, "patch", kind, "app", "--type=merge", "-p", '{"spec": {"suspend": true}}')
        for name, resource in sorted(self.resources.items(), key=lambda entry: entry[0] == "app"):
            if name == "app":
                self.reconcile("gitrepository", "repo")
                resource = merged(resource, {"spec": {"suspend": False}})
            kubectl(*here, "apply", "-f", "-", stdin=json.dumps(resource))
        if kind == "helmrelease":
            self.reconcile(kind, "app")
            self.reconcile("helmchart", f"{self.name}-app")
        return self.reconcile(kind, "app")

    def reconcile(self, kind: str, name: str) -> bool:
        token = str(time.time())
        kubectl("-n", self.name, "annotate", "--overwrite", kind, name, f"reconcile.fluxcd.io/requestedAt={token}")
        for _ in range(40):
            time.sleep(0.4)
            status = kubectl("-n", self.name, "get", kind, name).get("status", {})
            ready = [it["status"] for it in status.get("conditions", []) if it["type"] == "Ready"]
            if status.get("lastHandledReconcileAt") == token and ready == ["True"]:
                return True
        return False


def try_one(controller: str, url: str, table: Json, seed: int) -> Result | None:
    """Gives None if the controller cannot apply the state that the change starts from."""
    draw = random.Random(seed)
    base = draw.choice(sorted(table["bases"]))
    edits = table["edits"]["any"] | table["edits"][base]
    before = set(draw.sample(sorted(edits), draw.randint(0, 2)))
    pool = sorted(edits) + sorted(before) * 8
    after = before ^ set(draw.sample(pool, draw.randint(1, 2)))
    trial = (ArgoCd if controller == "argocd" else Flux)(url, seed)

    def write(chosen: set[str]) -> None:
        state = merged(table["start"], table["bases"][base])
        for name in sorted(chosen):
            state = merged(state, edits[name])
        trial.write(state)

    write({"the PVC's file goes"} & edits.keys())
    trial.commit()
    run(*GIT, "tag", "older", folder=trial.folder)
    write(before)
    trial.commit()
    if not trial.sync():
        return None
    claims = trial.claims()
    write(after)
    verdicts = trial.gate("--context", "local"), trial.gate("--base", "HEAD")
    trial.commit()
    is_applied = trial.sync()
    left = trial.claims()
    name = f"seed {seed}, {base}: {sorted(before)} to {sorted(after)}"
    return Result(base, name, [claims[uid] for uid in claims if uid not in left], is_applied, *verdicts)


def main(controller: str, url: str, count: int) -> int:
    table = json.loads(run("yq", "-oj", "explode(.)", str(Path(__file__).with_name(f"{controller}.yaml"))).stdout)
    results: list[Result] = []
    seeds = range(0)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        while len(results) < count and seeds.stop < 2 * count:
            seeds = range(seeds.stop, seeds.stop + count - len(results))
            results += filter(None, pool.map(lambda seed: try_one(controller, url, table, seed), seeds))
    tally: Counter[str] = Counter()
    for result in results:
        code, code_without = result.with_cluster.returncode, result.without_cluster.returncode
        facts = {
            "judged": code in (0, 1),
            "deleted a PVC": bool(result.lost),
            "MISSED": bool(result.lost) and code == 0,
            "MISSED with no cluster": bool(result.lost) and code_without == 0,
            "refused, and deleted no PVC": not result.lost and result.is_applied and code == 1,
            "passed, and failed to apply": not result.is_applied and code == 0,
            "not judged": code not in (0, 1),
        }
        tally[f"of the base {result.base}"] += 1
        tally.update(fact for fact, holds in facts.items() if holds)
        if odd := [fact for fact in list(facts)[2:] if facts[fact]]:
            errors = [line for line in result.with_cluster.stdout.splitlines() if line.startswith("error")]
            print(result.name, odd, result.lost, *errors[:1], result.with_cluster.stderr.strip())
    print(f"{len(results)} changes:", dict(tally))
    is_safe = not tally["MISSED"] and not tally["MISSED with no cluster"]
    is_varied = all(tally[f"of the base {base}"] >= count / 5 for base in table["bases"])
    return int(not (is_safe and is_varied and tally["deleted a PVC"] > 0 and tally["judged"] >= 0.9 * count))


sys.exit(main(sys.argv[1], sys.argv[2], int(sys.argv[3])))
