"""The peers' list of packages: the same metadata that the probe reads, without the start-up of pip."""

import glob
import sys
from itertools import islice

for folder in sys.path[1:]:
    for path in glob.glob(f"{folder}/*.dist-info/METADATA"):
        with open(path, errors="replace") as file:
            head = list(islice((line for line in file if line.startswith(("Name:", "Version:"))), 2))
        print("==".join(line.partition(":")[2].strip() for line in head))
