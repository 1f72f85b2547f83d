"""Whether a run, as the API or `rackproof check` gives it, is a pass that a CI job may rely on."""

from collections.abc import Mapping
from typing import Any

from common.text import counted, listed
from common.verdicts import Verdict

Run = Mapping[str, Any]
ENDED = ("finished", "cancelled", "interrupted")
# A run may have more, so this never grows: an answer that lacks one of them is not a whole run.
_IN_EVERY_RUN = {"scope", "inventory", "access", "loading", "execution", "result", "export"}
# Any other refusal counts, also one that a later portal adds.
_SAID_BY_THE_RUN = ("checks_open", "workload_did_not_run", "trial_run")


def shown_steps(run: Run) -> list[Mapping[str, Any]]:
    return [*run["steps"], *filter(None, [run.get("rollback_check")])]


def required_checks(run: Run) -> list[Mapping[str, Any]]:
    return [check for step in run["steps"] for check in step["checks"] if check["required"]]


def is_settled(loosened: Mapping[str, Any]) -> bool:
    return loosened.get("resolution") in ("passed", "reviewed", "gap", "not_required")


def way_back_unproven(run: Run) -> bool:
    return bool(run.get("rollback_check")) and run["rollback_check"]["verdict"] != Verdict.PASSED


def unsigned(run: Run) -> list[str]:
    return [check["name"] for check in run.get("loosened", ()) if not is_settled(check)]


def reservations(run: Run, *, strict: bool = True) -> list[str]:
    """What keeps a run from being a pass, whatever its checks say. Nobody can sign off a trial's loosening."""
    found = []
    if run["state"] != "finished":
        tense = "was" if run["state"] in ENDED else "is still"
        found.append(f"The run {tense} {run['state']}. {run.get('reason', '')}".strip())
    if run.get("diagnostic"):
        found.append("This was a diagnostic run: it qualifies nothing.")
    if strict and not run.get("trial") and (loosened := unsigned(run)):
        count = counted(len(loosened), "loosened criterion awaits", "loosened criteria await")
        found.append(f"{count} review: {listed(loosened, 5)}.")
    if run.get("stale"):
        found.append(f"The run is stale. {run['stale']}")
    if run.get("acceptance") == "rejected":
        found.append("The acceptance owner rejected this run.")
    if (refusal := run.get("refusal")) and refusal["code"] not in _SAID_BY_THE_RUN and not found:
        found.append(refusal["detail"])
    return found


def objections(run: Run, *, strict: bool = True) -> list[str]:
    """Empty only for an earned pass. The verdict is believed only with the checks that it rests on."""
    found = reservations(run, strict=strict)
    required = required_checks(run)
    if held := [check["name"] for check in required if check["verdict"] != Verdict.PASSED]:
        found.append(f"{counted(len(held), 'required check')} did not pass: {listed(held, 5)}.")
    elif run["verdict"] != Verdict.PASSED or not required or not _is_whole(run):
        found.append("The run has not shown a pass of all its steps.")
    return found


def _is_whole(run: Run) -> bool:
    checks = {step["name"]: step["checks"] for step in run["steps"]}
    return checks.keys() >= _IN_EVERY_RUN and all(checks.values())
