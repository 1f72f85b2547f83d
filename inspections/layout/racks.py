"""A report on several servers shows a grid and the exceptions. Each server can be read alone, in its own numbers."""

from typing import Any

from common.verdicts import Verdict

Json = dict[str, Any]
MAX_EXCEPTIONS = 48  # rows; past that, a server's own view says more


def servers_of(content: Json) -> list[Json]:
    """None for a lone server."""
    return list(servers) if len(servers := content.get("servers", ())) > 1 else []


def grid(content: Json) -> list[Json]:
    rows: dict[str, Json] = {server["name"]: server | {"gpus": []} for server in servers_of(content)}
    for gpu in content["gpus"] if rows else ():
        rows[gpu["server"]]["gpus"].append({"number": gpu["number"], "verdict": gpu["verdict"]})
    return list(rows.values())


def exceptions(content: Json) -> list[Json]:
    """The GPUs of examined servers that did not pass, worst first."""
    examined = {server["name"] for server in content["servers"] if server["examined"]}
    gpus = [gpu for gpu in content["gpus"] if gpu["verdict"] != Verdict.PASSED and gpu["server"] in examined]
    order = (Verdict.FAILED, Verdict.NEEDS_REVIEW, Verdict.NOT_CHECKED)
    gpus.sort(key=lambda gpu: order.index(gpu["verdict"]))
    return [gpu | {"index": f"{gpu['server']} · {gpu['number']}"} for gpu in gpus]


def one_server(content: Json, name: str) -> Json:
    gpus = [gpu for gpu in content["gpus"] if gpu["server"] == name]
    numbers = {gpu["index"]: gpu["number"] for gpu in gpus}
    server = next(server for server in content["servers"] if server["name"] == name)
    return content | {
        "gpus": [gpu | {"index": gpu["number"]} for gpu in gpus],
        "servers": [server],
        "measurements": server["measurements"],
        "checks": [check for check in content["checks"] if check.get("server") == name],
        "limits": [
            limit | {"gpus": [numbers[index] for index in limit["gpus"] if index in numbers], "servers": []}
            for limit in content["limits"]
            if name in limit.get("servers", ())
        ],
    }
