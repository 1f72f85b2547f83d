"""`python -m tests.releases.surfaces SAMPLE [SURFACE...]` writes the installed release's surfaces into its sample."""

import sys
import tempfile
from pathlib import Path

from tests.releases.surfaces import SURFACES, observe, write

for surface in sys.argv[2:] or SURFACES:
    with tempfile.TemporaryDirectory() as folder:
        write(Path(sys.argv[1]), surface, observe(surface, Path(folder)))
