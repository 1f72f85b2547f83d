"""The `turns` field of an order, an environment or a run."""

from collections.abc import Callable, Iterable
from typing import Any

from django.conf import settings
from rest_framework import serializers
from rest_framework.fields import SkipField

from orders.whose_turn import Reader, Turn


class TurnSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="As in the inbox, or `ssh_key`, `manifest` or `run` for a suggestion.")
    text = serializers.CharField()
    detail = serializers.CharField()
    who = serializers.CharField(help_text="Who may do it, in words.")
    mine = serializers.BooleanField(help_text="Whether you may do it now.")
    blocked = serializers.CharField(help_text="Why nobody can do it yet, or empty.")
    url = serializers.CharField(help_text="The page on which to act.")


class TurnsField(serializers.ListSerializer):
    def __init__(self, turns_of: Callable[[Any], Iterable[Turn]]) -> None:
        super().__init__(child=TurnSerializer(), required=False, help_text="What is open on it. Lists leave it out.")
        self._turns_of = turns_of

    def get_attribute(self, instance: Any) -> list[dict[str, object]]:
        if self.root is not self.parent:  # each row would take queries of its own
            raise SkipField
        reader = Reader(self.context["request"].user)
        return [
            vars(turn) | {"who": turn.who.name, "mine": reader.may(turn), "url": settings.SITE_URL + turn.link}
            for turn in self._turns_of(instance)
        ]
