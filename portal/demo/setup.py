"""Fill a running portal with the demo, and tell people and scripts where it is."""

from django.conf import settings

from portal.demo.fleet import Fleet
from portal.demo.inspections import issue_sample_reports
from portal.demo.people import People, sample_tokens, sign_in_link, write_privately
from portal.demo.rack import fail_one_server, rented_rack
from portal.demo.story import play, rented
from portal.demo.unfinished import leave_work

ROLES = {
    "customer": "orders, runs and accepts",
    "colleague": "the customer's teammate",
    "approver": "staff: adopts and rolls back",
    "operator": "staff: inspects, delivers, confirms payment",
    "outsider": "another team",
}


def say(text: str) -> None:
    print(text, flush=True)


def welcome(people: People) -> None:
    say(f"Rackproof's demo is at {settings.SITE_URL}, with its data in {settings.DATA_DIR}.")
    say("Its GPUs are simulated. Its workloads are real: they run on this machine as you, unsandboxed.\n")
    for role, user in people.by_role.items():
        say(f"Sign in as the {role} ({ROLES[role]}):\n  {sign_in_link(user)}")


def fill(people: People, fleet: Fleet) -> None:
    say("\nInspecting the sample units.")
    fail_one_server(people.operator, fleet.rack)
    issue_sample_reports(people.operator, fleet.units)
    story_host, free_host = fleet.rentable["pair-01"], fleet.rentable["pair-02"]
    rack = rented_rack(people, fleet)
    story = rented(people, story_host, paid=True)
    free = rented(people, free_host, paid=False)
    workdir = free_host.home / "work"
    workdir.mkdir(exist_ok=True)

    say(f"Playing the story on order {story.code}: {settings.SITE_URL}{story.get_absolute_url()}")
    play(people, story, story_host.home, say)
    leave_work(people, fleet, story, story_host.home)
    facts = {
        "url": settings.SITE_URL,
        "tokens": sample_tokens(people, settings.DATA_DIR / "keys" / "demo-tokens.json"),
        "order": free.code,
        "workdir": str(workdir),
        "story_order": story.code,
        "automatic_offer": str(fleet.automatic.offer_id),
        "rack_order": rack.code,
        "rack_workdir": str(fleet.rack_workdir),
        "sign_in": {role: sign_in_link(user) for role, user in people.by_role.items()},
    }
    write_privately(settings.DATA_DIR / "demo.json", facts)
    say(f"\nReady. Order {free.code} is yours to try; its host works in {workdir}. Ctrl-C stops the demo.")
