"""A new encryption key, and asking for help."""

import io
import subprocess

import pytest
from allauth.mfa.totp.internal.auth import TOTP
from django.core.management import CommandError, call_command

from accounts.models import SigningKey
from accounts.signing import current_key
from common.encryption import decrypt
from common.errors import BadInput
from portal.processes.installation import record_shared_parts, require_shared_parts
from remote.actions import add_host
from tests.support.portal import RACKPROOF, clean_environment


def test_all_that_was_encrypted_opens_with_the_new_key(cast, client, settings, monkeypatch):
    def rotate(given):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{given}\n"))
        call_command("rotate_encryption_key", stdout=io.StringIO())

    def stored():
        host.refresh_from_db(), app.refresh_from_db()
        tokens = (host.encrypted_private_key, app.data["secret"], SigningKey.objects.get().encrypted_private_key)
        return [decrypt(token) for token in tokens]

    host = add_host(actor=cast.operator, name="a", address="192.0.2.1", port=22, login="a")
    app = TOTP.activate(cast.customer, "SAMPLE" * 4).instance
    current_key()
    record_shared_parts()
    before, old = stored(), settings.ENCRYPTION_KEY
    with pytest.raises(CommandError, match="Set a new one first"):
        rotate(old)
    settings.ENCRYPTION_KEY = "another sample key " * 3
    with pytest.raises(BadInput, match="rotate_encryption_key"):
        require_shared_parts()
    with pytest.raises(CommandError, match="does not hold the key"):
        rotate("a guess")
    rotate(old)
    assert stored() == before
    require_shared_parts()
    assert client.get("/readyz").json()["keys"]

    settings.ENCRYPTION_KEY = old  # as in a process that was left running
    assert not client.get("/readyz").json()["keys"]
    call_command("accept_settings", stdout=io.StringIO(), stderr=(warned := io.StringIO()))
    assert "now unreadable" in warned.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("asked", ["--help", "help migrate", "add_staff -h"])
def test_asking_for_help_makes_nothing(tmp_path, asked):
    done = subprocess.run(
        [*RACKPROOF, "manage", *asked.split()], cwd=tmp_path, env=clean_environment(), capture_output=True
    )
    assert (done.returncode, list(tmp_path.iterdir())) == (0, []) and done.stdout
