"""Change records, and criteria that were loosened."""

from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT

OWNED = ALL_THREE | {"owner": "colleague@example.com"}
ANY_FILE = {"name": "Some output", "files": {"files": "*.txt", "min_bytes": 1}}
SIGN_OFF = "checks/loosened-result-all-three/review"


def test_a_criterion_removed_after_it_failed_needs_its_owners_sign_off(rental):
    assert rental.run(run=DROPS_ONE, result=[OWNED])["verdict"] == "failed"
    assert rental.run(result=[OWNED])["loosened"] == []

    version = rental.version(run=DROPS_ONE, result=[ANY_FILE])
    [flagged] = rental.get(f"manifests/{version['id']}/changes/")["loosened"]
    assert flagged["expected"] == "As strict as version 1, which did not pass it"
    run = rental.run_version(version)
    assert (run["verdict"], rental.refusal(run, "accept")) == ("passed", "checks_open")
    rental.decide(run, SIGN_OFF, "customer", 403, verdict="passed")
    assert rental.refusal(run, "checks/loosened-result-all-three/accept-gap", "colleague") == "needs_sign_off"
    rental.decide(run, SIGN_OFF, "colleague", verdict="passed")
    rental.adopt(run)
    assert rental.run(run=DROPS_ONE, result=[ANY_FILE])["loosened"] == []  # it was signed off once


def test_a_criterion_loosened_against_the_reference_is_flagged_and_a_stricter_one_is_not(rental):
    rental.adopt(rental.run(result=[OWNED]))
    stricter = rental.version(result=[OWNED, ANY_FILE])
    assert rental.get(f"manifests/{stricter['id']}/changes/")["loosened"] == []

    run = rental.run(result=[ALL_THREE])  # the same test, taken from its owner
    assert [(check["key"], check["owner"]) for check in run["loosened"]] == [
        ("loosened-result-all-three", "colleague@example.com")
    ]
    rental.decide(run, SIGN_OFF, "colleague", verdict="failed")
    assert rental.refusal(run, "accept") == "checks_open"


def test_the_change_record_shows_what_moved_and_warns_of_a_broad_change(rental):
    rental.adopt(rental.run(data_format="v1", system={"driver": ">=535"}))
    change = {"reason": "faster decoding", "owner": "colleague@example.com"}
    narrow = rental.version(data_format="v2", system={"driver": ">=535"}, change=change)
    record = rental.get(f"manifests/{narrow['id']}/changes/")
    assert (record["reference_version"], record["reason"], record["broad"]) == (1, "faster decoding", [])
    assert [(row["before"], row["after"]) for row in record["changed"]] == [("v1", "v2")]
    assert any(row["after"] == ">=535" for row in record["kept"])

    broad = rental.version(data_format="v2", system={"driver": ">=570"}, change=change)
    assert len(rental.get(f"manifests/{broad['id']}/changes/")["broad"]) == 2


def test_what_its_owner_has_not_passed_cannot_be_dropped_quietly(rental):
    owner = {"owner": "colleague@example.com"}
    first = rental.run(result=[ALL_THREE, LOOKS_RIGHT | owner], missing=[{"item": "licence"} | owner])
    without = f"manifests/{rental.version()['id']}/changes/"
    assert [check["name"] for check in rental.get(without)["loosened"]] == [
        "Loosened: Looks right",
        "Loosened: licence",
    ]
    for key in rental.decide(first, "accept", status=409)["checks"]:
        rental.decide(first, f"checks/{key}/review", "colleague", verdict="passed")
    assert rental.get(without)["loosened"] == []


def test_a_failure_follows_its_application_into_a_new_environment(rental):
    rental.run(run=DROPS_ONE, result=[OWNED])
    rental.post(f"orders/{rental.order.code}/environments/", name="fresh")
    rental.environment = rental.environment.replace("default", "fresh")
    assert rental.refusal(rental.run(run=DROPS_ONE, result=[ANY_FILE]), "accept") == "checks_open"
    rental.post(f"orders/{rental.order.code}/environments/", name="renamed")
    rental.environment = rental.environment.replace("fresh", "renamed")
    renamed = rental.run(application={"name": "final"}, run=f"{DROPS_ONE}  # again", result=[ANY_FILE])
    assert rental.refusal(renamed, "accept") == "checks_open"
    rental.environment = rental.environment.replace("renamed", "other")
    rental.post(f"orders/{rental.order.code}/environments/", name="other")
    other = rental.version(application={"name": "render"}, result=[ANY_FILE])
    assert rental.get(f"manifests/{other['id']}/changes/")["loosened"] == []


def test_a_versions_page_never_compares_it_with_a_later_version(rental, cast, signed_in):
    first = rental.adopt(rental.run(data_format="v1"))["manifest"]
    second = rental.version(data_format="v2")["id"]
    third = rental.adopt(rental.run(data_format="v3"))["manifest"]
    fourth, client = rental.version(data_format="v4")["id"], signed_in(cast.customer)

    def compared(version):
        changes = client.get(f"/manifests/{version}/").context["changes"]
        return changes.reference_version, [(row.before, row.after) for row in changes.changed]

    assert [compared(version) for version in (first, second, third, fourth)] == [
        (None, []),
        (1, [("v1", "v2")]),
        (1, [("v1", "v3")]),
        (3, [("v3", "v4")]),
    ]
