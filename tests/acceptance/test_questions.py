"""A discrepancy becomes a question that staff answer, and members ask for rollbacks."""

from acceptance.status.overview import acceptance_states
from orders.actions import replace_host


def test_a_wrong_card_becomes_a_question_on_the_order(rental, machine, simulated_gpus, signed_in, cast):
    rental.server.set_environment(simulated_gpus(machine.with_gpu(1, model="NVIDIA H100 PCIe")))
    run = rental.run()
    order_page, ask = rental.order.get_absolute_url(), f"runs/{run['id']}/checks/scope-model/ask/"
    assert f'href="/{ask}"' in signed_in(cast.customer).get(order_page).text
    rental.post(ask, "viewer", 403)
    question = rental.post(ask)
    assert "H100 SXM" in question["expected"]
    assert "H100 PCIe" in question["observed"]
    assert question["answer"] is None

    path = f"questions/{question['id']}/"
    rental.post(f"{path}answer/", "admin", 403, text="It is fine.")
    assert signed_in(cast.customer).post(f"/{path}", {"text": "It is fine."}).status_code == 403
    assert signed_in(cast.operator).post(f"/{path}", {"text": "We swap it <today>."}).url == f"{order_page}questions/"
    rental.post(f"{path}answer/", "operator", 409, text="Or tomorrow.")
    assert "We swap it &lt;today&gt;." in signed_in(cast.viewer).get(f"{order_page}questions/").text
    assert rental.get(path)["answer"]["answered_by"] == "operator@example.com"
    assert rental.refusal(run, "accept") == "checks_open"  # an answer passes nothing


def test_a_member_asks_for_a_rollback_and_the_switch_owner_decides(rental, signed_in, cast):
    def post(verb, who, status=201):
        return rental.post(f"{rental.environment}{verb}/", who, status, reason="Frames flicker.")

    rental.adopt(rental.run())
    assert post("request-rollback", "colleague", 409)["code"] == "no_earlier_adoption"
    rental.adopt(rental.run(data_format="v2"))
    post("request-rollback", "viewer", 403)
    assert post("request-rollback", "colleague")["from_version"] == 2
    assert post("request-rollback", "customer", 409)["code"] == "already_requested"
    assert rental.get(rental.environment)["reference_version"] == 2
    screen = signed_in(cast.approver).get(f"/{rental.environment}rollback/").text
    assert "Frames flicker." in screen
    assert "The change that this undoes" in screen

    post("decline-rollback", "colleague", 403)
    assert post("decline-rollback", "approver")["declined"] == "Frames flicker."
    assert rental.get(rental.environment)["rollback_request"] is None
    post("request-rollback", "colleague")
    post("rollback", "approver")
    assert rental.get(rental.environment)["rollback_request"] is None
    assert post("decline-rollback", "approver", 409)["code"] == "not_requested"


def test_acceptance_is_an_orders_third_fact(rental, cast, closed_host, django_assert_num_queries):
    def state():
        with django_assert_num_queries(1):
            return acceptance_states([rental.order.pk])[rental.order.pk]

    assert state() == "not_started"
    run = rental.run()
    assert state() == "in_progress"
    rental.decide(run, "accept")
    assert state() == "accepted"
    rental.decide(run, "adopt", "approver", tasks=["nightly"])
    assert state() == "accepted"
    replace_host(actor=cast.operator, order=rental.order, host=closed_host(), reason="A fan failed.")
    assert state() == "stale"
