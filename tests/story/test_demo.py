"""`rackproof demo`, and the commands' refusals."""

import subprocess

import httpx
import pytest

from tests.support.portal import RACKPROOF, clean_environment, running_demo
from tests.support.qualifying import checks_of


def refusal(*arguments, **settings):
    done = subprocess.run(
        [*RACKPROOF, *map(str, arguments)], env=clean_environment(**settings), capture_output=True, timeout=120
    )
    assert done.returncode == 2
    assert b"Traceback" not in done.stderr
    return done.stderr.decode()


@pytest.mark.slow
def test_the_demo_plays_the_story_and_carries_on_after_a_restart(tmp_path):
    with running_demo(tmp_path) as demo, demo.api("customer") as customer:
        story = f"orders/{demo.info['story_order']}/environments/default/"
        runs = [customer.read(f"runs/{run['id']}/") for run in reversed(customer.read(f"{story}runs/")["results"])]
        assert [(run["verdict"], run["simulated"]) for run in runs] == [
            ("passed", True),
            ("failed", True),
            ("passed", True),
        ]
        assert checks_of(runs[1])["result-one-result-per-folder"]["reason"] == "99 of 100 results; 057 is missing"
        assert [switch["version"] for switch in customer.read(f"{story}switches/")["results"]] == [1, 3, 1]
        order = customer.read(f"orders/{demo.info['order']}/")
        assert (order["payment"], order["provisioning"]) == ("unpaid", "delivered")
        assert demo.api("outsider").get(story).status_code == 404

        link = demo.info["sign_in"]["approver"]
        assert link in demo.log.read_text()
        assert demo.info["story_order"] in httpx.get(link, follow_redirects=True, trust_env=False).text
        assert httpx.get(link.replace("approver", "operator"), trust_env=False).status_code == 404
        assert "already running" in refusal("demo", "--port", 0, "--data-dir", demo.folder)
        before = demo.info

    assert "simulated data" in refusal("serve", "--port", 0, "--data-dir", demo.folder)
    (demo.folder / "demo.json").unlink()
    with running_demo(tmp_path) as demo, demo.api("customer") as customer:
        assert [demo.info[key] for key in ("order", "tokens", "workdir")] == [
            before[key] for key in ("order", "tokens", "workdir")
        ]
        assert len(customer.read(f"{story}runs/")["results"]) == 3

        source = f"format: 1\napplication: {{name: idle}}\nworkdir: {demo.info['workdir']}\nexecution: {{run: 'true'}}"
        version = customer.write(f"orders/{demo.info['order']}/environments/default/manifests/", source=source)
        run = customer.ended(f"runs/{customer.write('manifests/' + version['id'] + '/runs/')['id']}/")
        assert (version["version"], run["steps"][0]["verdict"]) == (1, "passed")
        assert checks_of(run)["execution-gpus"]["verdict"] == "failed"  # a simulated GPU earns no pass by itself
    assert "Traceback" not in demo.log.read_text()


def test_a_sign_in_link_works_only_in_a_demo(client, cast, settings):
    from portal.demo.people import sign_in_link

    link = sign_in_link(cast.operator)
    assert client.get(link).status_code == 404
    settings.DEMO = True
    assert client.get(link).status_code == 302


def test_the_demo_keeps_out_of_a_real_installation(tmp_path):
    (tmp_path / "keys").mkdir()
    assert "real installation" in refusal("demo", "--data-dir", tmp_path)


@pytest.mark.parametrize(
    ("command", "settings", "named"),
    [
        (["worker"], {}, "REDIS_URL"),
        (["serve", "--port", 0], {"DATABASE_URL": "mysql://127.0.0.1/portal"}, "DATABASE_URL"),
        (["serve", "--port", 0], {"RACKPROOF_WORKER_SLOTS": "many"}, "RACKPROOF_WORKER_SLOTS"),
        (["serve", "--port", 70000], {}, "--port"),
    ],
)
@pytest.mark.slow
def test_a_wrong_setting_is_named(tmp_path, command, settings, named):
    assert named in refusal(*command, "--data-dir", tmp_path, **settings)
