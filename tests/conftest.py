import os
import sys
from pathlib import Path

import pytest

# The tests start hundreds of Python processes, and each would compile the same modules again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

pytest.register_assert_rewrite("tests.support")
pytest_plugins = [f"tests.support.{path.stem}" for path in sorted(Path(__file__).parent.glob("support/[a-z]*.py"))]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """In CI every program is installed, so a skip would hide a test that no longer runs."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("corpus"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report
