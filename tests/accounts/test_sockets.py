import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator

from accounts import actions
from orders.actions import signal_payment

pytestmark = pytest.mark.django_db(transaction=True)


def watch(order, headers, then=lambda: None):
    """Open the order's socket and do something. Gives the next message, or None when it was not let in."""
    from portal.asgi import application

    async def run():
        sent = [(name.encode(), value.encode()) for name, value in headers.items()]
        socket = ApplicationCommunicator(
            application, {"type": "websocket", "path": f"/ws/orders/{order.code}/", "headers": sent}
        )
        await socket.send_input({"type": "websocket.connect"})
        try:
            if (await socket.receive_output(30))["type"] != "websocket.accept":
                return None
            await sync_to_async(then)()
            return await socket.receive_output(30)
        finally:
            await socket.send_input({"type": "websocket.disconnect", "code": 1000})
            await socket.wait(30)

    return async_to_sync(run)()


def bearer(client):
    return {"authorization": f"Bearer {client.secret}"}


def cookie(browser):
    site = {"host": "127.0.0.1:8000", "origin": "http://127.0.0.1:8000"}
    return {"cookie": f"sessionid={browser.cookies['sessionid'].value}", **site}


CHANGED = {"type": "websocket.send", "text": '{"type": "changed"}'}
CLOSED = {"type": "websocket.close", "code": 4403}


@pytest.mark.parametrize("who, heard", [("viewer", CHANGED), ("billing", CHANGED), ("outsider", None)])
def test_only_those_who_see_the_order_hear_of_it(api, signed_in, cast, order, who, heard):
    from orders.actions import confirm_payment

    user = getattr(cast, who)
    assert watch(order, bearer(api(user)), lambda: signal_payment(actor=cast.customer, order=order)) == heard
    assert watch(order, cookie(signed_in(user)), lambda: confirm_payment(actor=cast.billing, order=order)) == heard


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer wrong"}, {"cookie": "sessionid=" + "a" * 32}])
def test_a_stranger_is_not_let_in(order, headers):
    assert watch(order, headers) is None


def test_removing_the_member_closes_it(api, cast, order):
    membership = cast.viewer.memberships.get()
    remove = lambda: actions.remove_member(actor=cast.admin, membership=membership)  # noqa: E731
    assert watch(order, bearer(api(cast.viewer)), remove) == CLOSED


def test_losing_the_staff_role_closes_it(api, cast, order):
    other, _ = actions.add_staff(actor=None, email="second@example.com", roles=["billing"])
    assert (
        watch(order, bearer(api(other)), lambda: actions.set_staff_roles(actor=cast.billing, user=other, roles=[]))
        == CLOSED
    )


@pytest.mark.parametrize("same, heard", [(True, CLOSED), (False, CHANGED)])
def test_revoking_its_token_closes_it(api, cast, order, same, heard):
    client = api(cast.viewer)

    def revoke():
        actions.revoke_token(actor=cast.viewer, token=(client if same else api(cast.viewer)).token)
        signal_payment(actor=cast.customer, order=order)

    assert watch(order, bearer(client), revoke) == heard


@pytest.mark.parametrize("same, heard", [(True, CLOSED), (False, CHANGED)])
def test_signing_out_of_its_session_closes_it(signed_in, cast, order, same, heard):
    browser = signed_in(cast.viewer)

    def sign_out():
        (browser if same else signed_in(cast.viewer)).post("/accounts/logout/")
        signal_payment(actor=cast.customer, order=order)

    assert watch(order, cookie(browser), sign_out) == heard


def test_a_new_password_closes_other_sessions_sockets(signed_in, cast, order):
    cast.viewer.set_password("old sample phrase")
    cast.viewer.save()
    change = {"oldpassword": "old sample phrase", "password1": "new sample phrase", "password2": "new sample phrase"}
    here, there = signed_in(cast.viewer), signed_in(cast.viewer)
    assert watch(order, cookie(there), lambda: here.post("/accounts/password/change/", change)) == CLOSED
