import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "arguments, says, loads_django",
    [
        (["--help"], "serve", False),
        (["read", "--help"], "FILE", False),
        (["read", "-"], "H100", False),
        (["manage", "help"], "migrate", True),
    ],
)
@pytest.mark.slow
def test_help_and_read_start_without_django(arguments, says, loads_django):
    listing = "GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-5d3c1a52-7b0e-4f6a-9c41-2e8f0b7d6a13)\n"
    command = [sys.executable, "-X", "importtime", "-m", "portal", *arguments]
    done = subprocess.run(command, input=listing, capture_output=True, text=True)
    assert done.returncode == 0 and says in done.stdout
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert ("django" in packages) == loads_django
