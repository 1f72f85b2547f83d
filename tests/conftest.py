import gc
import os
import sys
from pathlib import Path

import pytest

# The tests start hundreds of Python processes, and each would compile the same modules again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

gc.set_threshold(50_000)  # at the usual 700, importing and migrating spend much of their time in collections

pytest.register_assert_rewrite("tests.support")
pytest_plugins = [f"tests.support.{path.stem}" for path in sorted(Path(__file__).parent.glob("support/[a-z]*.py"))]
