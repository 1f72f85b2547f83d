"""Access that ends in one web process ends in the others, and a host's next team finds nothing of its last."""

import json
from contextlib import contextmanager, nullcontext

import pytest
from redis import Redis
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.faults.provider import PATIENCE, until
from tests.support.portal import Api
from tests.support.programs import wait_for
from tests.support.qualifying import WORKLOAD


@contextmanager
def lost_messages(provider):
    """Redis takes no message meanwhile and every connection stays up, so no process can tell that it missed one."""
    with Redis.from_url(provider.redis.url) as redis:
        redis.acl_log_reset()
        redis.execute_command("ACL", "SETUSER", "default", "-publish")
        try:
            yield
            until(redis.acl_log, "a message to be refused")
        finally:
            redis.execute_command("ACL", "SETUSER", "default", "+publish")


@pytest.mark.parametrize("message", ["delivered", "lost"])
def test_a_removed_member_and_a_revoked_token_lose_their_sockets(provider, other_web, message):
    provider.new_offer()
    customer, order = provider.customer, provider.place_order()
    team = f"teams/{customer.read('teams/')['results'][0]['id']}/"
    member = provider.enter_context(Api(other_web, provider.tokens["outsider"]))
    invitation = customer.write(f"{team}invitations/", email="outsider@example.com", role="member")
    membership = member.write("invitations/accept/", secret=invitation["link"])
    token = customer.write("tokens/", name="to be revoked")
    script = provider.enter_context(Api(other_web, token["secret"]))
    bystander = provider.enter_context(Api(other_web, provider.tokens["customer"]))

    with (
        provider.socket(member, order) as members,
        provider.socket(script, order) as scripts,
        provider.socket(bystander, order) as bystanders,
    ):
        with lost_messages(provider) if message == "lost" else nullcontext():
            assert customer.delete(f"{team}members/{membership['id']}/").status_code == 204
            customer.write(f"tokens/{token['id']}/revoke/", 200)
        assert (member.get(order).status_code, script.get(order).status_code) == (404, 401)
        if message == "lost":
            customer.write(f"{order}signal-payment/", 200)
        for socket in (members, scripts):
            with pytest.raises(ConnectionClosed) as closed:
                socket.recv(PATIENCE)
            assert closed.value.rcvd.code == 4403
        provider.operator.write(f"{order}confirm-payment/", 200)
        assert bystanders.recv(PATIENCE) == '{"type": "changed"}'
    for api in (member, script):
        with pytest.raises(InvalidStatus):
            provider.socket(api, order)


def test_a_host_that_is_rented_again_shows_nothing_of_its_last_team(provider, rental):
    first, first_order, host = rental.customer, rental.order, f"hosts/{rental.host['id']}/"
    secret = 'echo "confidential-$((6 * 7))" | tee "$RACKPROOF_OUTPUT/notes"; chmod 500 "$RACKPROOF_OUTPUT"'
    run = rental.start(f"{WORKLOAD}; {secret}")
    assert rental.ended(run)["verdict"] == "passed"
    first.write(f"{run}accept/", reason="All three.")
    provider.approver.write(f"{run}adopt/", reason="The first reference.", tasks=["nightly"])
    wait_for(lambda: first.read(rental.environment)["kept_output"]["state"] == "kept", "the output to be kept")
    show_reference = f'echo "reference: ${{RACKPROOF_REFERENCE_OUTPUT-none}}"; {WORKLOAD}'
    candidate = rental.start(show_reference)
    rental.ended(candidate)
    assert run.split("/")[1] in rental.log(candidate)

    def kept_on_host():
        files = [path for path in (rental.server.home / ".rackproof").rglob("*") if path.is_file()]
        return [path.name for path in files if b"confidential-42" in path.read_bytes()]

    assert provider.operator.write(f"{host}forget-jobs/", 200) == {"jobs": 0}  # it is still theirs
    assert {"notes", "journal"} <= set(kept_on_host())
    provider.operator.write(f"{first_order}end/", 200, reason="At the customer's request.")
    provider.reclaim(first_order)
    assert not kept_on_host() and not list((rental.server.home / ".rackproof" / "jobs").iterdir())

    rental.install_gpus()  # the login is ready before its old GPUs are inspected again
    rental.deliver_to(second := provider.api("outsider"))
    own = rental.start(show_reference)
    assert (rental.ended(own)["reference_run"], rental.log(own)) == (None, "reference: none\n")

    theirs = [first_order, f"{first_order}history/", f"{first_order}deliveries/", run]
    theirs += [f"{run}{part}" for part in ("events/", "record/", "record/evidence/")]
    assert [first.get(path).status_code for path in theirs] == [200] * len(theirs)
    assert [second.get(path).status_code for path in [*theirs, host, f"{host}jobs/"]] == [404] * (len(theirs) + 2)
    assert first.get(own).status_code == first.get(f"{own}events/").status_code == 404

    order, environment = rental.order, rental.environment
    paths = ["orders/", order, f"{order}history/", f"{order}deliveries/", f"{order}tasks/", "reports/"]
    paths += [environment, f"{environment}runs/", f"{environment}switches/", own, f"{own}events/", f"{own}changes/"]
    seen = json.dumps([second.read(path) for path in paths])
    traces = [first_order.split("/")[1], run.split("/")[1], "confidential", "Sample Lab", "customer@", "nightly"]
    assert [trace for trace in traces if trace in seen] == []
    assert first.post(f"manifests/{first.read(run)['manifest']}/runs/", json={}).json()["code"] == "no_live_delivery"
