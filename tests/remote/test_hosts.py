"""Staff pages and API for hosts, and the events call."""

import pytest
from django.urls import reverse
from django.utils import timezone
from rest_framework.test import APIClient, APIRequestFactory, force_authenticate

from accounts.models import HistoryEntry
from orders.actions import end_rental, record_revocation, record_wipe
from remote import events, jobs, keys
from remote.actions import add_host
from remote.events_api import EventsView
from remote.models import Host, Job
from remote.visits import visit
from tests.remote.script import command
from tests.support.jobs import run_to_end
from tests.support.programs import wait_for

FIELDS = {"name": "gpu-<b>01", "address": "127.0.0.1", "port": 2222, "login": "ubuntu", "python": "python3"}


def api(user):
    client = APIClient()
    client.force_authenticate(user)
    return client


@pytest.fixture
def host(cast):
    return add_host(actor=cast.operator, **FIELDS)


def test_staff_add_a_host_install_its_key_and_test_it(client, cast, openssh):
    client.force_login(cast.operator)
    page = client.post(reverse("host-new"), FIELDS | {"port": openssh.port, "login": openssh.login}, follow=True)
    host = Host.objects.get()
    assert host.public_key in page.text and "gpu-<b>" not in page.text

    test = reverse("host-test-connection", args=[host.pk])
    page = client.post(test, follow=True)
    assert "The key was rejected" in page.text and f"{keys.fingerprint(openssh.host_key)} is now trusted" in page.text
    openssh.authorize(host.public_key)
    assert "Connected as" in client.post(test, follow=True).text
    assert "Last test passed" in client.get(reverse("hosts")).text


def test_staff_accept_a_changed_key_on_its_page(client, cast, host):
    old, new = keys.new_key_pair("")[1], keys.new_key_pair("")[1]
    Host.objects.update(host_key=old, offered_host_key=new)
    client.force_login(cast.operator)
    url = reverse("host-accept-key", args=[host.pk])
    assert url in client.get(host.get_absolute_url()).text
    assert keys.fingerprint(new) in client.get(url).text
    page = client.post(url, {"fingerprint": keys.fingerprint(new), "reason": "Reinstalled."}, follow=True)
    assert Host.objects.get().host_key == new and "Reinstalled." in page.text


