OWNED = """
question question-ask check-ask api:questions api:question api:question-answer api:check-ask
questions environment-versions environment-runs environment-switches
rollback-request rollback-decline api:rollback-request api:rollback-decline
"""


def values(rental, world):
    return {"questions/pk": rental.post(f"runs/{world['runs/pk']}/checks/scope-model/ask/")["id"]}
