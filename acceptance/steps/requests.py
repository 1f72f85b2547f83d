"""What every request to the probe has in common."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from acceptance.manifest import Manifest
from acceptance.steps.builds import container_of
from acceptance.steps.context import RunContext
from remote.steps import DEFAULT_TIMEOUT, Shell, Step


def shell_of(manifest: Manifest) -> Shell:
    return Shell(
        workdir=manifest.workdir,
        activate=manifest.activate or "",
        env=dict(manifest.env),
        secrets=tuple(manifest.secrets),
        secrets_file=manifest.secrets_file or "",
        container=container_of(manifest),
        once=True,
    )


def before_building(step: Step, manifest: Manifest) -> Step:
    """For a step that comes before there is anything to activate, or any checkout to start in."""
    if not manifest.builds:
        return step
    in_checkout = manifest.source and not manifest.workdir.startswith(("/", "~"))
    return replace(step, shell=replace(step.shell, activate="", workdir="~" if in_checkout else manifest.workdir))


def within_rental(context: RunContext, seconds: float) -> float:
    return min(seconds, context.rental.seconds_left) if context.rental else seconds


def _placed(shell: Shell, context: RunContext) -> Shell:
    if context.manifest.execution.hosts is None:
        return shell
    place = context.place
    variables = {"HOST_RANK": place.rank, "HOST_COUNT": place.count, "MAIN_ADDRESS": place.main_address}
    return replace(shell, env={**shell.env, **{f"RACKPROOF_{name}": str(value) for name, value in variables.items()}})


def step_for(
    context: RunContext, name: str, arguments: Mapping[str, Any], *, task: str = "", timeout: float = DEFAULT_TIMEOUT
) -> Step:
    """Runs a task, by default of the step's own name, in the manifest's shell, with what `files.variables` needs."""
    reference = context.reference
    return Step(
        name=name,
        task=task or name,
        arguments={
            "reference_run": reference.run_id if reference and reference.on_this_host else "",
            "reference_copy": reference.run_id if reference else "",
            "input": context.selection.input if context.selection else "",
            **arguments,
        },
        shell=_placed(shell_of(context.manifest), context),
        timeout=within_rental(context, timeout),
    )
