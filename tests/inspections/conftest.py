import pytest

from inspections.actions import drafts, issuing
from tests.inspections.samples import GOOD_CONDITION, scrollback


@pytest.fixture
def draft(cast, unit):
    return drafts.open_draft(actor=cast.operator, unit=unit)


@pytest.fixture
def fill(cast):
    """Make a draft that passes, unless told otherwise."""

    def fill(draft, output=None, **fields):
        files = [("terminal.txt", (output or scrollback()).encode())]
        drafts.import_evidence(actor=cast.operator, inspection=draft, files=files)
        sound = {"power": "on", "condition": GOOD_CONDITION, "serials": [{"part": "Chassis", "serial": "S100"}]}
        return drafts.edit_draft(actor=cast.operator, inspection=draft, **sound | fields)

    return fill


@pytest.fixture
def issue(cast):
    return lambda draft: issuing.issue_report(actor=cast.operator, inspection=draft)


@pytest.fixture
def report(draft, fill, issue):
    return issue(fill(draft))
