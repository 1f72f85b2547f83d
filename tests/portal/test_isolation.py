"""Walk every page, call and socket as another team."""

import re
import uuid

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.apps import apps
from django.db import transaction
from django.urls import reverse

from accounts import actions as account_actions
from inspections.actions import drafts, issuing, live_runs
from orders.actions import add_unit, replace_host
from portal.urls import sockets
from tests.portal.cases import CASES, MODULES
from tests.portal.walking import picture, routes, values_for

METHODS = ("get", "post", "put", "patch", "delete")
SECRET = "sample-lab-secret"


def test_every_route_has_a_case():
    assert {name for name, _ in routes()} | {route.name for route in sockets} == set(CASES)


@pytest.fixture
def world(rental, cast, closed_host, offer):
    """One of everything, as the values that go into addresses."""
    order, operator = rental.order, cast.operator
    (rental.workdir / "frame.png").write_bytes(picture())
    run = rental.run(
        run=f'echo {SECRET}; cp frame.png "$RACKPROOF_OUTPUT"',
        launch=SECRET,
        result=[{"name": "Looks right", "review": {"files": "frame.png"}}],
    )
    rental.decide(run, "checks/result-looks-right/review", verdict="passed")
    rental.adopt(run, tasks=[SECRET])
    question = rental.post(f"manifests/{run['manifest']}/launch-questions/", "colleague", text=SECRET)
    survey = rental.finish("surveys", rental.post(f"{rental.environment}surveys/"))
    rental.post(f"{rental.environment}plan-retrieval/", folder="inputs")
    retrieval = rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))

    delivery = order.live_delivery()
    report = issuing.issue_report(actor=operator, inspection=drafts.open_draft(actor=operator, unit=delivery.unit))
    replace_host(actor=operator, order=order, host=closed_host(), reason=SECRET)  # pins the report
    link = issuing.share_report(actor=operator, report=report)
    spare = add_unit(actor=operator, offer=offer, name="spare", host=closed_host())
    draft = drafts.open_draft(actor=operator, unit=spare)
    [evidence] = drafts.import_evidence(actor=operator, inspection=draft, files=[("list", b"No devices were found\n")])
    [photo] = drafts.add_photos(actor=operator, inspection=draft, files=[("front.png", picture())])
    live = live_runs.inspect_live(actor=operator, unit=spare, burn_seconds=0)
    invitation, _ = account_actions.invite(actor=cast.admin, team=cast.team, email="new@example.com", role="member")
    world = {
        "reference": order.code,
        "environments/name": "default",
        "task": SECRET,
        "manifests/pk": run["manifest"],
        "runs/pk": run["id"],
        "checks/key": "result-looks-right",
        "file": "frame.png",
        "launch-questions/pk": question["id"],
        "surveys/pk": survey["id"],
        "retrievals/pk": retrieval["id"],
        "team_id": cast.team.pk,
        "member_id": cast.colleague.memberships.get().pk,
        "invitation_id": invitation.pk,
        "token_id": account_actions.create_token(actor=cast.admin, name=SECRET)[0].pk,
        "user_id": cast.approver.pk,
        "hosts/pk": delivery.host_id,
        "job_id": run["id"],
        "offer_id": offer.pk,
        "unit_id": delivery.unit_id,
        "gpu_id": delivery.gpus.first().pk,
        "inspection_id": draft.pk,
        "run_id": live.pk,
        "evidence_id": evidence.pk,
        "photo_id": photo.pk,
        "code": report.code,
        "link_id": link.pk,
        "token": link.token,
        "name": "report.json",
        "key_id": rental.get("signing-keys/")["results"][0]["key_id"],
        **dict.fromkeys(("secret", "signed", "key", "uidb36"), "guess"),
    }
    for module in MODULES:
        world |= module.values(rental, world) if hasattr(module, "values") else {}
    return world


def absent(values):
    other = {"reference": "RP-2222-2222-2222"}
    return {
        name: other.get(name, uuid.uuid4() if name == "pk" or name.endswith("_id") else value)
        for name, value in values.items()
    }


def row_counts():
    skipped = ("sessions", "auth", "contenttypes")
    return {model: model.objects.count() for model in apps.get_models() if model._meta.app_label not in skipped}


def test_another_team_gets_nothing_from_any_page_or_call(world, cast, api, signed_in, client):
    private = [world["reference"], SECRET, cast.team.name, cast.customer.email, cast.admin.email, world["runs/pk"]]
    outsider_api, owner_api, staff_api = api(cast.outsider), api(cast.admin), api(cast.operator)
    seen_by_owner = set()

    def ask(who, method, name, values):
        with transaction.atomic():
            address = "/api/nothing" if name == "no-such-call" else reverse(name, kwargs=values)
            response = getattr(who, method)(address)
            body = response.getvalue().decode(errors="replace")
            counts = row_counts() if method != "get" else None
            transaction.set_rollback(True)
        # A page repeats its own address, which the asker already knows.
        return response.status_code, body.replace(address, ""), counts

    for name, route in routes():
        case, values, is_call = CASES[name], values_for(route, world), name.startswith("api:")
        outsider = outsider_api if is_call else signed_in(cast.outsider)
        before = row_counts()
        answered = []
        for method in METHODS if is_call else METHODS[:2]:
            status, body, after = ask(outsider, method, name, values)
            assert status < 500, (name, method)
            assert [word for word in private if word in body] == [], (name, method)
            if case == "shared" or status == 405:
                continue
            answered.append(method)
            assert after in (None, before), (name, method)
            assert ask(api(None) if is_call else client, method, name, values)[0] in (302, 401), (name, method)
            if case == "staff":
                assert status in (403, 404), (name, method)
                assert ask(staff_api if is_call else signed_in(cast.operator), method, name, values)[0] != 404, name
                continue
            assert status == ask(outsider, method, name, absent(values))[0] == 404, (name, method)
            # The same address does work for its own team, so the 404 was no slip of this test.
            status, body, _ = ask(owner_api if is_call else signed_in(cast.admin), method, name, values)
            assert status not in (404, 500), (name, method)
            seen_by_owner |= {word for word in private if word in body}
            before = row_counts()
        assert answered or case == "shared", name
    assert seen_by_owner == set(private)


@pytest.mark.django_db(transaction=True)
def test_another_team_is_let_into_no_socket(world, cast, api, signed_in):
    from portal.asgi import application

    @async_to_sync
    async def let_in(address, **headers):
        sent = [(name.encode(), value.encode()) for name, value in ({"host": "portal.example"} | headers).items()]
        socket = ApplicationCommunicator(application, {"type": "websocket", "path": address, "headers": sent})
        await socket.send_input({"type": "websocket.connect"})
        answer = await socket.receive_output(60)
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(60)
        return answer["type"] == "websocket.accept"

    def session(user):
        return f"sessionid={signed_in(user).cookies['sessionid'].value}"

    for route in sockets:
        values = values_for(route, world)
        address = "/" + re.sub(r"<\w+:(\w+)>", lambda match, values=values: str(values[match[1]]), str(route.pattern))
        owner = {"owned": cast.viewer, "staff": cast.operator}[CASES[route.name]]
        assert let_in(address, cookie=session(owner), origin="https://portal.example"), route.name
        assert let_in(address, authorization=f"Bearer {api(owner).secret}"), route.name
        assert not let_in(address, cookie=session(owner), origin="https://elsewhere.example"), route.name
        assert not let_in(address, cookie=session(cast.outsider)), route.name
        assert not let_in(address, authorization=f"Bearer {api(cast.outsider).secret}"), route.name
        assert not let_in(address), route.name
    assert not let_in("/ws/nothing/")
