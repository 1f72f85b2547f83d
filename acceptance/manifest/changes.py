"""A candidate's change record: what moved and what was kept, in the manifest and on the host."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from acceptance.manifest.criteria import Criterion
from acceptance.manifest.loosening import Loosening, loosened
from acceptance.manifest.measures import DurationRule
from acceptance.manifest.schema import Manifest
from acceptance.manifest.values import Section, shown
from acceptance.manifest.versions import package_name

__all__ = ["ChangeRecord", "Loosening", "Row", "compare", "loosened"]

Observed = Mapping[str, str]
PACKAGE = "package:"

_NOTHING: Observed = MappingProxyType({})
_SYSTEM = {"os": "Operating system", "python": "Python", "driver": "Driver", "cuda": "CUDA", "rocm": "ROCm"}
_ONLY_OBSERVED = {
    "gpu": "GPU",
    "application files": "Contents of application files",
    "inputs": "Contents of inputs",
    "image": "Image digest",
    "image os": "Operating system of the image",
    "lock": "Contents of the lock file",
}
_FRAMEWORK = re.compile(
    r"(torch|pytorch|tensorflow|tf-nightly|keras|jax|jaxlib|mxnet|paddlepaddle|onnxruntime|tensorrt|vllm|cupy|bpy|blender)"
    r"(-(gpu|cpu|rocm|cu\w+))?"
)


@dataclass(frozen=True)
class Row:
    item: str
    before: str
    after: str
    changed: bool


@dataclass(frozen=True)
class ChangeRecord:
    reason: str | None
    owner: str | None
    rows: tuple[Row, ...]  # those that changed come first
    broad: tuple[str, ...]  # empty, or two or more of "driver", "framework" and "data format"

    @property
    def changed(self) -> tuple[Row, ...]:
        return tuple(row for row in self.rows if row.changed)

    @property
    def kept(self) -> tuple[Row, ...]:
        return tuple(row for row in self.rows if not row.changed)


def compare(
    before: Manifest, after: Manifest, *, observed_before: Observed = _NOTHING, observed_after: Observed = _NOTHING
) -> ChangeRecord:
    """What both runs observed outranks what the manifests say; what only one observed cannot be compared."""
    found = [
        *_application(before, after),
        *_system(before, after, observed_before, observed_after),
        *_packages(before, after, observed_before, observed_after),
        *_rows("Data format", before.data_format, after.data_format, "data format"),
        *_procedure(before, after),
    ]
    moved = {layer for row, layer in found if row.changed}
    broad = tuple(layer for layer in ("driver", "framework", "data format") if layer in moved)
    rows = tuple(sorted((row for row, _ in found), key=lambda row: not row.changed))
    return ChangeRecord(after.change.reason, after.change.owner, rows, broad if len(broad) > 1 else ())


Found = Iterator[tuple[Row, str]]  # a row, and the layer of a broad change that it belongs to, if any


def _rows(item: str, was: str | None, now: str | None, layer: str = "", absent: str = "not stated") -> Found:
    if was or now:
        yield Row(item, was or absent, now or absent, was != now), layer


def _application(before: Manifest, after: Manifest) -> Found:
    was, now = (" ".join(filter(None, [m.application.name, m.application.version])) for m in (before, after))
    # For a render, the application is the framework.
    is_framework = any(_FRAMEWORK.fullmatch(package_name(m.application.name)) for m in (before, after))
    yield from _rows("Application", was, now, "framework" if is_framework else "")


def _system(before: Manifest, after: Manifest, seen_before: Observed, seen_after: Observed) -> Found:
    for key, item in (_SYSTEM | _ONLY_OBSERVED).items():
        layer = "driver" if key in ("driver", "cuda", "rocm") else ""
        was, now = getattr(before.system, key, None), getattr(after.system, key, None)
        if seen_before.get(key) and seen_after.get(key):
            yield from _rows(item, seen_before[key], seen_after[key], layer)
            yield from _requirement(item, was, now, seen_before[key], seen_after[key])
        else:
            yield from _rows(item, was, now, layer)


def _packages(before: Manifest, after: Manifest, seen_before: Observed, seen_after: Observed) -> Found:
    was, now = ({package_name(n): v or "any version" for n, v in m.dependencies.items()} for m in (before, after))
    had, has = (
        {key.removeprefix(PACKAGE): version for key, version in seen.items() if key.startswith(PACKAGE)}
        for seen in (seen_before, seen_after)
    )
    for name in sorted({*was, *now, *had, *has}):
        layer = "framework" if _FRAMEWORK.fullmatch(name) else ""
        if not (had and has and (name in had or name in has)):
            yield from _rows(name, was.get(name), now.get(name), layer)
        elif name in was or name in now or layer or had.get(name) != has.get(name):
            yield from _rows(name, had.get(name), has.get(name), layer, absent="not installed")
            yield from _requirement(name, was.get(name), now.get(name), had.get(name), has.get(name))


def _requirement(item: str, was: str | None, now: str | None, had: str | None, has: str | None) -> Found:
    """A changed requirement gets a row of its own unless it only repeats what was observed."""
    if was != now and (was, now) != (had, has):
        yield from _rows(f"{item}, as required", was, now)


def _procedure(before: Manifest, after: Manifest) -> Found:
    was, now = _stated(before), _stated(after)
    for key in was | now:
        item = (now.get(key) or was[key])[0]
        yield from _rows(item, was.get(key, ("", None))[1], now.get(key, ("", None))[1])


def _stated(manifest: Manifest) -> dict[str, tuple[str, str | None]]:
    """Everything else in a manifest: the row's name and its text, under a key that holds between versions."""
    plain = {
        "Version command": manifest.application.version_command,
        "Application files": shown(manifest.application.files),
        "Repository": manifest.source.git if manifest.source else None,
        "Commit": manifest.source.commit if manifest.source else None,
        "Container": _settings(manifest.container),
        "Working folder": manifest.workdir,
        "Set-up": _settings(manifest.setup),
        "Lock file": manifest.lock,
        "Activation": manifest.activate,
        **{f"Variable {name}": value or "empty" for name, value in manifest.env.items()},
        "Secrets": shown(tuple(sorted(manifest.secrets))),
        "Secrets file": manifest.secrets_file,
        "Launch procedure": manifest.launch,
        "User": manifest.access.user,
        **{f"Access to {path}": need for path, need in manifest.access.paths.items()},
        "Inputs": _settings(manifest.loading),
        "Service": _settings(manifest.service),
        "Command": manifest.execution.run,
        "Timeout": f"{shown(manifest.execution.timeout)} s",
        "Servers": str(manifest.execution.hosts) if manifest.execution.hosts else None,
        "Repeats": str(manifest.execution.repeat) if manifest.execution.repeat > 1 else None,
        "GPUs that must work": str(manifest.execution.gpus),
        "Export": _settings(manifest.export),
        "Rollback": _settings(manifest.rollback),
    }
    return {
        **{item: (item, text) for item, text in plain.items()},
        **{each.key: (f"Criterion: {each.name}", _criterion(each)) for each in manifest.result},
        **{each.key: (f"Missing: {each.item}", each.owner or "no owner") for each in manifest.missing},
    }


def _criterion(criterion: Criterion) -> str:
    owner = f"; owner: {criterion.owner}" if criterion.owner else ""
    service = "; affects the service" if criterion.affects_service else ""
    return f"{criterion.kind} ({_settings(criterion.rule) or 'no files'}){owner}{service}"


def _settings(section: Section | None) -> str:
    stated = section.model_dump(exclude_defaults=True) if section else {}
    if "size" in stated:
        stated["size"] = "{}x{}".format(*stated["size"])
    if "shape" in stated:
        stated["shape"] = f"[{shown(stated['shape'])}]"
    for key in ("max", "abs_tol") if isinstance(section, DurationRule) else ("timeout",):
        if isinstance(stated.get(key), int | float):
            stated[key] = f"{shown(stated[key])} s"
    return "; ".join(f"{key}: {shown(value)}" for key, value in stated.items())
