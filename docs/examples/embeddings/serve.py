"""Serves the model on this machine alone. A POST of some text is answered with its embedding."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from embed import embed


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.answer("ready")

    def do_POST(self) -> None:
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.answer(embed([text])[0].tolist())

    def answer(self, value: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


embed(["The first call is slow, so it comes before the server is ready."])
HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
