"""Unpack the reference's output, which the portal has uploaded."""

from __future__ import annotations

import shutil
from contextlib import suppress

from .. import files, kept_output
from ..context import StepContext


def run(step: StepContext) -> None:
    holder = files.reference_copy(step)
    try:
        with open(step.upload, "rb") as packed:
            kept_output.unpack(packed, holder)
        problem = "it did not arrive whole" if kept_output.fault(holder, step.arguments["sealed"]) else ""
    except (FileNotFoundError, ValueError):
        problem = "it did not arrive whole"
    except OSError as error:
        problem = files.why(error)
    except kept_output.Unsound as unsound:
        problem = str(unsound)
    with suppress(FileNotFoundError):
        step.upload.unlink()
    if problem:
        shutil.rmtree(holder, ignore_errors=True)
    step.note(
        f"The reference's output could not be put back: {problem}." if problem else "The reference's output is back."
    )
    step.observe("reference-output", {"problem": problem})
