"""Inspect this machine with no portal. It is judged from the saved JSON, so importing that gives the same result."""

import json
import shutil
import uuid
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from common.errors import Problem
from common.text import decode
from inspections import live, readers
from inspections.observations import Reading, known
from inspections.readers import saved
from inspections.readers.merging import merge
from inspections.verdicts import Evidence, Limit, assess
from inspections.verdicts.checks.identity import FoundTerms
from orders.gpu_models import GpuModel, known_model
from orders.terms import Terms
from remote.local import LocalProbe
from remote.steps import Ending, Outcome, Step

Hear = Callable[[str, str, Mapping[str, Any]], None]  # a step, the kind of event, its data


class Gathering:
    def __init__(self, home: Path, hear: Hear) -> None:
        self.home, self.hear = home, hear
        self.gathered = saved.Gathered.empty()

    def run(self, options: live.Options) -> saved.Gathered:
        """Finds the vendor and the count for itself, but for a trial on the CPU."""
        if options.vendor == "cpu":
            steps = [step.name for step in live.plan_for(options) if live.STEPS[step.name].on_pytorch]
        else:
            options = self._identify(options)
            steps = [step.name for step in live.plan_for(options)[1:]] if options.count else ["kernel-log"]
        self.hear("", "planned", {"steps": steps})
        self._walk(steps, options)
        return self.gathered

    def _identify(self, options: live.Options) -> live.Options:
        tries = []
        for vendor in ("nvidia", "amd"):
            self.gathered = saved.Gathered.empty()
            self._walk(["identification"], replace(options, vendor=vendor))
            readings = [each for each in read(self.gathered) if each.error != "tool-missing"]
            count = max((len(each.gpus) for each in readings), default=0)
            tries.append((count, bool(readings), replace(options, vendor=vendor, count=count), self.gathered))
            if count:
                break
        # A tool that fails says more than one that is missing.
        _, _, options, self.gathered = max(tries, key=lambda each: each[:2])
        return options

    def _walk(self, steps: list[str], options: live.Options) -> None:
        with LocalProbe(self.home, str(uuid.uuid4())) as probe:
            try:
                for name in steps:
                    step = live.request(name, options)
                    add_step(self.gathered, step, probe.run(step, partial(self.hear, name)))
            finally:
                shutil.rmtree(probe.job_folder, ignore_errors=True)


def add_step(gathered: saved.Gathered, step: Step, outcome: Outcome) -> None:
    collected = live.collect(step, outcome)
    gathered.complete &= outcome.ending is Ending.COMPLETED
    gathered.limits += [saved.Limit(check=one.check, reason=one.reason) for one in collected.limits]
    gathered.outputs += [
        saved.Output(name=one.name, text=decode(one.data), moment=one.moment, pci_order=one.pci_order)
        for one in collected.evidence
    ]


def as_saved(gathered: saved.Gathered) -> dict[str, Any]:
    return {"format": saved.FORMAT, "evidence": gathered.model_dump()}


def read(gathered: saved.Gathered) -> list[Reading]:
    with suppress(Problem):  # nothing in it was understood
        return readers.read(json.dumps(as_saved(gathered)))
    return []


def terms_for(readings: list[Reading], model: GpuModel | None, count: int | None) -> tuple[Terms, list[Limit]]:
    """What the machine should be: the model named, or else the one that most of its GPUs are."""
    vendors = Counter(each.vendor for each in readings if each.vendor for _ in each.gpus)
    vendor = model.vendor if model else max(vendors, key=lambda name: (name != "cpu", vendors[name]), default="")
    vendor = vendor or next((each.vendor for each in readings if each.vendor), "nvidia")
    own = [each for each in readings if each.vendor == vendor]
    gpus = merge(own).gpus if own else []
    count = count or max([len(gpus), *(each.attached or 0 for each in own), 1])
    names = Counter(name for gpu in gpus if (name := known(gpu.model))).most_common(1)
    name = names[0][0] if names else "CPU" if vendor == "cpu" else "unknown"
    make = partial(Terms if model else FoundTerms, vendor=vendor, gpu_count=count)
    alike = [gpu for gpu in gpus if known(gpu.model) == name]
    active = [gpu.links.active if gpu.links else 0 for gpu in (gpus if model else alike)]
    if model := model or known_model(name):
        # A GPU that is lent by itself has no other to link to.
        linked = max(count, len(gpus)) - (len(gpus) - len(active)) > 1 or any(active)
        reason = f"A lone {model.name} has no other to link to, so its {model.links} links are not judged."
        limits = [Limit(check="Links", reason=reason)] if model.links and gpus and not linked else []
        return make(gpu_model=model.name, memory_mib=model.memory_mib, links=model.links * linked), limits
    memory = min(filter(None, (known(gpu.memory_mib) for gpu in alike)), default=0)
    links = max(active) if len(active) > 1 and all(active) else 0  # where all are linked, each should have as many
    judged = "is not judged, and its links only against its siblings'" if links else "and links are not judged"
    reason = f"There are no known figures for {name}, so its memory {judged}."
    limits = [Limit(check="Model and memory", reason=reason)] if names else []
    return make(gpu_model=name, memory_mib=memory, links=links), limits


def judge(gathered: saved.Gathered, model: GpuModel | None, count: int | None) -> dict[str, Any]:
    """The JSON of `rackproof inspect`."""
    return assessed(gathered, *terms_for(read(gathered), model, count)) | as_saved(gathered)


def assessed(gathered: saved.Gathered, terms: Terms, limits: list[Limit], **known: Any) -> dict[str, Any]:
    """`known` is for `assess`."""
    readings = read(gathered)
    assessment = assess(terms, [Evidence(name="this inspection", readings=readings)], **known)
    own = [Limit(check=one.check, reason=one.reason) for one in gathered.limits]  # even if nothing could be read
    result = replace(assessment, limits=tuple(dict.fromkeys([*own, *limits, *assessment.limits]))).as_json()
    checks = result.pop("findings")
    return {
        "format": saved.FORMAT,
        "simulated": any(each.simulated for each in readings),
        "terms": asdict(terms) | {"ecc": terms.has_ecc},
        **result,
        "checks": checks,
    }
