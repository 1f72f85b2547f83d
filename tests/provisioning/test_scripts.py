import pytest

from common.errors import BadInput
from provisioning.models import Rule, Script
from provisioning.scripts import read_answer
from remote.models import Host

BODY = {"name": "own", "prepare": "#!/bin/sh\necho one\n", "wipe": "#!/bin/sh\necho two\n"}


def test_each_change_is_a_new_version_and_a_windows_file_is_no_change(api, cast):
    operator = api(cast.operator)
    windows = BODY | {"prepare": "\ufeff#!/bin/sh\r\necho one\r\n\r\n"}
    bodies = (BODY, windows, BODY | {"wipe": "#!/bin/sh\n"})
    assert [operator.post("/api/v1/scripts/", body).json()["version"] for body in bodies] == [1, 1, 2]
    assert Script.objects.get(version=1).wipe == BODY["wipe"]
    assert (
        "must start with its interpreter" in operator.post("/api/v1/scripts/", BODY | {"wipe": "rm x"}).json()["detail"]
    )


def test_only_operations_read_or_change_scripts_and_rules(api, cast, offer):
    rule = f"/api/v1/offers/{offer.pk}/provisioning/"
    assert api(cast.operator).put(rule, {"script": "unix-user"}).json()["prepare_once_paid"] is False
    for who in (cast.admin, cast.billing, cast.superuser):
        client = api(who)
        answers = [client.get(rule), client.put(rule, {"script": "container"})]
        answers += [client.get("/api/v1/scripts/"), client.post("/api/v1/scripts/", BODY)]
        assert {answer.status_code for answer in answers} == {403}
    assert (
        api(cast.operator).put(rule, {"script": ""}).json() == api(cast.operator).get(rule).json()
        and not Rule.objects.exists()
    )


@pytest.mark.parametrize(
    "typed, said",
    [("IMAGE", "Write NAME=value"), ("RACKPROOF_PORTAL_KEY=x", "no name for a variable"), ("a b=c", "no name")],
)
def test_a_mistaken_variable_is_named(signed_in, cast, unit, typed, said):
    form = {"script": "container", "grace_hours": 48, "variables": typed}
    assert said in signed_in(cast.operator).post(f"/units/{unit.pk}/provisioning/", form).text
    assert not Rule.objects.exists()


@pytest.mark.parametrize(
    "answer, said",
    [
        ("", "wrote nothing"),
        ("[]", "not understood"),
        ('{"login": "a", "address": "elsewhere"}', '"address"'),
        ('{"login": "a", "port": 70000}', '"port"'),
        ('{"login": "a", "host_key": "none"}', "host key cannot be read"),
        ('{"login": "ops"}', "provider's own login"),
        ('{"login": " root", "port": 22}', "provider's own login or root"),
    ],
)
def test_nonsense_is_no_answer(answer, said):
    with pytest.raises(BadInput, match=said):
        read_answer(answer, Host(login="ops", port=22))


@pytest.mark.slow
def test_what_a_script_is_given_stays_text(provider, node, new_key, tmp_path):
    one, key, hostile = node(), new_key(), f"$(touch {tmp_path}/ran) `x` 'y\"; z"
    provider.rule(one.unit, variables={"NOTE": hostile})
    provider.script(prepare=f"#!/bin/sh\nenv -0 >{tmp_path}/given", wipe="#!/bin/sh")
    order = provider.order(key.public)
    provider.work()
    given = dict(pair.split("=", 1) for pair in (tmp_path / "given").read_text().split("\0") if pair)
    assert given["NOTE"] == hostile and not (tmp_path / "ran").exists()
    assert (given["RACKPROOF_REFERENCE"], given["RACKPROOF_PRESET"]) == (order.code, "pytorch")
    assert (given["RACKPROOF_GPU_NUMBERS"], given["RACKPROOF_GPU_UUIDS"]) == ("0 1", " ".join(one.machine.uuids))
    assert given["RACKPROOF_TEAM_KEYS"].splitlines()[1] == key.public


def test_the_login_that_scripts_run_on_is_never_delivered(provider, node, api, cast):
    host, order = node().unit.host, provider.order(paid=False)
    answer = api(cast.operator).post(f"/api/v1/orders/{order}/deliver/", {"host": host.pk})
    assert answer.json()["code"] == "host_runs_scripts"
