"""The process in which a task runs. It tells the supervisor what to record, and never touches the journal."""

from __future__ import annotations

import importlib
import os
from contextlib import suppress
from typing import Any, Mapping

from . import limits, processes
from .context import Reporter, StepContext
from .journal import StepFolder, encode, is_full, write_failure
from .masking import Masker
from .shell import Setup


def run_task(folder: StepFolder, request: Mapping[str, Any], pipe: int) -> None:
    reporter, masker, step = Reporter(pipe), Masker(), request["spec"]
    try:
        own = {"RACKPROOF_RUN_ID": folder.job, processes.MARK: "" if step.get("leaves_running") else folder.mark}
        setup = Setup(step["shell"], own, request["login"], folder)
        masker = setup.masker
        os.environ.clear()
        os.environ.update(setup.environment)
        os.chdir(folder.job_folder)
        with suppress(OSError):
            os.chdir(setup.workdir)
        context = StepContext(folder, step["arguments"], setup, reporter)
        for note in setup.notes:
            context.note(note)
        importlib.import_module(f"{__package__}.tasks.{step['task']}").run(context)
        if context.container:
            context.container.stop()
        ending, detail = ("crashed", context.past_limit) if context.past_limit else ("completed", "")
    except limits.PastLimit as error:
        ending, detail = "crashed", str(error)
    except BaseException as error:
        if isinstance(error, OSError) and is_full(error):
            ending, detail = "interrupted", write_failure(error)
        else:
            ending, detail = "crashed", f"The probe failed{_place(error)}: {type(error).__name__}: {error}"
    reporter.send("end", encode([ending, masker.data(detail)]))


def _place(error: BaseException) -> str:
    place, trace = "", error.__traceback__
    while trace:
        if trace.tb_frame.f_globals.get("__name__", "").startswith(f"{__package__}.tasks."):
            place = f" in {os.path.basename(trace.tb_frame.f_code.co_filename)}, line {trace.tb_lineno}"
        trace = trace.tb_next
    return place
