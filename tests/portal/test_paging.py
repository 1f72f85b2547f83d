"""Numbered pages, of which only the next few are counted."""

import pytest

from accounts.models import Tenant
from common.pages import page_of


@pytest.mark.parametrize(
    "asked, number, total, names",
    [
        ("", 1, "20+", ["00", "01"]),
        ("6", 6, "25+", ["10", "11"]),
        ("7", 7, "25", ["12", "13"]),
        ("25", 25, "25", ["48"]),
        ("26", 25, "25", ["48"]),
        ("9" * 5000, 25, "25", ["48"]),
        *((nonsense, 1, "20+", ["00", "01"]) for nonsense in ("0", "-1", "x", "1.5", "²")),
    ],
    ids=lambda value: str(value)[:9],
)
def test_every_page_is_reached_though_not_all_are_counted(db, rf, asked, number, total, names):
    Tenant.objects.bulk_create(Tenant(name=f"{n:02}") for n in range(49))
    page = page_of(rf.get("/", {"page": asked}), Tenant.objects.order_by("name"), 2)
    assert (page.number, page.paginator.total, [team.name for team in page]) == (number, total, names)
    assert page.has_next() == (number < 25)


def test_the_pager_says_that_there_are_more(signed_in, cast):
    Tenant.objects.bulk_create(Tenant(name=f"Team {n}") for n in range(1100))
    client = signed_in(cast.operator)
    assert "Page 1 of 20+" in client.get("/teams/").text
    assert "Page 20 of 23" in client.get("/teams/?page=20").text
