"""`make release-sample`: play the demo and more, and keep its backup, answers and surfaces in samples/VERSION.

It runs under `unshare`, as `nobody` on `sample-host`, so that the sample holds no name from the machine that made it.
"""

import io
import json
import os
import pwd
import re
import shutil
import socket
import subprocess
import sys
import threading
import traceback
import venv
import zipfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from PIL import Image

from portal.processes import server
from portal.processes.startup import load_django
from tests.releases import SAMPLES
from tests.support.portal import RACKPROOF

FOLDER = Path("/tmp/rackproof-sample")
MADE = FOLDER / "made"
LOCAL_MANIFEST = """format: 1
application: {name: count}
workdir: .
execution:
  run: cd "$RACKPROOF_OUTPUT" && for n in 1 2 3; do echo $n > $n.txt; done && echo '{"total":6}' > sum.json
  gpus: 0
result:
  - name: All three
    identifiers: {files: "*.txt", expect: "1..3"}
  - name: Same files
    identical: {files: "*.txt"}
  - name: Same total
    number: {file: sum.json, field: total, equals: reference}
export: {to: exports}
"""


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    MADE.mkdir(parents=True)
    (FOLDER / "data/keys").mkdir(parents=True)
    unshared = ["unshare", "--user", "--map-user=65534", "--map-group=65534", "--keep-caps", "--uts"]
    settings = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(FOLDER),
        "RACKPROOF_DEMO": "1",
        "RACKPROOF_DATA_DIR": str(FOLDER / "data"),
        "RACKPROOF_SECRET_KEY": "a-sample-secret-key-that-protects-nothing-0123456789",
        "RACKPROOF_ENCRYPTION_KEY": "a-sample-encryption-key-that-protects-nothing-0123456789",
        "RACKPROOF_WEBHOOK_NETWORKS": "127.0.0.1/32",
    }
    subprocess.run([*unshared, sys.executable, "-m", __spec__.name, "inside"], env=settings, check=True)
    subprocess.run([sys.executable, "-m", "tests.releases.surfaces", MADE], check=True)
    refuse_local_names()
    target = SAMPLES / version("rackproof")
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(MADE, target, copy_function=shutil.copyfile)
    shutil.rmtree(FOLDER)
    print(f"Wrote {target}.")


def inside():
    socket.sethostname("sample-host")
    venv.create(FOLDER / "python", symlinks=True)  # with no packages, for the hosts' inventories
    os.environ["PATH"] = f"{FOLDER}/python/bin:{os.environ['PATH']}"
    save_a_local_run()

    listener = server.listen("127.0.0.1", 0)
    os.environ["RACKPROOF_URL"] = f"http://127.0.0.1:{listener.getsockname()[1]}"
    load_django()
    server.migrate()

    def fill_and_leave():
        try:
            fill()
        except Exception:
            traceback.print_exc()
            server.leave(1)
        server.leave(0)

    threading.Thread(target=fill_and_leave, daemon=True).start()
    server.serve(listener)


def save_a_local_run():
    (FOLDER / "local").mkdir()
    for folder in (MADE, FOLDER / "local"):
        (folder / "manifest.yaml").write_text(LOCAL_MANIFEST)
    done = subprocess.run([*RACKPROOF, "check", FOLDER / "local/manifest.yaml", "--json"], capture_output=True)
    assert json.loads(done.stdout)["verdict"] == "needs_review", done.stderr  # it has no reference yet
    (MADE / "run.json").write_bytes(done.stdout)


def fill():
    from portal.demo import fleet, inspections, setup
    from portal.demo.people import sample_people
    from remote.simulated import gpus
    from remote.simulated.server import SimulatedHosts
    from tests.releases import answers, beyond_the_demo

    # Fewer cards and smaller pictures than the demo's, since each release adds a sample to the repository.
    machines = [
        (gpus.sound("pair-01", count=2), gpus.sound("pair-02", count=2)),
        (gpus.sound("h100-01", count=4).with_gpu(1, corrected=412, uncorrected=2, xid=48),),
        (gpus.amd("mi300-01", count=2),),
        (gpus.sound("rack-lot-01", count=4),),
    ]
    fleet.OFFERS = [replace(offer, machines=its) for offer, its in zip(fleet.OFFERS, machines, strict=True)]
    Image.new("RGB", (48, 32), "teal").save(picture := io.BytesIO(), "PNG")
    inspections._drawing = lambda unit, side: picture.getvalue() + side.encode()

    people = sample_people()
    hosts = fleet.Fleet(people.operator, SimulatedHosts(), FOLDER / "hosts")
    setup.fill(people, hosts)
    demo = json.loads((FOLDER / "data/demo.json").read_text())
    facts = beyond_the_demo.play(demo, hosts.rentable["pair-01"].home / "preprocess")
    answers.write(MADE, facts)


def refuse_local_names():
    names = {socket.gethostname(), pwd.getpwuid(os.getuid()).pw_name} - {"nobody"}
    paths = {str(path) for path in (Path.home(), Path.cwd(), sys.prefix, sys.base_prefix)} - {"/", "/usr"}
    local = re.compile("|".join([*(rf'["@ ]{re.escape(name)}["@ \\]' for name in names), *map(re.escape, paths)]))
    with zipfile.ZipFile(MADE / "backup.zip") as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    contents |= {path.name: path.read_bytes() for path in MADE.iterdir() if path.suffix != ".zip"}
    for name, content in contents.items():
        if found := local.search(content.decode("latin-1")):
            sys.exit(f"{name} in {MADE} holds {found[0]!r}, a name from this machine.")


if __name__ == "__main__":
    inside() if sys.argv[1:] == ["inside"] else main()
