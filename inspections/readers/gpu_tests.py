"""What the built-in tests found; see `remote.probe.gpu_workers`."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, ValidationError

from common.errors import BadInput
from inspections.observations import BuiltInTest, Gpu, Reading, pci_address


class _Shape(BaseModel):
    # A damaged field name must not make a fault look like a field that was not read.
    model_config = ConfigDict(strict=True, allow_inf_nan=False, str_max_length=500, extra="forbid")


class _Test(_Shape):
    state: Literal["done", "hung", "error", "stopped"]
    error: str = ""
    checked: NonNegativeInt = 0
    wrong: NonNegativeInt = 0
    method: str = ""
    figures: Annotated[dict[str, NonNegativeFloat], Field(max_length=16)] = {}
    seconds: NonNegativeFloat | None = None
    covered: NonNegativeFloat | None = None
    max_temperature_c: int | None = None
    rates: Annotated[list[NonNegativeFloat], Field(max_length=1000)] = []


class _Entry(_Shape):
    pci: str | None
    tests: Annotated[dict[str, _Test], Field(max_length=16)]


class _Results(_Shape):
    format: str
    vendor: Literal["nvidia", "amd", "cpu"]
    software: str
    gpus: Annotated[list[_Entry], Field(max_length=256)]


def read(document: Any) -> Reading | None:
    if not isinstance(document, dict) or document.get("format") != "rackproof-gpu-tests":
        return None
    try:
        results = _Results.model_validate(document)
    except ValidationError as error:
        raise BadInput("unrecognised_output", "These results of the built-in tests are damaged.") from error
    gpus = [
        Gpu(
            index=index,
            index_printed=results.vendor == "cpu",  # a GPU that the library does not list moves the others up
            pci=pci_address(entry.pci or ""),
            built_in={name: BuiltInTest(**dict(test), software=results.software) for name, test in entry.tests.items()},
        )
        for index, entry in enumerate(results.gpus)
    ]
    return Reading(format="built-in-tests", vendor=results.vendor, gpus=gpus)
