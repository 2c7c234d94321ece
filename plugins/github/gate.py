"""The GitHub Action: installs a release, runs the gate against the base, and keeps one comment up to date.

`action.yml` passes the inputs as variables. The exit code is the gate's, or 2 if the gate could not start.
"""

import hashlib
import io
import itertools
import json
import os
import platform
import re
import secrets
import shlex
import subprocess
import sys
import tarfile
import tempfile
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TARGETS = {
    ("Linux", "x86_64"): "x86_64-unknown-linux-musl",
    ("Linux", "aarch64"): "aarch64-unknown-linux-musl",
    ("Darwin", "x86_64"): "x86_64-apple-darwin",
    ("Darwin", "arm64"): "aarch64-apple-darwin",
}
TIMEOUT_SECONDS = 60
COMMENTS_ON_A_PAGE = 100
# A report has at most 60,000 characters, and GitHub takes 65,536 in a comment.
MAX_ERROR_CHARACTERS = 4000


class Stop(Exception):
    """The gate cannot run. The message says why."""


@dataclass
class PullRequest:
    number: int
    base: str
    head: str

    @staticmethod
    def of_this_run() -> "PullRequest":
        found = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes()).get("pull_request")
        # Under `pull_request_target` the checkout is the base, so every change would pass.
        if not found or os.environ["GITHUB_EVENT_NAME"] != "pull_request":
            raise Stop("this action needs a pull request; start its workflow with `on: pull_request`")
        return PullRequest(found["number"], found["base"]["sha"], found["head"]["sha"])


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper()}", "").strip()


def own_version() -> str:
    manifest = (Path(__file__).resolve().parents[2] / "Cargo.toml").read_text(encoding="utf-8")
    version: str = re.findall(r'^version = "(.+)"', manifest, re.MULTILINE)[0]
    return f"v{version}"


def download(tag: str, name: str) -> bytes:
    repository = os.environ.get("ACTION_REPOSITORY") or os.environ["GITHUB_REPOSITORY"]
    url = f"{os.environ['GITHUB_SERVER_URL']}/{repository}/releases/download/{tag}/{name}"
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as reply:
            return bytes(reply.read())
    except OSError as error:
        raise Stop(f"cannot download {url}: {error}; check that this release exists") from error


def install(folder: Path) -> Path:
    target = TARGETS.get((platform.system(), platform.machine()))
    if target is None:
        raise Stop("this action needs a Linux or macOS runner, on x86-64 or ARM64")
    tag = given("version") or own_version()
    name = f"unclobber-{tag}-{target}"
    archive = download(tag, f"{name}.tar.gz")
    wanted = given("sha256").lower() or published_checksum(tag, f"{name}.tar.gz")
    actual = hashlib.sha256(archive).hexdigest()
    if actual != wanted:
        raise Stop(f"{name}.tar.gz has the checksum {actual}, and should have {wanted}; it was not run")
    binary = folder / "unclobber"
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        packed = files.extractfile(f"{name}/unclobber")
        assert packed, "scripts/pack-release packs it as a file"
        binary.write_bytes(packed.read())
    binary.chmod(0o755)
    return binary


def published_checksum(tag: str, name: str) -> str:
    for line in download(tag, "SHA256SUMS").decode().splitlines():
        if line.split()[1:] == [name]:
            return line.split()[0]
    raise Stop(f"the SHA256SUMS of release {tag} has no line for {name}")


def run_gate(binary: Path, base: str) -> subprocess.CompletedProcess[str]:
    apps = [f"--app={line.strip()}" for line in given("app").splitlines() if line.strip()]
    if not apps:
        raise Stop("the input `app` is empty; name the folder with your Argo CD or Flux resources")
    try:
        flags = shlex.split(given("args"))
    except ValueError as error:
        raise Stop(f"cannot read the input `args`: {error}") from error
    # The gate runs programs on the pull request's files, so it does not get the token.
    environment = {name: value for name, value in os.environ.items() if name != "INPUT_TOKEN"}
    command = [str(binary), "diff", "--output=markdown", f"--base={base}", *apps, *flags]
    return subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def not_checked(reason: str) -> str:
    """A report for a run that has none, so that an earlier comment does not go on saying that all is well."""
    # An indented block shows its lines as they are, whatever they hold.
    block = "".join(f"    {line}\n" for line in reason[:MAX_ERROR_CHARACTERS].splitlines())
    return f"### unclobber could not check this change\n\n{block}"


def api(method: str, path: str, body: object = None) -> Any:
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(os.environ["GITHUB_API_URL"] + path, data, headers, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {given('token')}")
    with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as reply:
        return json.load(reply)


def own_login() -> str | None:
    """`None` for the token of a workflow or an app, which belongs to no user."""
    try:
        return str(api("GET", "/user")["login"])
    except urllib.error.HTTPError as error:
        if error.code != 403:
            raise
        return None


def own_comment(issue: str, marker: str) -> int | None:
    """Anyone can write the marker, and could then edit the report. So the author must be us."""
    login = own_login()
    for page in itertools.count(1):
        comments = api("GET", f"{issue}/comments?per_page={COMMENTS_ON_A_PAGE}&page={page}")
        for comment in comments:
            author = comment["user"] or {}
            is_ours = author.get("login") == login if login else author.get("type") == "Bot"
            if is_ours and comment["body"].startswith(marker):
                return int(comment["id"])
        if len(comments) < COMMENTS_ON_A_PAGE:
            break
    return None


def post(pull: PullRequest, report: str) -> None:
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    marker = f"<!-- unclobber {urllib.parse.quote(given('name'))} -->\n"
    body = {"body": f"{marker}{report}\n<sub>For commit {pull.head}</sub>\n"}
    comment = own_comment(f"{issues}/{pull.number}", marker)
    if comment is None:
        api("POST", f"{issues}/{pull.number}/comments", body)
    else:
        api("PATCH", f"{issues}/comments/{comment}", body)


def log(text: str) -> None:
    """The runner would obey a line of a manifest that looks like one of its commands."""
    word = secrets.token_hex(16)
    print(f"::stop-commands::{word}\n{text}\n::{word}::", flush=True)


def append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


def check(pull: PullRequest) -> tuple[int, str]:
    """The exit code, and the report."""
    try:
        with tempfile.TemporaryDirectory(dir=os.environ.get("RUNNER_TEMP")) as folder:
            done = run_gate(install(Path(folder)), pull.base)
    except Stop as reason:
        log(f"error: {reason}")
        return 2, not_checked(str(reason))
    log(done.stdout + done.stderr)
    return done.returncode, done.stdout or not_checked(done.stderr)


def main() -> int:
    try:
        pull = PullRequest.of_this_run()
    except Stop as reason:
        print(f"::error::{reason}")
        return 2
    code, report = check(pull)
    append("GITHUB_STEP_SUMMARY", report)
    append("GITHUB_OUTPUT", f"exit-code={code}\n")
    try:
        if given("token"):
            post(pull, report)
    except OSError as error:
        advice = "It needs `pull-requests: write`, which a fork does not get. The report is in the job's summary."
        print(f"::warning::Cannot write the comment ({error}). {advice}")
    return code


if __name__ == "__main__":
    sys.exit(main())
