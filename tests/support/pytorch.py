"""A real PyTorch, in an environment of the tests' own. `make test-all` builds it."""

from pathlib import Path

import pytest

PYTHON = Path(__file__).parents[2] / ".venv" / "torch" / "bin" / "python"


def need_pytorch():
    return PYTHON if PYTHON.exists() else pytest.skip("PyTorch is not installed: make .venv/torch/installed")


@pytest.fixture(scope="session")
def pytorch(system_programs):
    return need_pytorch()
