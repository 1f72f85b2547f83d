import pytest

from remote import bundle, connections, jobs, visits
from remote.job_kinds import JOB_KINDS
from remote.local import LocalProbe
from tests.remote.script import Script

_CODE_TASK = b"def run(step):\n    exec(step.arguments['code'], {'step': step})\n"


@pytest.fixture(scope="session")
def bundle_with_code_task():
    return bundle.pack(bundle.sources() | {f"{bundle.PACKAGE}/tasks/code.py": _CODE_TASK})


@pytest.fixture(autouse=True)
def code_task(monkeypatch, bundle_with_code_task):
    monkeypatch.setattr(bundle, "current", lambda: bundle_with_code_task)


@pytest.fixture
def probe(tmp_path, monkeypatch, with_probe, code_task):
    """A local probe whose `~` is tmp_path."""
    monkeypatch.setenv("HOME", str(tmp_path))
    with LocalProbe(with_probe(tmp_path / "probe"), "job-1") as local:
        yield local


@pytest.fixture
def script(monkeypatch):
    script = Script()
    monkeypatch.setitem(JOB_KINDS, "script", lambda: script)
    monkeypatch.setattr(visits, "_VISIT_SECONDS", 0.2)
    return script


@pytest.fixture
def start(script, cast, request, system_programs):
    """Create a job of these steps, on `ssh_host` unless another host is named."""
    created = []

    def start(*steps, host=None, **options):
        script.steps = list(steps)
        host = host or request.getfixturevalue("ssh_host")
        created.append(jobs.create_job(kind="script", plan=script.plan, host=host, team=cast.team, **options))
        return created[-1]

    yield start
    for job in created:
        connections.drop(job.pk)
