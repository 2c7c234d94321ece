"""Serves each Git repository in the working folder on loopback, and prints the port."""

import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class UploadPack(BaseHTTPRequestHandler):
    def answer(self, kind: str, prefix: bytes, flags: list[str], request: bytes) -> None:
        command = ["git", "upload-pack", "--stateless-rpc", *flags, self.path.split("/")[1]]
        body = prefix + subprocess.check_output(command, input=request)
        self.send_response(200)
        self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        self.answer("advertisement", b"001e# service=git-upload-pack\n0000", ["--advertise-refs"], b"")

    def do_POST(self) -> None:
        self.answer("result", b"", [], self.rfile.read(int(self.headers["Content-Length"])))


server = ThreadingHTTPServer(("127.0.0.1", 0), UploadPack)
print(server.server_port, flush=True)
server.serve_forever()
