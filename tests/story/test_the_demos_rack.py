"""The demo's rack, with a real worker."""

import json


def test_a_workload_runs_on_both_of_its_servers(demo):
    api, order = demo.api("customer"), f"orders/{demo.info['rack_order']}/"
    assert len(api.read(order)["connections"]) == 2
    manifest = {
        "format": 1,
        "application": {"name": "hello"},
        "workdir": demo.info["rack_workdir"],
        "execution": {"run": 'echo "$RACKPROOF_HOST_RANK" > "$RACKPROOF_OUTPUT/rank"', "gpus": 0, "hosts": 2},
        "result": [{"name": "The second's", "files": {"files": "host-1/rank", "count": 1}}],
        "export": {"to": "exported"},
    }
    version = api.write(f"{order}environments/default/manifests/", source=json.dumps(manifest))
    started = api.write(f"manifests/{version['id']}/runs/")
    run = api.ended(f"runs/{started['id']}/")
    assert [step["verdict"] for step in run["steps"] if step["name"] in ("scope", "execution", "result")] == [
        "passed"
    ] * 3
