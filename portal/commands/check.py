"""`rackproof check`: take a manifest through its steps on this machine."""

import json
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from acceptance.manifest import ManifestError, read_source
from acceptance.manifest.source import MAX_SAVED_BYTES
from acceptance.steps import local_run, plan, saved_runs
from acceptance.steps.context import Reference, Selection
from common.errors import BadInput, TooLarge
from common.text import printable
from common.verdicts import Verdict
from portal.client import junit
from portal.client.files import read_file
from remote.local import default_home

_EPILOG = """Exits 0 when the run passed, 1 when it did not or was diagnostic, and 2 for bad input. Each run's output
and its run.json are kept in ~/.rackproof/jobs/RUN_ID, or under $RACKPROOF_HOME, until you delete them."""


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = _EPILOG
    parser.add_argument("manifest", type=Path, metavar="MANIFEST", help="a relative workdir starts at its folder")
    parser.add_argument("--json", action="store_true", help="print the run as JSON")
    parser.add_argument(
        "--reference", type=Path, metavar="RUN.json", help="an earlier run to compare with and to roll back to"
    )
    parser.add_argument(
        "--step",
        action="append",
        choices=plan.step_names(),
        help="diagnose: run only this step and those it needs; repeatable",
    )
    parser.add_argument("--input", default="", metavar="NAME", help="diagnose: cover only this input, such as 057")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the checks as JUnit XML, for a CI")
    parser.add_argument("--strict", action="store_true", help="exit 1 too when it asks less than the reference did")
    options = parser.parse_args(argv)
    if options.junit:
        junit.reserve(options.junit)

    selection = None
    if options.step or options.input:
        selection = Selection(steps=tuple(options.step or ()), input=options.input)
    try:
        source = read_source(read_file(options.manifest, MAX_SAVED_BYTES))
        reference = _reference(options.reference) if options.reference else None
        run = local_run.LocalRun(source, options.manifest.absolute().parent, reference, selection)
    except ManifestError as error:
        raise BadInput(error.code, f"{options.manifest} was not understood.\n{error.message}") from None
    if options.input and not run.context.manifest.loading:
        raise BadInput("no_inputs", "--input picks a match of `loading.inputs`, which this manifest does not have.")
    _prepare_home()

    if options.json and not sys.stderr.isatty():
        run.complete()
    else:
        from portal.commands import check_display  # rich is slow to import, and scripts do not need it

        progress = check_display.follow(run)
    as_json = saved_runs.as_json(run)
    text = json.dumps(as_json, indent=2)
    try:
        saved = saved_runs.save(run, text)
    except OSError as error:
        saved = None
        _say(f"The run could not be kept for use as a reference: {error}")
    if options.json:
        print(text)
        for each in run.loosened():
            _say(f"Loosened since the reference: {each.name}. {each.sentence}")
    else:
        check_display.report(progress, saved, strict=options.strict)
    if options.junit:
        junit.write(options.junit, as_json)
    if run.state == "cancelled":
        return 130
    return 0 if run.verdict is Verdict.PASSED and not selection and not (options.strict and run.loosened()) else 1


def _reference(path: Path) -> Reference:
    data = read_file(path, saved_runs.MAX_BYTES)
    if len(data) > saved_runs.MAX_BYTES:
        raise TooLarge("reference_too_large", f"A saved run can be at most {saved_runs.MAX_BYTES // 2**20} MiB.")
    reference = saved_runs.read_reference(data, str(path))
    if not reference.on_this_host:
        _say(
            f"The reference's folder, {local_run.folder_of(reference.run_id)}, is not here. Its recorded values are"
            " compared, but there is no rollback check and no RACKPROOF_REFERENCE_OUTPUT, so a `command` needs review."
        )
    if any(step.verdict is Verdict.FAILED for step in reference.steps.values()):
        _say(f"The reference run in {path} failed, so agreeing with it may prove little.")
    return reference


def _prepare_home() -> None:
    home = default_home()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        message = f"Runs are kept in {home}, which cannot be written: {error.strerror}. Set RACKPROOF_HOME."
        raise BadInput("home_unwritable", message) from None


def _say(warning: str) -> None:
    print(f"rackproof check: {printable(warning)}", file=sys.stderr)
