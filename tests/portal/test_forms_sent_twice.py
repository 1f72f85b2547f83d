"""A double click or a reload sends a form twice, and it acts once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import resolve, reverse

from accounts import sent_forms
from accounts.models import SentForm, Token
from orders import actions
from orders.models import Order
from tests.portal.test_isolation import row_counts, world  # noqa: F401
from tests.portal.walking import routes, values_for
from tests.support.programs import free_port

TYPED = {"email": "twice@example.com", "number": "1", "url": f"https://127.0.0.1:{free_port()}/", "file": None}


class Forms(HTMLParser):
    """A page's POST forms as (action, values), with something typed wherever it is required."""

    def __init__(self, page):
        super().__init__()
        self.found, self._values, self._open = [], {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name"), given.get("type")
        if tag == "form":
            self._values = {}
            if given.get("method") == "post":
                self.found.append((given.get("action"), self._values))
        elif tag in ("select", "textarea"):
            self._open = (tag, name)
            if tag == "textarea":
                self._values[name] = "twice" if "required" in given else ""
        elif tag == "option" and given["value"] and ("selected" in given or self._open[1] not in self._values):
            self._values[self._open[1]] = given["value"]
        elif kind in ("radio", "checkbox"):
            if "checked" in given or ("required" in given and name not in self._values):
                self._values[name] = given.get("value", "on")
        elif tag == "input" and name and (typed := TYPED.get(kind, "twice")):
            self._values[name] = given.get("value") or (typed if "required" in given else "")

    def handle_data(self, text):
        if self._open and self._open[0] == "textarea" and text.strip():
            self._values[self._open[1]] = text.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag == "textarea":
            self._open = None


def browser_of(user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    return client


def form_on(client, link):
    """The last, which follows the menu's."""
    return Forms(client.get(link).text).found[-1][1]


@pytest.mark.slow
def test_no_form_on_any_page_acts_twice(world, cast):  # noqa: F811
    acted, tried = set(), set()
    for user in (cast.admin, cast.operator, cast.billing):
        client = browser_of(user)
        for name, route in routes():
            if name.startswith("api:") or name == "no-such-call":
                continue
            link = reverse(name, kwargs=values_for(route, world))
            page = client.get(link)
            for action, values in Forms(page.text).found if "html" in page.get("Content-Type", "") else []:
                target = resolve((action := action or link).partition("?")[0]).url_name
                assert len(values["csrfmiddlewaretoken"]) == 64, target
                if target in acted | sent_forms.SIGN_INS or (user, action) in tried:
                    continue
                tried.add((user, action))
                with transaction.atomic():
                    before = row_counts()
                    first, after = client.post(action, values), row_counts()
                    second = client.post(action, values)
                    assert row_counts() == after, target
                    assert max(first.status_code, second.status_code) < 500, target
                    if after[SentForm] > before[SentForm]:
                        acted.add(target)
                        assert second.get("Location") == first.get("Location"), target
                    else:
                        assert (after, second.status_code) == (before, first.status_code), target
                    transaction.set_rollback(True)
    assert acted >= {"offer-order", "manifest-new", "token-add", "team-invite", "team-add", "order-renew"}
    assert len(acted) > 30


def test_a_reloaded_secret_is_neither_made_nor_shown_again(cast):
    client, link = browser_of(cast.customer), reverse("token-add")
    form = form_on(client, link)
    secret = client.post(link, form).context["secret"]
    again = client.post(link, form)
    assert (again.status_code, secret in again.text, Token.objects.count()) == (409, False, 1)
    assert "cannot be shown again" in again.text


def test_a_fresh_page_other_values_or_another_file_act_again(cast, order):
    client, link = browser_of(cast.customer), reverse("token-add")
    form = form_on(client, link)
    for values in (form, form | {"name": "other"}, form_on(client, link)):
        assert client.post(link, values).status_code == 201
    link = reverse("manifest-new", args=[order.code, "default"])
    form = form_on(client, link)
    for comment in ("one", "one", "two"):
        upload = SimpleUploadedFile("manifest.yaml", f"{form['source']}\n# {comment}\n".encode())
        assert client.post(link, form | {"file": upload}).status_code == 302
    assert order.environments.get().versions.count() == 2


def test_a_refused_form_or_button_can_be_sent_again(cast, order):
    client = browser_of(cast.customer)
    token = {"csrfmiddlewaretoken": form_on(client, f"/orders/{order}/payment/")["csrfmiddlewaretoken"]}
    for verb in ("signal-payment", "cancel"):
        for state in ("cancelled", "waiting"):
            Order.objects.update(provisioning=state)
            client.post(f"/orders/{order.code}/{verb}/", token)
    assert Order.objects.values_list("payment", "provisioning").get() == ("signalled", "cancelled")


def test_a_form_whose_process_died_is_not_carried_out_again(cast, monkeypatch):
    monkeypatch.setattr(sent_forms, "MAX_WAIT_SECONDS", 0)
    client, link = browser_of(cast.customer), reverse("token-add")
    client.post(link, form := form_on(client, link))
    SentForm.objects.update(status=None)
    assert "still under way or broke off" in client.post(link, form).text
    assert Token.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_second_click_waits_for_the_first_and_goes_to_the_same_order(cast, offer, monkeypatch):
    client, link = browser_of(cast.customer), reverse("offer-order", args=[offer.pk])
    form, waiting, place, sleep = form_on(client, link), threading.Event(), actions.place_order, sent_forms.sleep
    monkeypatch.setattr(sent_forms, "sleep", lambda seconds: (waiting.set(), sleep(seconds)))
    monkeypatch.setattr(actions, "place_order", lambda **given: waiting.wait(60) and place(**given))

    def click(_):
        tab = Client(enforce_csrf_checks=True)
        tab.cookies.update(client.cookies)
        try:
            return tab.post(link, form)["Location"]
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(click, range(2))) == [Order.objects.get().get_absolute_url()] * 2
