"""What ten times the input costs."""

import random
import string
from pathlib import Path

from benchmarks.harness import Job, peak_mib, race
from benchmarks.inputs import (
    DEPLOYMENT,
    FILTER,
    PLAIN_CHECKSUM,
    applications,
    as_resource_list,
    cluster_with,
    deployments,
    shops,
    with_the_plain_checksum,
)


def scaling(scratch: Path) -> None:
    print("| Input | 3,000 objects | 30,000 objects | Ratio | Peak memory |")
    print("|---|---|---|---|---|")
    for content, documents in (("Shops", shops(10000)), ("Bare Deployments", deployments(30000))):
        for form, join in (("a plain stream", "---\n".join), ("one ResourceList", as_resource_list)):
            jobs = [Job(with_the_plain_checksum(scratch), scratch / f"{count}.yaml") for count in (3000, 30000)]
            for job in jobs:
                job.stdin.write_text(join(documents[: int(job.stdin.stem)]))
            small, large = race(jobs, seconds=4)
            print(
                f"| {content} in {form} | {small:.0f} ms | {large:.0f} ms | {large / small:.1f} | {peak_mib(jobs[1]):.0f} MiB |"
            )


def scaling_with_live_state(scratch: Path) -> None:
    print("| Command | 500 objects | 5,000 objects | Ratio |\n|---|---|---|---|")
    for count in (100, 1000):
        (scratch / f"{count}.yaml").write_text(applications(count, 2, renamed=2))
        (scratch / f"{count}.live").write_text(cluster_with(count))
    (scratch / "plain.yaml").write_text(PLAIN_CHECKSUM)
    for command, status in ((f"plan --config {scratch}/plain.yaml", 0), ("check", 1), ("diff", 0), ("snapshot", 0)):
        line = f"unclobber {command} --applier helm --release shop -n shop --live-file".split()
        small, large = race(
            [Job([*line, str(scratch / f"{count}.live")], scratch / f"{count}.yaml", status) for count in (100, 1000)],
            seconds=3,
        )
        print(f"| `{command.split()[0]}` | {small:.0f} ms | {large:.0f} ms | {large / small:.1f} |")


def one_large_object(scratch: Path) -> None:
    print("| One object | | Ten times as large | Ratio | Peak memory |\n|---|---|---|---|---|")

    def variables(count: int) -> str:
        return DEPLOYMENT + "".join(
            f"        - name: PASSWORD_{number}\n          value: secret\n" for number in range(count)
        )

    def numbers(count: int) -> str:
        return "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\nlist:\n" + "- 1\n" * count

    for name, make, count, command in (
        ("`plan`, 200 env values", variables, 200, ["unclobber", "plan", *FILTER[1:]]),
        ("The filter, a list of 200 KB", numbers, 50_000, FILTER),
    ):
        jobs = [Job(command, scratch / f"{size}.yaml") for size in (count, 10 * count)]
        for job in jobs:
            job.stdin.write_text(make(int(job.stdin.stem)))
        small, large = race(jobs, seconds=2)
        print(f"| {name} | {small:.0f} ms | {large:.0f} ms | {large / small:.1f} | {peak_mib(jobs[1]):.0f} MiB |")
    for name, old, new in (
        ("that all change", "value: secret", "value: other"),
        ("that all move down one place", "env:\n", "env:\n        - {name: FIRST, value: a}\n"),
    ):
        jobs = []
        for count in (500, 5000):
            live, upgrade = scratch / f"{count}.live", scratch / f"{count}.next"
            live.write_text(variables(count))
            upgrade.write_text(variables(count).replace(old, new))
            jobs.append(Job(["unclobber", "diff", "-n=shop", "--applier=kubectl", f"--live-file={live}"], upgrade))
        small, large = race(jobs, seconds=2)
        print(
            f"| `diff`, 500 env values {name} | {small:.0f} ms | {large:.0f} ms | {large / small:.1f} | {peak_mib(jobs[1]):.0f} MiB |"
        )


def generated_values(scratch: Path) -> None:
    """A live file and two renders that differ in every password."""
    print("| Generated values | 300 | 3,000 | Ratio |\n|---|---|---|---|")

    def secret(name: str, lines: str) -> str:
        return f"apiVersion: v1\nkind: Secret\nmetadata: {{name: {name}, namespace: shop}}\nstringData:\n{lines}"

    def in_secrets(passwords: list[str]) -> str:
        return "---\n".join(
            secret(f"s{at}", f"  password: {it}\n  url: db://app:{it}@db\n") for at, it in enumerate(passwords)
        )

    def in_one_file(passwords: list[str]) -> str:
        return secret("s", "  users: |\n" + "".join(f"    user{at}={it}\n" for at, it in enumerate(passwords)))

    dice = random.Random(1)
    for name, make in (
        ("Each in a Secret, with a copy in a URL", in_secrets),
        ("All in one file of users", in_one_file),
    ):
        jobs = []
        for count in (300, 3000):
            first, second, live = (scratch / f"{count}.{part}" for part in ("first", "second", "live"))
            for path in (first, second, live):
                path.write_text(make(["".join(dice.choices(string.ascii_letters, k=16)) for _ in range(count)]))
            jobs.append(
                Job(["unclobber", "--applier=kubectl", f"--live-file={live}", f"--second-render={second}"], first)
            )
        small, large = race(jobs, seconds=3)
        print(f"| {name} | {small:.0f} ms | {large:.0f} ms | {large / small:.1f} |")
