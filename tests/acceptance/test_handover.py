"""The launch review and the handover."""


def test_an_open_question_holds_the_handover(rental):
    launch = "Start tmux, then run make campaign."
    earlier = f"manifests/{rental.version(launch=launch)['id']}/"
    version = rental.version(launch=launch)
    path = f"manifests/{version['id']}/"

    def held():
        return rental.post(f"{path}hand-over/", status=409, text="Yours now.")["code"]

    assert held() == "launch_not_reviewed"
    rental.post(f"{path}approve-launch/", "customer", 403, text="I wrote it, and it is fine.")
    rental.post(f"{path}approve-launch/", "viewer", 403, text="Fine.")
    saved_again = rental.version("colleague", launch=launch)
    rental.post(f"manifests/{saved_again['id']}/approve-launch/", "customer", 403, text="It is not mine any more.")
    question = rental.post(f"{earlier}launch-questions/", "colleague", text="Which tmux session?")
    assert rental.post(f"{path}approve-launch/", "admin", 409, text="Fine.")["code"] == held() == "question_open"
    rental.post(f"launch-questions/{question['id']}/answer/", text="The one named campaign.")
    rental.post(f"launch-questions/{question['id']}/answer/", status=409, text="Again.")
    rental.post(f"{path}approve-launch/", "colleague", text="I launched it myself.")
    assert held() == "not_the_reference"

    rental.adopt(rental.run_version(version))
    late = rental.post(f"{path}launch-questions/", "admin", text="And after a reboot?")
    assert held() == "question_open"
    rental.post(f"launch-questions/{late['id']}/answer/", text="The same.")
    assert held() == "launch_not_reviewed"  # the author's own answer settles nothing
    rental.post(f"{path}approve-launch/", "admin", text="That will do.")
    rental.post(f"{path}hand-over/", "colleague", 403, text="Mine now.")
    rental.post(f"{path}hand-over/", text="The night shift operates it.")
    assert rental.get(f"{path}launch-review/")["handover"]["written_by"] == "customer@example.com"
