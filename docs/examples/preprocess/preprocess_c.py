"""Like version B, but it allows a byte-order mark and stops at a file that it cannot read."""

import argparse
import codecs
import json
import os
from pathlib import Path


def read(folder: Path) -> list:
    header, *rows = (folder / "readings.csv").read_bytes().splitlines()
    if header.replace(codecs.BOM_UTF8, b"") != b"second,brightness":
        raise SystemExit(f"{folder} does not hold a recording.")
    return [int(row.partition(b",")[2]) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", action="version", version="preprocess C")
    parser.add_argument("--resume", type=Path, metavar="CHECKPOINT", help="skip the folders that it lists as done")
    parser.add_argument("inputs", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()

    last_done = json.loads(options.resume.read_text())["last_done"] if options.resume else ""
    only = os.environ.get("RACKPROOF_INPUT")  # set in a diagnostic run
    (options.output / "results").mkdir(parents=True, exist_ok=True)
    means = []
    for folder in sorted(options.inputs.iterdir()):
        if folder.name <= last_done or (only and folder.name != only):
            continue
        values = read(folder)
        means.append(sum(values) / len(values))
        result = {"folder": folder.name, "readings": len(values), "mean": means[-1], "peak": max(values)}
        (options.output / "results" / f"{folder.name}.json").write_text(json.dumps(result) + "\n")
        print(f"{folder.name}: mean brightness {means[-1]:.1f}", flush=True)
    (options.output / "metrics.json").write_text(json.dumps({"mean": sum(means) / max(len(means), 1)}) + "\n")
    print("Done.")


if __name__ == "__main__":
    main()