@pytest.mark.parametrize(
    "who, look, change, add",
    [("operator", 200, 200, 201), ("billing", 200, 403, 403), ("admin", 404, 404, 403), ("superuser", 404, 404, 403)],
)
def test_only_operations_staff_change_hosts(client, cast, host, who, look, change, add):
    user, url = getattr(cast, who), reverse("api:host", args=[host.pk])
    client.force_login(user)
    assert client.get(host.get_absolute_url()).status_code == api(user).get(url).status_code == look
    assert client.get(reverse("host-edit", args=[host.pk])).status_code == change
    assert api(user).patch(url, {"login": "other"}).status_code == change
    assert (Host.objects.get().login, Host.objects.get().port) == ("other" if change == 200 else "ubuntu", 2222)
    assert api(user).post(reverse("api:hosts"), FIELDS).status_code == add
    assert api(user).get(reverse("api:hosts")).status_code == (200 if look == 200 else 403)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"address": "ubuntu@127.0.0.1:22"}, "without a login or port"),
        ({"python": "python3; true"}, "Python path"),
        ({"login": "two words"}, "user name"),
        ({"jump_address": "127.0.0.1"}, "jump host's login"),
        ({"host_key": "SHA256:abc"}, "cannot be read"),
        ({"host_key": keys.new_key_pair("")[0]}, "private key"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause(cast, change, cause):
    response = api(cast.operator).post(reverse("api:hosts"), FIELDS | change)
    assert response.status_code == 400 and cause in response.json()["detail"]


@pytest.mark.parametrize("form", ["{}", "\ufeff{} root@gpu\r\n", "# scanned\n[127.0.0.1]:2222 {}\n"])
def test_a_host_key_is_read_as_people_paste_it(form):
    key = keys.new_key_pair("")[1]
    assert keys.read_host_key(form.format(key)) == key


def test_the_address_is_fixed_while_a_job_is_active(cast, host, start):
    job, url = start(host=host), reverse("api:host", args=[host.pk])
    assert api(cast.operator).patch(url, {"port": 22}).json()["code"] == "host_busy"
    assert api(cast.operator).patch(url, {"name": "renamed"}).status_code == 200
    jobs.request_cancel(job, "Moving it.")
    assert api(cast.operator).patch(url, {"port": 22}).json()["port"] == 22


def test_staff_give_up_on_a_job_through_page_or_api(client, cast, host, start):
    client.force_login(cast.operator)
    for caller, prefix, status in ((client, "", 302), (api(cast.operator), "api:", 201)):
        job = start(host=host)
        Job.objects.filter(pk=job.pk).update(trouble="The connection timed out.")
        assert "Give up on this job" in client.get(host.get_absolute_url()).text
        url = reverse(f"{prefix}host-job-abandon", args=[host.pk, job.pk])
        assert caller.post(url, {"reason": "No power."}).status_code == status
    listed = api(cast.operator).get(reverse("api:host-jobs", args=[host.pk])).json()["results"]
    assert [row["state"] for row in listed] == ["interrupted"] * 2


def test_events_are_listed_after_a_number(cast, host, start):
    job = start(host=host)
    for word in ("one", "two", "three"):
        events.note(job, word)
    jobs.request_cancel(job, "Enough.")

    class View(EventsView):
        def job_for(self):
            return job

    def get(query):
        request = APIRequestFactory().get(f"/events/?{query}")
        force_authenticate(request, cast.customer)
        return View.as_view()(request)

    page = get("after=1&limit=1").data
    assert [event["data"] for event in page["results"]] == [{"text": "two\n"}] and "after=2" in page["next"]
    page = get("kind=job_ended").data
    assert ([event["number"] for event in page["results"]], page["next"]) == ([4], None)
    assert get("after=x").status_code == 400
    [(_, text)], last, cut = events.log_by_step(job, most=8)
    assert (text, last, cut) == ("o\nthree\n", 3, True)


def test_the_login_is_fixed_from_delivery_until_the_wipe(cast, delivered):
    delivery = delivered.deliveries.get()
    url = reverse("api:host", args=[delivery.host_id])
    assert api(cast.operator).patch(url, {"login": "root"}).json()["code"] == "host_rented"
    end_rental(actor=cast.operator, order=delivered)
    record_revocation(actor=cast.operator, reclaim=delivery.reclaim)
    assert api(cast.operator).patch(url, {"login": "root"}).json()["code"] == "host_reclaiming"
    record_wipe(actor=cast.operator, reclaim=delivery.reclaim, note="Reinstalled.")
    assert api(cast.operator).patch(url, {"login": "root"}).status_code == 200


def test_the_list_is_searched_filtered_and_paged(client, cast, host, closed_host, start):
    closed_host(name="failed", checked_at=timezone.now(), check_cause="refused", check_message="Nothing listens.")
    closed_host(name="rekeyed", offered_host_key=closed_host(name="new", login="render").host_key)
    start(host=closed_host(name="sound", checked_at=timezone.now()))
    client.force_login(cast.billing)
    for query, names in [
        ("q=RENDER", ["new"]),
        ("state=unreachable", ["failed", "rekeyed"]),
        ("state=untested", [host.name, "new"]),
        ("state=working", ["sound"]),
        ("job=busy", ["sound"]),
        ("job=idle&q=e&state=unreachable", ["failed", "rekeyed"]),
        ("job=busy&state=unreachable", []),
    ]:
        assert [row.name for row in client.get(f"/hosts/?{query}").context["page"]] == names
        assert sorted(row["name"] for row in api(cast.billing).get(f"/api/v1/hosts/?{query}").data["results"]) == names
    assert "Nothing listens." in client.get("/hosts/?state=unreachable").text
    assert client.get("/hosts/?q=%00&state=odd&page=x").status_code == 200
    assert api(cast.billing).get("/api/v1/hosts/?state=odd").status_code == 400

    Host.objects.bulk_create(Host(name=f"rack-{number:02}") for number in range(51))
    assert "?q=rack&amp;page=2" in client.get("/hosts/?q=rack").text
    assert [row.name for row in client.get("/hosts/?q=rack&page=2").context["page"]] == ["rack-50"]


def test_a_host_is_unreachable_from_a_jobs_third_failure_until_it_answers(client, cast, openssh, ssh_host, start):
    def told():
        entries = HistoryEntry.objects.filter(subject=ssh_host.pk, action__endswith="reachable")
        return list(entries.order_by("created_at").values_list("action", flat=True))

    openssh.stop()
    job = start(command("true"))
    for failures in range(1, 5):
        wait_for(lambda n=failures: not visit(job.pk) and Job.objects.get().failed_connections == n, "a failure")
        assert (Host.objects.unreachable().exists(), told()) == (failures > 2, ["host.unreachable"] * (failures > 2))
    assert "refused" in Host.objects.unreachable().get().why_unreachable
    client.force_login(cast.operator)
    assert "Find out why a job cannot reach this host" in client.get(ssh_host.get_absolute_url()).text
    openssh.start()
    assert run_to_end(job.pk).state == "finished"
    assert (Host.objects.unreachable().exists(), told()) == (False, ["host.unreachable", "host.reachable"])
