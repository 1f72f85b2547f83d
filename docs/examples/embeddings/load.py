"""Sends each line to the server, and keeps the answers and how long each took: load.py PORT FOLDER"""

import json
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

port, output = int(sys.argv[1]), Path(sys.argv[2])
vectors, rows = [], ["line,ms"]
for line, text in enumerate(Path("data/texts.txt").read_bytes().splitlines(), 1):
    started = time.perf_counter()
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("POST", "/", text)
    vectors.append(json.load(connection.getresponse()))
    rows.append(f"{line},{1000 * (time.perf_counter() - started):.1f}")
np.save(output / "embeddings.npy", np.array(vectors, np.float32))
(output / "requests.csv").write_text("\n".join(rows) + "\n")
