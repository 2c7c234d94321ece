"""A mock of GitHub on loopback: the files of releases, and the comments of pull request 7.

It serves the folder `dist`, keeps the comments in `comments.json`, and prints its port.
The token `write` may comment, and `read` may not. Both are a workflow's, and belong to no user.
"""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

ISSUES = "/api/repos/team/platform/issues"
STORE = Path("comments.json")


class GitHub(BaseHTTPRequestHandler):
    def reply(self, status: int, body: object = None) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        file = Path("dist", Path(url.path).name)
        if url.path.startswith("/tools/unclobber/releases/download/") and file.is_file():
            self.reply(200, file.read_bytes())
        elif url.path == "/api/user":
            self.reply(403)
        elif url.path == f"{ISSUES}/7/comments":
            query = parse_qs(url.query)
            size, page = int(query["per_page"][0]), int(query["page"][0])
            self.reply(200, json.loads(STORE.read_text())[(page - 1) * size :][:size])
        else:
            self.reply(404)

    def do_POST(self) -> None:
        comments = json.loads(STORE.read_text())
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.headers["Authorization"] != "Bearer write":
            return self.reply(403)
        if (self.command, self.path) == ("POST", f"{ISSUES}/7/comments"):
            comments.append(
                {"id": len(comments), "user": {"login": "github-actions[bot]", "type": "Bot"}, "body": body}
            )
        elif self.command == "PATCH" and self.path.startswith(f"{ISSUES}/comments/"):
            comments[int(Path(self.path).name)]["body"] = body
        else:
            return self.reply(404)
        STORE.write_text(json.dumps(comments))
        return self.reply(200, {})

    do_PATCH = do_POST


server = HTTPServer(("127.0.0.1", 0), GitHub)
print(server.server_port, flush=True)
server.serve_forever()
