"""The product as real processes: `rackproof demo`, `serve` and `worker`."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from tests.support.programs import wait_for

RACKPROOF = [sys.executable, "-m", "portal"]


def clean_environment(**settings):
    ours = ("RACKPROOF_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | settings


class Process:
    """One `rackproof` command that stays up, with its output in a file."""

    def __init__(self, arguments, log, **settings):
        self.arguments, self.log, self.settings = arguments, log, settings
        self.start()

    def start(self):
        with self.log.open("a") as output:
            self.process = subprocess.Popen(
                [*RACKPROOF, *map(str, self.arguments)],
                env=clean_environment(**self.settings),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def wait_until(self, condition, what, seconds=180):
        def met():
            assert self.process.poll() is None, self.log.read_text()
            return condition()

        return wait_for(met, what, seconds)

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Api(httpx.Client):
    def __init__(self, url, token):
        headers = {"Authorization": f"Bearer {token}"}
        super().__init__(base_url=f"{url}/api/v1/", headers=headers, timeout=60, trust_env=False)

    def read(self, path):
        response = self.get(path)
        assert response.status_code == 200, response.text
        return response.json()

    def write(self, path, status=201, **body):
        response = self.post(path, json=body)
        assert response.status_code == status, response.text
        return response.json()

    def ended(self, path):
        # Each look takes the portal's processor from the job itself.
        return wait_for(lambda: (job := self.read(path))["ended_at"] and job, f"{path} to end", 180, pause=0.25)


class Demo(Process):
    def __init__(self, folder, port=0):
        self.folder = folder / "data"
        super().__init__(["demo", "--port", port, "--data-dir", self.folder], folder / "demo.log")

    def ready(self):
        self.wait_until((self.folder / "demo.json").exists, "the demo", 400)
        self.info = json.loads((self.folder / "demo.json").read_text())
        self.url = self.info["url"]
        return self

    def api(self, role):
        return Api(self.url, self.info["tokens"][role])


@contextmanager
def running_demo(folder, port=0):
    demo = Demo(folder, port)
    try:
        yield demo.ready()
    finally:
        demo.stop()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    with running_demo(tmp_path_factory.mktemp("demo")) as demo:
        yield demo
