"""`make test` runs the quick tier: every test that is marked neither `system` nor `slow`.

A test is `system` when it, or any fixture below it, asks for `system_programs`. To any other test they are absent.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.support import programs

LONGEST = ("tests/releases/test_surfaces.py", "tests/story/test_pytorch_walkthrough.py", "tests/bench/")
ABSENT = pytest.StashKey[Path]()


@pytest.fixture(scope="session")
def system_programs():
    """Allows `need`."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "system_programs" in item.fixturenames:
            item.add_marker("system")
        if "demo" in item.fixturenames:
            item.add_marker("slow")


class LongestFirst:
    """Started late, the longest would leave one worker idle. Next comes what needs no database yet."""

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        with_database = {item.path for item in items if "django_db_setup" in item.fixturenames}
        items.sort(key=lambda item: (not item.nodeid.startswith(LONGEST), item.path in with_database))


def pytest_configure(config):
    """Also makes stand-ins for the system programs, which fail as if they were not installed."""
    config.pluginmanager.register(LongestFirst())
    folder = config.stash[ABSENT] = Path(tempfile.mkdtemp(prefix="rackproof-absent-"))
    config.add_cleanup(lambda: shutil.rmtree(folder))
    for program in programs.PACKAGES:
        (folder / program).write_text(f"#!/bin/sh\necho '{programs.UNDECLARED.format(program)}' >&2\nexit 127\n")
        (folder / program).chmod(0o755)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Not a fixture, since it must also hold while a module's or the session's fixtures are set up."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("system"):
            patch.setattr(programs, "allowed", False)
            patch.setenv("PATH", str(item.config.stash[ABSENT]), prepend=os.pathsep)
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI every program is installed, so a skip would hide a test that no longer runs."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr}"
    return report
