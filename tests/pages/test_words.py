"""No page, e-mail or PDF shows the backticks of our messages, or the code of an event."""

import re
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

import pytest
from django.template.loader import render_to_string
from django.urls import resolve

from accounts.models import HistoryEntry
from common.templatetags.parts import coded, coded_in, uncoded
from notices.inbox import refreshing
from notices.models import Item
from notices.webhooks.event_types import events_for
from tests.inspections.samples import pdf_pages
from tests.support.qualifying import checks_of

AS_TYPED = {"pre", "textarea", "code", "script"}
OF_A_KIND = 8


class Page(HTMLParser):
    """Its links, and the words that a person sees or hears outside code."""

    def __init__(self, markup):
        super().__init__()
        self.links, self.words, self.depth = [], [], 0
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.depth += tag in AS_TYPED
        self.links += [value for name, value in attributes if (tag, name) == ("a", "href")]
        self.words += [value for name, value in attributes if name in ("title", "aria-label", "alt") and value]

    def handle_endtag(self, tag):
        self.depth -= tag in AS_TYPED

    def handle_data(self, data):
        self.words += [] if self.depth else [" ".join(data.split())]


def pages(client, start):
    queue, seen, kinds = list(start), set(), Counter()
    while queue:
        address = queue.pop(0)
        route = resolve(urlsplit(address).path)
        if (
            address in seen
            or route.namespace
            or route.url_name == "api-reference"
            or kinds[route.url_name] >= OF_A_KIND
        ):
            continue
        seen.add(address)
        kinds[route.url_name] += 1
        answer = client.get(address, follow=True)
        if answer["Content-Type"].startswith("text/html"):
            yield route.url_name, (page := Page(answer.text))
            queue += [urljoin(address, link).partition("#")[0] for link in page.links if link.startswith(("/", "?"))]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Set `a.b` or (`c`).", "Set <code>a.b</code> or (<code>c</code>)."),
        ("It holds `: ` or `{`", "It holds <code>: </code> or <code>{</code>"),
        ("`<script>` & <b>", "<code>&lt;script&gt;</code> &amp; &lt;b&gt;"),
        ("Not `echo `date``.", "Not <code>echo `date`</code>."),
        ("x=`date`, and one ` alone", "x=`date`, and one ` alone"),
        (None, ""),
    ],
)
def test_only_a_quotation_becomes_code(message, shown):
    assert coded(message) == shown


def test_a_criterions_own_command_stays_as_typed():
    assert coded_in("test `cat n` -lt 2 >&2", "result") == "test `cat n` -lt 2 &gt;&amp;2"


def test_without_markup_a_quotation_has_quotation_marks():
    assert uncoded("Set `a` & `b`.") == "Set “a” & “b”."


def test_no_page_mail_or_pdf_shows_backticks_or_event_codes(rental, cast, signed_in):
    export = {"to": "exports", "verify": "true"}
    reference = rental.adopt(rental.run(export=export, rollback=None))
    loosened = rental.run(export=None, loading=None)
    assert "`export`" in checks_of(loosened)["export-read-back"]["reason"]
    rental.post(f"runs/{loosened['id']}/checks/export-read-back/ask/", text="Why?")
    broken = rental.run(export=export, activate="false")
    rental.post(f"{rental.environment}plan-retrieval/", folder="inputs")
    retrieval = rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))
    survey = rental.finish("surveys", rental.post(f"{rental.environment}surveys/", activate="false"))

    rental.post(f"orders/{rental.order.code}/environments/", name="gaps")
    rental.environment = rental.environment.replace("default", "gaps")
    rental.run(export=export | {"verify": "false"})
    with_gap = rental.run(export=None)
    rental.decide(with_gap, "checks/loosened-export/review", verdict="passed")
    rental.decide(with_gap, "checks/export-read-back/accept-gap")
    rental.decide(with_gap, "accept")
    rental.run(export=export | {"verify": "false"})
    refreshing.follow_changes(most=10_000)

    codes = {*events_for(None), *HistoryEntry.objects.values_list("action", flat=True)}
    raw = re.compile("|".join(["`", *map(re.escape, codes)]))
    start = ["/", "/inbox/", f"/runs/{broken['id']}/", f"/surveys/{survey['id']}/", f"/retrievals/{retrieval['id']}/"]
    found, reached = set(), set()
    for person in (cast.customer, cast.approver, cast.operator):
        for kind, page in pages(signed_in(person), start):
            reached.add(kind)
            found |= {f"{kind}: {words}" for words in page.words if raw.search(words)}
    assert reached >= {"order", "environment", "manifest", "run", "run-record", "question", "provider-webhook-add"}

    texts = {"e-mail": [render_to_string("notices/item.txt", {"item": item}) for item in Item.objects.all()]}
    for run in (reference, with_gap):
        pdf = rental.api(cast.customer).get(f"/api/v1/runs/{run['id']}/record/pdf/").getvalue()
        texts.setdefault("PDF", []).extend(pdf_pages(pdf))
    assert "The manifest has no export" in " ".join(" ".join(texts["PDF"]).split())
    found |= {
        f"{kind}: {line}" for kind in texts for text in texts[kind] for line in text.splitlines() if raw.search(line)
    }
    assert not found, "\n".join(sorted(found))
