"""Serves a word-list model of sentiment: POST a text, and get its label."""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WEIGHTS = {"good": 1, "fast": 1, "stable": 1, "bad": -1, "slow": -1, "broken": -1}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.answer({"ready": True})

    def do_POST(self) -> None:
        words = self.rfile.read(int(self.headers["Content-Length"])).decode().lower().split()
        self.answer({"label": "POSITIVE" if sum(WEIGHTS.get(word, 0) for word in words) > 0 else "NEGATIVE"})

    def answer(self, body: dict[str, object]) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
