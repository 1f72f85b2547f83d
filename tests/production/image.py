"""Build deploy/Dockerfile and start it. `make test-image` runs this; its name keeps it out of the other targets."""

import json
import re
import shutil
import ssl
import subprocess
from pathlib import Path

import pytest
import yaml
from packaging.utils import canonicalize_name

from tests.support.programs import need, wait_for

ROOT = Path(__file__).parents[2]
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
FETCH = "import sys, urllib.request as web; print(web.urlopen('http://127.0.0.1:8000' + sys.argv[1]).read().decode())"


@pytest.fixture
def image(podman, tmp_path):
    """On a Debian made here, so that no registry is needed."""
    root, packages = tmp_path / "root", "--include=python3,python3-venv,ca-certificates"
    subprocess.run([need("debootstrap"), "--variant=minbase", packages, "bookworm", root], check=True)
    shutil.copyfile(ssl.get_default_verify_paths().cafile, f"{root}{CERTIFICATES}")  # pip trusts what this machine does
    subprocess.run(["tar", "-cf", tmp_path / "root.tar", "-C", root, "."], check=True)
    settings = ["--change=ENV=PATH=/usr/sbin:/usr/bin", f"--change=ENV=PIP_CERT={CERTIFICATES}"]
    podman("import", *settings, tmp_path / "root.tar", "localhost/debian")
    dockerfile = ROOT / "deploy" / "Dockerfile"
    options = ["--network=host", "--build-arg=BASE=localhost/debian", f"--ignorefile={dockerfile}.dockerignore"]
    podman("build", *options, "--file", dockerfile, "--tag", "localhost/rackproof", ROOT)
    yield "localhost/rackproof"
    podman("rm", "--all", "--force", "--volumes")


@pytest.mark.timeout(1800)
def test_the_image_holds_the_pinned_versions_and_serves(image, podman):
    def fetch(path):
        return podman("exec", "web", "python", "-c", FETCH, path)

    def started(times):
        wait_for(lambda: podman("logs", "web").count("Rackproof is at") == times, "the portal", 300)
        wait_for(lambda: json.loads(fetch("/readyz"))["status"] == "ok", "every part", 120)

    web = yaml.safe_load((ROOT / "deploy" / "compose.yaml").read_text())["services"]["web"]
    confined = ["--read-only", "--read-only-tmpfs=false", "--cap-drop=ALL", "--volume=/tmp"]  # as in compose.yaml
    podman("run", "--detach", "--name=web", *confined, image)
    started(1)
    podman("exec", "web", *web["healthcheck"]["test"][1:])
    assert podman("exec", "web", "id", "-u") == "10001"
    assert fetch(re.search(r"/static/[^\"]+\.css", fetch("/accounts/login/"))[0])
    assert "Saved" in podman("exec", "web", "rackproof", "backup", "/tmp/backup.zip")

    pinned = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    listed = json.loads(podman("exec", "web", "pip", "list", "--format=json"))
    installed = {canonicalize_name(package["name"]): package["version"] for package in listed}
    assert {name for name in installed if installed[name] != pinned.get(name)} <= {"pip", "setuptools", "rackproof"}
    assert "django" in installed and "pytest" not in installed

    key = podman("exec", "web", "cat", "keys/encryption")
    podman("stop", "--time=60", "web")
    assert podman("inspect", "--format={{.State.ExitCode}}", "web") == "0"
    podman("start", "web")
    started(2)
    assert podman("exec", "web", "cat", "keys/encryption") == key
