"""Socket handshakes count towards the rate limit, through the real server."""

import json

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.installation import Installation

pytestmark = pytest.mark.slow

LIMIT = 5


def test_handshakes_are_limited_for_each_person_and_else_for_each_address(tmp_path):
    def refusal(who, token=None):
        headers = {"Authorization": f"Bearer {token or portal.tokens[who]}"}
        try:
            with connect(f"ws://127.0.0.1:{portal.port}/ws/inbox/{ids[who]}/", additional_headers=headers, proxy=None):
                return None
        except InvalidStatus as refused:
            return refused.response

    def until_throttled(*caller):
        for _ in range(2 * LIMIT + 1):  # a new minute may begin meanwhile
            answers.append(refusal(*caller))
            if answers[-1] and answers[-1].status_code == 429:
                return answers.pop()
        pytest.fail("No handshake was throttled.")

    with Installation(tmp_path, RACKPROOF_API_RATE_LIMIT=str(LIMIT)).migrated() as portal:
        portal.start()
        ids = {who: portal.api(who).read("me/")["id"] for who in ("customer", "operator")}
        answers = []
        throttled = until_throttled("customer")
        assert len(answers) >= LIMIT - 1 and not any(answers)
        assert json.loads(throttled.body)["code"] == "throttled" and 1 <= int(throttled.headers["Retry-After"]) <= 60
        answers.clear()
        until_throttled("customer", "rpt_wrong")
        assert len(answers) >= LIMIT and {answer.status_code for answer in answers} == {403}
        assert refusal("operator") is None
    assert '"ERROR"' not in portal.web.log.read_text().upper()
