"""Sign records with the portal's key, and replace that key."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.history import add_history
from accounts.models import SigningKey, StaffRole, User
from accounts.roles import require_staff
from common import envelopes
from common.encryption import CannotDecrypt, decrypt, encrypt
from common.errors import Refused


def current_key() -> SigningKey:
    """The newest key. The first is made on first use."""
    newest = SigningKey.objects.order_by("-number").first()
    return newest or SigningKey.objects.get_or_create(number=1, defaults=_new_key())[0]


def signing_keys() -> QuerySet[SigningKey]:
    """Every key that ever signed, newest first. Never empty, so a key can be pinned before the first record."""
    current_key()
    return SigningKey.objects.order_by("-number")


def sign(statement: Mapping[str, Any]) -> dict[str, Any]:
    """A DSSE envelope. Store it: a retired key cannot sign the same statement again."""
    try:
        private_key = decrypt(current_key().encrypted_private_key)
    except CannotDecrypt:
        raise Refused(
            "signing_key_unreadable",
            "The portal cannot read its signing key. The provider must restore its encryption key or rotate this one.",
        ) from None
    return envelopes.seal(statement, private_key)


@transaction.atomic
def rotate_key(*, actor: User) -> SigningKey:
    require_staff(actor, StaffRole.OPERATIONS)
    current_key()
    # Rotations queue on the first key: which one is newest changes while they wait.
    SigningKey.objects.select_for_update().get(number=1)
    old = current_key()
    old.retired_at, old.encrypted_private_key = timezone.now(), ""
    old.save(update_fields=["retired_at", "encrypted_private_key"])
    new = SigningKey.objects.create(number=old.number + 1, **_new_key())
    summary = f"Replaced signing key {old.number} with key {new.number}."
    add_history(actor, "signing_key.rotated", summary, subject=new.pk, retired=old.key_id, key_id=new.key_id)
    return new


def _new_key() -> dict[str, Any]:
    private, public = envelopes.new_key_pair()
    return {"key_id": envelopes.key_id(public), "public_key_pem": public, "encrypted_private_key": encrypt(private)}
