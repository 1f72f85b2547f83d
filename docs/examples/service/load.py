"""Sends 100 requests, and writes down how long each took and whether its label was right."""

import csv
import json
import os
import time
from http.client import HTTPConnection
from pathlib import Path

CASES = [("good and fast", "POSITIVE"), ("slow and broken", "NEGATIVE")]

with Path(os.environ["RACKPROOF_OUTPUT"], "requests.csv").open("w", newline="") as file:
    rows = csv.writer(file)
    rows.writerow(["ms", "right"])
    for text, label in CASES * 50:
        started = time.perf_counter()
        server = HTTPConnection("127.0.0.1", int(os.environ["PORT"]), timeout=30)
        server.request("POST", "/", text)
        answer = json.load(server.getresponse())
        rows.writerow([round((time.perf_counter() - started) * 1000, 2), int(answer["label"] == label)])
