"""The Python entry points: their parameters, and their answers to a few inputs, attribute by attribute."""

import inspect
import json
from collections.abc import Mapping
from dataclasses import is_dataclass

from pydantic import BaseModel

from acceptance.manifest import load_manifest
from inspections import verdicts
from inspections.readers import read
from inspections.verdicts import Evidence, assess
from orders.gpu_models import same_model
from orders.terms import Terms
from remote.simulated import gpus

# Their wording may change.
PROSE = {"check", "expected", "message", "name", "notes", "observed", "reason", "recognised", "summary", "text"}
MANIFEST = """format: 1
application: {name: count, version: "2"}
workdir: ~/count
loading: {inputs: inputs/*}
execution: {run: ./count, gpus: 2}
result:
  - {name: All three, identifiers: {files: "*.txt", expect: "1..3"}}
  - {name: Same files, identical: {files: "*.txt"}}
  - {name: Same total, number: {file: sum.json, field: total, equals: reference}}
  - {name: Looks right, review: {files: 1.txt}}
export: {to: exports}
rollback: {resume: ./resume}
"""
UUIDS = ["GPU-1d3c5a70-42be-4c19-8e07-5b6f90a1c2d0", "GPU-7e92b4c1-08fa-4d63-a1b5-3c4d8e6f7a01"]
LISTED = [f"GPU {index}: NVIDIA H100 80GB HBM3 (UUID: {uuid})\n" for index, uuid in enumerate(UUIDS)]
COUNTERS = [f"ecc.errors.{kind}corrected.{span}.total" for span in ("volatile", "aggregate") for kind in ("", "un")]
CSV = f"""index, name, uuid, serial, pci.bus_id, memory.total [MiB], {", ".join(COUNTERS)}
0, NVIDIA H100 80GB HBM3, {UUIDS[0]}, 0324018045603, 00000000:18:00.0, 81559 MiB, 0, 0, 0, 0
1, NVIDIA H100 80GB HBM3, {UUIDS[1]}, 1650123456789, 00000000:2A:00.0, 81559 MiB, 0, 0, 2, 0
"""
LINKS = "".join(f"{gpu}\t Link 0: 26.562 GB/s\n\t Link 1: 26.562 GB/s\n" for gpu in LISTED)
BURN = f"""Burning for 60 seconds.
{"".join(LISTED)}50.0%  proc'd: 900 (50100 Gflop/s) - 900 (50300 Gflop/s)   errors: 0 - 0   temps: 61 C - 63 C
100.0%  proc'd: 1800 (50100 Gflop/s) - 1800 (50300 Gflop/s)   errors: 0 - 0   temps: 61 C - 63 C
Killing processes with SIGTERM (soft kill)
done

Tested 2 GPUs:
\tGPU 0: OK
\tGPU 1: OK
"""
XID = "[  812.000001] NVRM: Xid (PCI:0000:2a:00): 79, pid=77, name=job, GPU has fallen off the bus.\n"
NAMES = [("H100 SXM", "NVIDIA H100 80GB HBM3"), ("H100 SXM", "NVIDIA H100 PCIe"), ("RTX 4090", None)]


def observe(folder):
    terms = Terms(vendor="nvidia", gpu_model="H100 SXM", gpu_count=2, memory_mib=81559, links=2)

    def judged(*texts, **options):
        evidence = [Evidence(name="paste", readings=read(text), moment="after", pci_order=True) for text in texts]
        return assess(terms, evidence, **options)

    sound = judged(CSV, LINKS, BURN)
    faulty = judged(CSV.replace("2, 0\n", "2, 3\n"), LINKS.replace("1: 26.562 GB/s", "1: <inactive>", 1), XID)
    environment = gpus.install(folder, gpus.sound("unit", 2))
    answers = {
        "load_manifest(a manifest)": load_manifest(MANIFEST.encode()),
        "load_manifest(a mistake)": _raised(load_manifest, MANIFEST.replace("gpus: 2", "gpus: many")),
        "read(CSV)": read(CSV.encode("utf-16")),
        "read(links)": read(LINKS),
        "read(a burn)": read(BURN),
        "read(a kernel log)": read(XID),
        "read(packages)": read("numpy==2.1.0\ntorch==2.4.1\n"),
        "read(a letter)": _raised(read, "Dear provider,"),
        "assess(sound)": sound,
        "assess(faulty)": faulty,
        "assess(faulty).as_json()": json.loads(json.dumps(faulty.as_json())),
        "assess(another unit)": [gpu.verdict for gpu in judged(CSV, LINKS, BURN, known_uuids=["GPU-0"]).gpus],
        "assess(no burn, no evidence)": [judged(CSV, LINKS).verdict, judged().verdict],
        "Evidence()": Evidence(name="paste", readings=[]),
        "Terms()": terms,
        "same_model()": [same_model(*names) for names in NAMES],
        "gpus.sound()": gpus.sound("unit", 2).with_gpu(1, lost=True),
        "gpus.faulty()": gpus.faulty("unit").gpus[3],
        "gpus.amd()": gpus.amd("unit", 1),
        "gpus.install()": dict.fromkeys([*environment, *(tool.name for tool in (folder / "bin").iterdir())]),
    }
    callables = [load_manifest, read, assess, Evidence, Terms, same_model]
    callables += [gpus.sound, gpus.faulty, gpus.amd, gpus.install, gpus.Gpu, gpus.Machine]
    results = {"Assessment": sound, "GpuResult": sound.gpus[0], "Limit": sound.limits[0]}
    return {
        **{each.__name__: _parameters(each) for each in callables},
        **{call: _attributes(answer) for call, answer in answers.items()},
        "inspections.verdicts": [name for name, each in results.items() if isinstance(each, getattr(verdicts, name))],
    }


def _raised(function, argument):
    try:
        return function(argument)
    except Exception as error:
        return {"raises": dict.fromkeys(kind.__name__ for kind in type(error).__mro__), **vars(error)}


def _parameters(function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{parameter.name} by name"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{parameter.name} at {position}"
        yield f"needs {parameter.name}" if parameter.default is parameter.empty else f"{parameter.name} optional"


def _attributes(value, where=""):
    """By `dir`, so that a field may become a property."""
    if is_dataclass(value) or isinstance(value, BaseModel):
        names = [name for name in dir(value) if not name.startswith(("_", "model_")) and name not in dir(BaseModel)]
        value = {name: part for name in names if not callable(part := getattr(value, name))}
    if isinstance(value, Mapping):
        for name, part in value.items():
            if name in PROSE and isinstance(part, str | list):
                yield f"{where}.{name} {'text' if part else 'empty'}"
            else:
                yield from _attributes(part, f"{where}.{name}")
    elif isinstance(value, list | tuple):
        yield f"{where} has {len(value)}"
        for number, part in enumerate(value):
            yield from _attributes(part, f"{where}[{number}]")
    else:
        yield f"{where} = {json.dumps(value, default=lambda other: type(other).__name__)}"
