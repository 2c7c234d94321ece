"""`audit` of a large cluster. A mock serves it, since a real API server would take minutes to fill."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from benchmarks.data_guards import Object, named, secret
from benchmarks.harness import Job, peak_mib, seconds_for

KINDS = {"pods": "Pod", "secrets": "Secret"}
PAGE = 500


def pod(name: str) -> Object:
    """About 5 KB, with a claim and a password, so that the audit needs every one."""
    env = [{"name": f"SETTING_{number}", "value": "a value"} for number in range(20)]
    mount = {"name": "data", "mountPath": "/data"}
    main = {
        "name": "db",
        "image": "app",
        "env": env,
        "envFrom": [{"secretRef": {"name": name}}],
        "volumeMounts": [mount],
    }
    spec = {"containers": [main], "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]}
    found = named("v1", "Pod", name, spec=spec)
    found["metadata"]["managedFields"] = [{"fieldsV1": {f"f:field{number}": {} for number in range(200)}}]
    return found


class Cluster(BaseHTTPRequestHandler):
    size = 0

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query, plural = parse_qs(url.query), Path(url.path).name
        start = int(query.get("continue", ["0"])[0])
        if plural not in KINDS:
            served = KINDS.items() if url.path == "/api/v1" else []
            body: Object = {"resources": [{"name": name, "kind": kind, "namespaced": True} for name, kind in served]}
        elif query.get("labelSelector", [""])[0].startswith("owner=helm"):
            body = {"items": []}
        else:
            names = [f"db{number}" for number in range(start, start + PAGE)]
            items = [pod(it) if plural == "pods" else secret(it, token=it, config="x" * 1000) for it in names]
            body = {"items": items, "metadata": {"continue": str(start + PAGE) if start + PAGE < self.size else ""}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object, **__: object) -> None:
        pass


def large_audit(scratch: Path) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Cluster) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cluster = {"name": "mock", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}
        config = {"clusters": [cluster], "contexts": [{"name": "mock", "context": {"cluster": "mock"}}]}
        (scratch / "mock").write_text(json.dumps(config))
        job = Job(["unclobber", "audit", "-A", "--context=mock", f"--kubeconfig={scratch}/mock"], Path(os.devnull))
        print("| `audit`: pods, and as many Secrets | Time | Peak memory |\n|---|---|---|")
        for size in (2000, 20_000):
            Cluster.size = size
            print(f"| {size:,} | {seconds_for(job) * 1000:.0f} ms | {peak_mib(job):.0f} MiB |")
        server.shutdown()
