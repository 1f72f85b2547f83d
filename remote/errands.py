"""One short step outside any job, so that it neither waits for the host's job nor makes the host busy."""

import time
from uuid import uuid4

from remote.agent import Agent, HostFailed, spec_of
from remote.journal import JournalChecker
from remote.steps import Observation, Outcome, Step

_PATIENCE_SECONDS = 15


def new_id() -> str:
    """Stands for a job's id."""
    return f"errand-{uuid4()}"


def run(agent: Agent, errand_id: str, step: Step, *, login: bool = True) -> Outcome:
    """It leaves no folder on the host. Call it in no transaction."""
    checker, deadline = JournalChecker(errand_id, step.name), time.monotonic() + step.timeout + _PATIENCE_SECONDS
    observations: list[Observation] = []
    agent.prepare(step.name)
    agent.start(spec_of(step), login=login)
    while time.monotonic() < deadline:
        news = agent.news(step.name, checker, wait=1)
        observations += [Observation(**entry.data) for entry in news.entries if entry.kind == "observation"]
        if news.ending:
            agent.forget()
            return Outcome(ending=news.ending, detail=news.detail, observations=observations)
    raise HostFailed("The probe started, but did not finish.")
