import pytest

from acceptance.manifest.versions import names_version, satisfies


@pytest.mark.parametrize(
    "found, wanted, answer",
    [
        ("3.11.7", "3.11", True),
        ("3.11.7", "3.1", False),
        ("3.1.4", "3.10", False),
        ("3.11", "3.11.0", True),
        ("3.11", "3.11.7", False),
        ("1.26.4", "1.26.*", True),
        ("2.13.0+cpu", "2.13.0", True),
        ("2.13.0+cpu", "2.13.0+cpu", True),
        ("2.13.0+cpu", "2.13.0+cu124", False),
        ("2.13.0", "2.13.0+cu124", False),
        ("2.13.0+cpu", "==2.13.0", True),
        ("2.0.0rc1", "2.0", True),
        ("2.0.0rc1", "2.0.0", False),
        ("2.0.0rc1", "2.0.0rc2", False),
        ("2.6.0a0+df5bbc0", ">=2.5", True),
        ("535.104.05", ">=535", True),
        ("530.30.02", ">=535", False),
        ("535.104.05", "535.104.5", True),
        ("2.1", ">=1.26, <2", False),
        ("1.26.4", "~=1.26.0", True),
        ("1.26.4", "!=1.26.4", False),
        ("535.104.05-0ubuntu1", "535.104", True),
        ("535.104.05-0ubuntu1", ">=535", True),
        ("535.104.05-0ubuntu1", ">=550", False),
        ("535.104.05-0ubuntu1", ">535.104.05", None),
        ("1.1.1w", "1.1.1w", True),
        ("1.1.1w", "==1.1.1k", False),
        ("2.4-SNAPSHOT", "2.4", False),
        ("2.4rc1", "2.4", False),
        ("1d7cdb3", "1", False),
        ("nightly-7", ">=2", None),
        ("N/A", "535", None),
        ("N/A", "!=535", None),
        ("", "1", None),
        ("1.0", "=>1", None),
        ("9" * 5000, ">=1", None),
    ],
    ids=lambda value: str(value)[:24],
)
def test_satisfies(found, wanted, answer):
    assert satisfies(found, wanted) is answer


@pytest.mark.parametrize(
    "version, naming, others",
    [
        ("1", ["tool 1", "v1.2", "tool-1 (abc)"], ["1d7cdb3", "d7cdb1", "sha1", "2.4-1", "2026-1-5", "1rc2"]),
        ("2.4", ["cuda2.4", "2.4.1", "2.4+cpu", "2.4-1ubuntu1", "2.4-debug", "It is 2.4."], ["2.4rc1", "2.4b2"]),
        ("2.4", ["2.4.post1", "2.4-a1b2c3d"], ["2.4-rc.1", "2.4.dev0", "2.4~beta", "2.4-SNAPSHOT", "2.4-a1"]),
        ("2.4rc1", ["v2.4rc1"], ["2.4rc10", "2.4"]),
        ("1d7cdb3", ["1d7cdb3f00", "v2-5-g1d7cdb3"], ["aa1d7cdb3"]),
    ],
)
def test_a_version_is_found_only_where_it_stands_whole(version, naming, others):
    assert [line for line in naming + others if names_version(line, version)] == naming
