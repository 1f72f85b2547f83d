"""Numbered pages."""

import pytest

from accounts.models import Team
from common.pages import page_of


@pytest.mark.parametrize(
    "asked, number, names",
    [
        ("", 1, ["00", "01"]),
        ("6", 6, ["10", "11"]),
        ("7", 7, ["12", "13"]),
        ("25", 25, ["48"]),
        ("26", 25, ["48"]),
        *((beyond, 25, ["48"]) for beyond in ("0", "-1", "9" * 100)),
        *((nonsense, 1, ["00", "01"]) for nonsense in ("x", "1.5", "²", "9" * 5000)),
    ],
    ids=lambda value: str(value)[:9],
)
def test_every_page_is_reached(db, rf, asked, number, names):
    Team.objects.bulk_create(Team(name=f"{n:02}") for n in range(49))
    page = page_of(rf.get("/", {"page": asked}), Team.objects.order_by("name"), 2)
    assert (page.number, [team.name for team in page]) == (number, names)
    assert page.has_next() == (number < 25)


def test_the_pager_says_how_many_pages_there_are(signed_in, cast):
    Team.objects.bulk_create(Team(name=f"Team {n}") for n in range(1100))
    client = signed_in(cast.operator)
    assert "Page 1 of 23" in client.get("/teams/").text
    assert "Page 20 of 23" in client.get("/teams/?page=20").text
