"""Unpack the reference's output, which the portal has uploaded."""

from __future__ import annotations

from .. import files, kept_output
from ..context import StepContext


def run(step: StepContext) -> None:
    problem = kept_output.take_upload(step, files.reference_copy(step))
    step.note(
        f"The reference's output could not be put back: {problem}." if problem else "The reference's output is back."
    )
    step.observe("reference-output", {"problem": problem})
