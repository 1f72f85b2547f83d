import pytest

from acceptance.manifest.versions import satisfies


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
