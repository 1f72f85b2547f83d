"""`rackproof inspect`: test this machine's GPUs, or judge saved tool output, with no portal."""

import shlex
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path

from common.errors import BadInput, Problem
from common.text import decode, listed
from common.verdicts import Verdict
from inspections import live, local, readers
from inspections.depths import DEPTHS
from inspections.readers import saved
from inspections.readers.scrollback import clean
from orders.gpu_models import KNOWN_MODELS, GpuModel, known_model
from portal.client.files import read_file, save
from portal.client.output import show_json
from portal.commands import inspect_display
from remote.local import default_home

MAX_COUNT = 576
MAX_CPU_PROCESSES = 8
_EPILOG = """Exits 0 when every GPU passed, 1 when not, and 2 for bad input. A GPU that another program is using is
not put under load. The JSON can be imported into a portal's draft report."""


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = _EPILOG
    add = parser.add_argument
    add("--model", metavar="NAME", help='what the GPUs should be, such as "H100 SXM"; by default what is found')
    add("--count", type=int, metavar="N", help="how many there should be; by default as many as are found")
    add("--depth", choices=DEPTHS, help=" ".join(f"{name}: {one.description}" for name, one in DEPTHS.items()))
    add("--seconds", type=int, metavar="S", help="the burn's time; 0 reads the GPUs and loads none")
    add("--python", metavar="PATH", help="a Python with PyTorch, for the built-in tests; by default python3")
    add("--install", metavar="PACKAGES", help="build that Python instead, with these arguments for pip, such as torch")
    add("--device", choices=("gpu", "cpu"), help="cpu tries the built-in tests with no GPU, and never passes")
    add("--from", dest="files", action="append", metavar="FILE", help="judge saved output and run nothing; repeatable")
    add("--json", action="store_true", help="print the result, with its evidence, as JSON")
    add("--pdf", type=Path, metavar="FILE", help="also write it as a PDF")
    options = parser.parse_args(argv)
    _check(parser, options)
    model = _model(options.model) if options.model is not None else None
    if options.pdf:  # before a long burn, not after it
        _check_writable(options.pdf)

    result = local.judge(_saved(options.files) if options.files else _gather(options), model, options.count)
    if options.json:
        show_json(result)
    else:
        inspect_display.report(result)
    if options.pdf:
        save(options.pdf, inspect_display.as_pdf(result))
    return 0 if result["verdict"] == Verdict.PASSED else 1


def _check(parser: ArgumentParser, options: Namespace) -> None:
    running = [f"--{name}" for name in ("depth", "seconds", "python", "install", "device") if vars(options)[name]]
    on_cpu = options.device == "cpu"
    if options.files and running:
        parser.error(f"--from runs nothing, so it does not go with {listed(running)}")
    if on_cpu and options.model:
        parser.error("--device cpu tests no GPU, so it does not go with --model")
    if options.seconds is not None and not on_cpu <= options.seconds <= live.MAX_BURN_SECONDS:
        parser.error(f"--seconds takes {on_cpu:d} to {live.MAX_BURN_SECONDS:,}")
    most = MAX_CPU_PROCESSES if on_cpu else MAX_COUNT
    if options.count is not None and not 1 <= options.count <= most:
        parser.error(f"--count takes 1 to {most}")
    live.check_python(options.python or "", options.install or "")


def _model(name: str) -> GpuModel:
    if model := known_model(name):
        return model
    names = ", ".join(shlex.quote(model.name) for model in KNOWN_MODELS)
    raise BadInput("unknown_model", f"“{name}” is not exactly one known model. Leave --model out, or choose: {names}.")


def _check_writable(path: Path) -> None:
    try:
        if path.is_dir():
            raise IsADirectoryError(0, "Is a directory")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise BadInput("unwritable", f"{path} cannot be written: {error.strerror}.") from None


def _saved(files: list[str]) -> saved.Gathered:
    gathered = saved.Gathered.empty()
    for name in files:
        data = read_file(name, readers.MAX_BYTES)
        try:
            readers.read(data)
        except Problem as problem:
            raise type(problem)(problem.code, f"{name}: {problem.message}") from None
        inspections, rest = saved.take_out(clean(data))
        for one in inspections:
            gathered.outputs += one.outputs
            gathered.limits += one.limits
            gathered.complete &= one.complete
        if not inspections or readers.is_output(rest):
            gathered.outputs.append(
                saved.Output(name=Path(name).name[:200], text=rest if inspections else decode(data))
            )
    return gathered


def _gather(options: Namespace) -> saved.Gathered:
    depth, on_cpu = options.depth or "quick", options.device == "cpu"
    python = options.python or ""
    chosen = live.Options(
        vendor="cpu" if on_cpu else "",
        count=(options.count or 2) if on_cpu else 0,
        burn_seconds=DEPTHS[depth].burn_seconds if options.seconds is None else options.seconds,
        depth=depth,
        python=str(Path(python).expanduser().absolute()) if "/" in python else python,
        install=options.install or "",
    )
    # Only a Python that it builds is worth keeping.
    folder = nullcontext(default_home()) if chosen.install else tempfile.TemporaryDirectory(prefix="rackproof-")
    with folder as home, inspect_display.following(quiet=options.json) as hear:
        return local.Gathering(Path(home), hear).run(chosen)
