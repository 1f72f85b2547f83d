"""Show an inspection of this machine as a report shows one."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from common.verdicts import Verdict
from inspections import layout, live
from inspections.layout.display import display
from inspections.layout.unsigned import content_of
from inspections.local import Hear
from portal.client import display as terminal
from portal.client.output import one_line, say, show, show_table


@contextmanager
def following(*, quiet: bool) -> Iterator[Hear]:
    """A terminal gets a live list of the steps, and a log a line for each unless `quiet`."""
    progress = terminal.Progress(mark_done=True)

    def hear(step: str, kind: str, data: Mapping[str, Any]) -> None:
        if kind == "planned":
            progress.steps = [{"name": live.LABELS[name], "verdict": None} for name in data["steps"]]
            return
        progress.hear(live.LABELS[step], kind, data)
        if kind == "step_started" and not (drawn or quiet or step == "identification"):
            say(f"{live.LABELS[step]} ...")

    with terminal.showing(progress) as drawn:
        yield hear


def as_pdf(result: dict[str, Any]) -> bytes:
    from common.pdf import render_pdf  # slow to import

    content = content_of(result)
    return render_pdf(layout.TEMPLATE, {**content, "shown": display(content), "stamp": "", "sha256": ""})


def report(result: dict[str, Any]) -> None:
    content = content_of(result)
    shown = display(content)
    driver = f"; driver {result['driver']}" if result["driver"] else ""
    show(one_line(f"{'SIMULATED: ' * result['simulated']}{result['recognised'] or 'No GPU was found'}{driver}"))
    if result["gpus"]:
        show("")
        rows = [
            [gpu["index"], *(c["text"] for c in gpu["row"]), Verdict(gpu["verdict"]).label] for gpu in shown["rows"]
        ]
        show_table(["GPU", *shown["columns"], "Result"], rows)
    for table in shown["measured"][1:] or shown["measured"]:
        show("")
        rows = [[row["index"], *(figure["text"] for figure in row["figures"])] for row in table["rows"]]
        show_table(["GPU", *table["headings"]], rows)
    sections = {
        "Findings": [f"{row['about']}, {row['verdict'].replace('_', ' ')}: {row['text']}" for row in shown["findings"]],
        "The whole machine": [f"{name}: {text}" for name, text in shown["unit"]],
        "Limits": [f"{row['check']}: {row['reason']}" for row in shown["limits"]],
    }
    for heading, lines in sections.items():
        if lines:
            show("\n".join(["", heading, *(f"  {one_line(line)}" for line in lines)]))
    show(f"\n{content['headline']}. {one_line(result['summary'])}")
    if advice := _advice(result):
        show(advice)


def _advice(result: dict[str, Any]) -> str:
    """The options that would let the next try show more."""
    limits = {one["check"]: one["reason"] for one in result["evidence"]["limits"]}
    if "Identification" in limits and not result["gpus"] and result["verdict"] != Verdict.FAILED:
        return (
            "This needs NVIDIA's driver or amd-smi; in a container, pass the GPUs in. With no GPU, --from FILE judges "
            "saved output, and --device cpu tries the built-in tests."
        )
    if "could not run" in limits.get("Built-in tests", ""):
        return (
            "The built-in tests need PyTorch: --python PATH names a Python that has it, and --install torch builds one."
        )
    return ""
