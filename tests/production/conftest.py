import subprocess
import sys

import pytest
from django.core.cache import cache

from tests.support.portal import RACKPROOF, clean_environment
from tests.support.programs import free_port, listening, wait_for


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()
    yield
    cache.clear()


@pytest.fixture
def rackproof(tmp_path):
    """Run a command to its end, on a data folder of this test unless the settings name another."""

    def run(*arguments, **settings):
        environment = clean_environment(**{"RACKPROOF_DATA_DIR": str(tmp_path / "data")} | settings)
        command = [*RACKPROOF, *map(str, arguments)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)

    return run


@pytest.fixture
def bucket(monkeypatch):
    """The settings of an empty bucket on moto's S3 server."""
    import boto3

    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: listening(port), "the S3 server")
            endpoint = f"http://127.0.0.1:{port}"
            keys = {"aws_access_key_id": "sample", "aws_secret_access_key": "sample-secret"}
            boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket="sample")
            yield {
                "RACKPROOF_S3_BUCKET": "sample",
                "RACKPROOF_S3_PREFIX": "portal",
                "RACKPROOF_S3_ENDPOINT": endpoint,
                "RACKPROOF_S3_ACCESS_KEY": "sample",
                "RACKPROOF_S3_SECRET_KEY": "sample-secret",
            }
        finally:
            server.terminate()
