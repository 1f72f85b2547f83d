"""The peers' list of packages: the same metadata that the probe reads, without the start-up of pip."""

import glob
import sys

for folder in sys.path[1:]:
    for path in glob.glob(f"{folder}/*.dist-info/METADATA"):
        with open(path, errors="replace") as file:
            head = file.read().partition("\n\n")[0].splitlines()
        print("==".join(line.partition(":")[2].strip() for line in head if line.startswith(("Name:", "Version:"))))
