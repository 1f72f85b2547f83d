"""A real server on the loopback interface, beside its load."""

import sys

import pytest

from tests.steps.conftest import Ran
from tests.support.programs import free_port, listening

SERVER = """
import os, socket, sys
listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
print("listening", flush=True)
while True:
    with listener.accept()[0] as client:
        asked = client.recv(9)
        if asked == b"crash\\n":
            sys.exit("out of memory")
        client.sendall(asked)
    if asked == b"close\\n":
        listener.close()
        os.read(os.pipe()[0], 1)
"""
ASK = "ask() { exec 3<>/dev/tcp/127.0.0.1/$PORT && echo $1 >&3 && cat <&3; }; ask"


@pytest.fixture
def serve(bench):
    bench.write("server.py", SERVER)
    port = free_port()

    def run(load=f"{ASK} hello", secret="", **service):
        service = {"start": f"sleep 0.2; {sys.executable} -S server.py", "ready": f"{ASK} ready", **service}
        workload = f'({load}) > "$RACKPROOF_OUTPUT/answer"'
        result = [{"name": "Answered", "files": {"files": "answer", "min_bytes": 6}}]
        secrets = {"secrets": "TOKEN"} if secret else {}
        source = bench.source(run=workload, service=service, env={"PORT": port}, result=result, **secrets)
        run, log = Ran(source, bench.folder), []
        run.complete(lambda step, kind, data: log.append(data.get("text", "")))
        run.log = "".join(log)
        assert run.state == "finished" and not listening(port)
        return run

    return run


def test_the_load_runs_once_the_server_is_ready_and_then_it_is_stopped(serve):
    run = serve()
    assert run.verdict == "passed" and run.ended("execution-service", "passed", "Ready after")
    assert "service | listening\n" in run.log


@pytest.mark.parametrize(
    "service, reason",
    [
        ({"start": "echo no weights; exit 4"}, "exited 4 after"),
        ({"start": "echo no weights; sleep 60", "timeout": "0.5s"}, "not ready within 0.5 s. `ready` last exited 1"),
        ({"start": "echo no weights; sleep 60", "ready": "sleep 0.1; false", "timeout": "0.5s"}, "not ready within"),
        ({"start": "echo no weights; sleep 60 &"}, "must keep running in the foreground"),
    ],
)
@pytest.mark.slow
def test_a_server_that_never_gets_ready_fails_with_its_log(serve, service, reason):
    run = serve(**service)
    assert run.ended("execution-service", "failed", reason) and run.ended("execution-service", "failed", "no weights")
    assert run.ended("execution-finished", "not_checked") and not (run.folder / "output/answer").exists()
    assert run.ended("Answered", "not_checked", "execution failed") and run.verdict == "failed"


@pytest.mark.parametrize("afterwards", ["sleep 600", "echo hello"])
def test_a_server_that_dies_midway_fails_whatever_the_load_does(serve, afterwards):
    run = serve(f"{ASK} crash; {afterwards}")
    assert run.ended("execution-service", "failed", "out of memory") and run.verdict == "failed"


@pytest.mark.slow
def test_a_server_that_lives_but_no_longer_answers_fails(serve):
    assert serve(f"{ASK} close", timeout="3s").ended("execution-service", "failed", "no longer ready")


def test_a_ready_that_passes_without_the_service_proves_nothing(serve):
    run = serve("echo hello", start="sleep 60", ready="true")
    assert run.ended("execution-service", "needs_review", "before the service was started")


def test_the_log_of_a_service_is_masked(serve, monkeypatch):
    monkeypatch.setenv("TOKEN", "sample-token-0123456789")
    run = serve(start="printf $TOKEN; exit 1", secret=True)
    assert run.ended("execution-service", "failed", "***") and "service | ***" in run.log


def test_a_server_left_in_the_background_is_not_killed_in_silence(bench):
    log = []
    run = Ran(bench.source(run=f"sleep 60 & {bench.workload}"), bench.folder)
    run.complete(lambda step, kind, data: log.append(data.get("text", "")))
    assert "a process that it had left running. A server belongs under `service`." in "".join(log)
