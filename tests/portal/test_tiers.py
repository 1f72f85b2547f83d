import subprocess

import pytest

from tests.support.programs import need


def test_a_quick_test_cannot_use_a_system_program():
    with pytest.raises(pytest.fail.Exception, match="system_programs"):
        need("git")
    called = subprocess.run(["git", "--version"], capture_output=True, text=True)
    assert called.returncode == 127 and "system_programs" in called.stderr


def test_a_fixture_that_needs_a_program_moves_its_tests_to_the_other_tier(request, redis):
    assert request.node.get_closest_marker("system")
