"""API tokens."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.history import add_history
from accounts.models import Token, User
from accounts.secrets import TOKEN_PREFIX, digest_of, new_secret
from accounts.sockets import user_group
from common.errors import BadInput, Forbidden
from common.live import announce

USUAL_TOKEN_DAYS = 90
MAX_TOKEN_DAYS = 366


@transaction.atomic
def create_token(
    *, actor: User, name: str, days: int = USUAL_TOKEN_DAYS, read_only: bool = False, not_after: datetime | None = None
) -> tuple[Token, str]:
    """The token and its secret, which cannot be had again."""
    if not 1 <= days <= MAX_TOKEN_DAYS:
        raise BadInput("invalid_token_life", f"A token lasts from 1 to {MAX_TOKEN_DAYS} days.")
    secret = new_secret(TOKEN_PREFIX)
    expires_at = timezone.now() + timedelta(days=days)
    token = Token.objects.create(
        user=actor,
        name=name,
        digest=digest_of(secret),
        hint=secret[:10],
        read_only=read_only,
        expires_at=min(expires_at, not_after or expires_at),
    )
    add_history(actor, "token.created", f"Created the API token “{name}”.", subject=actor.pk, token=str(token.pk))
    return token, secret


@transaction.atomic
def revoke_token(*, actor: User, token: Token) -> Token:
    if token.user_id != actor.pk:
        raise Forbidden("not_your_token", "Only its owner can revoke a token.")
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        add_history(
            actor, "token.revoked", f"Revoked the API token “{token.name}”.", subject=actor.pk, token=str(token.pk)
        )
        announce(user_group(actor), kind="recheck")
    token.refresh_from_db()
    return token


def active_tokens(user: User) -> QuerySet[Token]:
    return user.tokens.filter(revoked_at=None, expires_at__gt=timezone.now()).order_by("created_at")


@transaction.atomic
def revoke_all_tokens(*, actor: User) -> list[Token]:
    return [revoke_token(actor=actor, token=token) for token in active_tokens(actor)]
