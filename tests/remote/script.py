"""A kind of job that runs given steps and keeps their outcomes, and ways to watch the host's processes."""

from pathlib import Path

from remote.steps import PlannedStep, Shell, Step
from tests.support.programs import wait_for

# A background child, one in its own session, and one that also drops its environment and ignores SIGTERM.
DAEMONS = """
sleep 120 & echo $! >> pids
(setsid sleep 120 & echo $! >> pids)
(setsid env -i /bin/sh -c 'trap "" TERM; echo $$ >> pids; exec sleep 120' &)
until [ $(wc -l < pids) = 3 ]; do sleep 0.02; done
"""
UNTIL_GO = "until [ -e go ]; do sleep 0.02; done"


def command(line, name="work", timeout=60, **shell):
    return Step(name=name, task="command", arguments={"command": line}, shell=Shell(**shell), timeout=timeout)


def python(code, name="work", timeout=60, **shell):
    """A step whose task is this code, with `step` in scope."""
    return Step(name=name, task="code", arguments={"code": code}, shell=Shell(**shell), timeout=timeout)


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def numbers_in(path, count):
    wait_for(lambda: path.exists() and len(path.read_text().split()) >= count, path.name)
    return [int(word) for word in path.read_text().split()]


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


class Script:
    def __init__(self):
        self.steps, self.stored, self.ended = [], [], []

    @property
    def plan(self):
        return [PlannedStep(step.name) for step in self.steps]

    def request(self, job, name):
        return next(step for step in self.steps if step.name == name)

    def judge(self, job, step, outcome):
        return outcome

    def store(self, job, step, judged):
        self.stored.append(judged)

    def job_ended(self, job):
        self.ended.append(job.state)
