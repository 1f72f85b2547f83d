"""A team's SSH public keys on an order."""

import asyncssh
import pytest

from orders.models import SshKey

PAIR = asyncssh.generate_private_key("ssh-ed25519", comment="me@laptop")
PUBLIC, PRIVATE = PAIR.export_public_key().decode().strip(), PAIR.export_private_key().decode()
WEAK = asyncssh.generate_private_key("ssh-rsa", key_size=1024).export_public_key().decode()


@pytest.mark.parametrize(
    "typed",
    [PUBLIC, f"\ufeff {PUBLIC}\r\n\r\n{PUBLIC}", PAIR.export_public_key("rfc4716").decode()],
    ids=["clean", "pasted twice", "RFC 4716"],
)
def test_staff_get_the_keys_ready_to_paste(call, signed_in, cast, delivered, typed):
    path = f"orders/{delivered.code}"
    assert call(f"{path}/ssh-keys", "viewer", keys=typed)["http"] == 403
    assert [key["line"] for key in call(f"{path}/ssh-keys", "customer", keys=typed)["added"]] == [PUBLIC]
    assert f">{PUBLIC}\n</pre>" in signed_in(cast.operator).get(f"/{path}/access/").text
    assert call(f"{path}/confirm-ssh-keys", fingerprints=[])["code"] == "ssh_keys_changed"
    assert call(f"{path}/confirm-ssh-keys", fingerprints=[PAIR.get_fingerprint()])["keys_pending"] is False
    signed_in(cast.customer).post(f"/{path}/ssh-keys/{SshKey.objects.get().pk}/remove/")
    delivered.refresh_from_db()
    assert (delivered.keys_pending, SshKey.objects.count()) == (True, 0)


@pytest.mark.parametrize(
    "typed, cause",
    [
        (f"{PUBLIC}\n{PRIVATE}", "private key"),
        (PRIVATE.splitlines()[3], "not an SSH public key"),
        (f"no-pty {PUBLIC}", "options"),
        (PUBLIC[:60], "cut short"),
        (WEAK, "1024 bits"),
    ],
    ids=["private", "part of a private", "options", "cut", "weak"],
)
def test_a_refused_key_is_neither_kept_nor_shown(call, signed_in, cast, order, typed, cause):
    answer = call(f"orders/{order.code}/ssh-keys", "customer", keys=typed)
    page = signed_in(cast.customer).post(f"/orders/{order.code}/ssh-keys/add/", {"keys": typed})
    assert (answer["http"], page.status_code, SshKey.objects.count()) == (400, 400, 0)
    for text in (answer["detail"], page.text):
        assert (cause in text, max(typed.split(), key=len) in text) == (True, False)
