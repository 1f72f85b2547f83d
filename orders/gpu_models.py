"""The GPU models that offers start from, and whether the name that a driver prints is the model offered."""

import re
from dataclasses import dataclass
from functools import lru_cache

# ECC takes a sixteenth of a GDDR GPU's memory, and older drivers leave out up to 1% more.
MEMORY_TOLERANCE = 0.075


@dataclass(frozen=True)
class GpuModel:
    name: str
    vendor: str
    memory_mib: int  # as the driver reports it with the usual ECC setting
    links: int  # active on a sound machine; 0 for GPUs that have links only when bridged
    link_speed_gbs: float | None  # per link and direction
    ecc: bool = True  # false where it is absent, or off as sold


KNOWN_MODELS = (
    GpuModel("B200", "nvidia", 183359, 18, 53.125),
    GpuModel("H200 SXM", "nvidia", 143771, 18, 26.562),
    GpuModel("H100 SXM", "nvidia", 81559, 18, 26.562),
    GpuModel("H100 NVL", "nvidia", 95830, 0, None),
    GpuModel("H100 PCIe", "nvidia", 81559, 0, None),
    GpuModel("A100 SXM4 80GB", "nvidia", 81920, 12, 25.0),
    GpuModel("A100 SXM4 40GB", "nvidia", 40960, 12, 25.0),
    GpuModel("A100 PCIe 80GB", "nvidia", 81920, 0, None),
    GpuModel("A100 PCIe 40GB", "nvidia", 40960, 0, None),
    GpuModel("V100 SXM2 32GB", "nvidia", 32510, 6, 25.781),
    GpuModel("V100 SXM2 16GB", "nvidia", 16384, 6, 25.781),
    GpuModel("L40S", "nvidia", 46068, 0, None),
    GpuModel("L40", "nvidia", 46068, 0, None),
    GpuModel("L4", "nvidia", 23034, 0, None),
    GpuModel("A40", "nvidia", 46068, 0, None),
    GpuModel("A10", "nvidia", 23028, 0, None),
    GpuModel("T4", "nvidia", 15360, 0, None),
    GpuModel("RTX 6000 Ada", "nvidia", 49140, 0, None, ecc=False),
    GpuModel("RTX A6000", "nvidia", 49140, 0, None, ecc=False),
    GpuModel("RTX 5090", "nvidia", 32607, 0, None, ecc=False),
    GpuModel("RTX 4090", "nvidia", 24564, 0, None, ecc=False),
    GpuModel("RTX 3090", "nvidia", 24576, 0, None, ecc=False),
    GpuModel("MI300X", "amd", 196592, 7, 64.0),
    GpuModel("MI210", "amd", 65520, 0, None),
)

# Words that name a maker or a product line, and never tell two GPUs apart.
# AMD adds "VF" in a virtual machine; a share of a GPU shows in its memory.
_BRANDING = frozenset({"nvidia", "geforce", "tesla", "amd", "ati", "instinct", "radeon", "gpu", "generation", "vf"})
# Cooling, edition and a GH200's CPU memory. They count only where the offer names them.
_VARIANTS = frozenset({"ac", "hf", "blackwell", "server", "workstation", "edition", "cpu120", "cpu480"})
_PLACEHOLDER = re.compile(
    r"|n a|graphics(?: device)?|unknown(?: error)?|not supported|(?:device |0x)[0-9a-f]{4}|aqua vanjaram|aldebaran"
)
# Older AMD tools print the PCI device id for a name. From libdrm's data/amdgpu.ids.
_DEVICE_IDS = {
    "0x74a0": "mi300a",
    **dict.fromkeys(("0x74a1", "0x74b5"), "mi300x"),
    **dict.fromkeys(("0x74a9", "0x74bd"), "mi300x hf"),
    **dict.fromkeys(("0x74a2", "0x74b6"), "mi308x"),
    "0x74a8": "mi308x hf",
    "0x74a5": "mi325x",
    **dict.fromkeys(("0x75a0", "0x75b0"), "mi350x"),
    **dict.fromkeys(("0x75a3", "0x75b3"), "mi355x"),
}
# A name with all the words of the key may be any of these models.
_FAMILIES = {
    frozenset({"mi200"}): {"mi210", "mi250", "mi250x"},
    frozenset({"mi250", "mi250x"}): {"mi250", "mi250x"},
    frozenset({"mi300"}): {"mi300a", "mi300x"},
}
_FORM = re.compile(r"sxm\d?|pcie|nvl|oam")
_GEFORCE_NUMBER = re.compile(r"[2-5]0[5-9]0")  # offered as plain "4090" too
_SIZE = re.compile(r"\d+gb")
_MEMORY_KIND = re.compile(r"hbm\d?e?|gddr\dx?")
# Drivers leave the form factor out of these names: "NVIDIA H100 80GB HBM3" and "NVIDIA H200" are SXM modules.
_USUAL_FORM = {
    **dict.fromkeys(("h100", "h800", "h200", "h20", "b200", "b300"), "sxm"),
    **dict.fromkeys(("mi250", "mi250x", "mi300x", "mi325x", "mi350x", "mi355x"), "oam"),
    **dict.fromkeys(("l4", "l40", "l40s", "a10", "a30", "a40", "t4", "mi100", "mi210"), "pcie"),
}


@dataclass(frozen=True)
class _Name:
    words: frozenset[str]
    form: str
    size: str


@lru_cache(1024)  # a rack asks of the same few names for every GPU
def _parse(name: str) -> _Name | None:
    """None for a name that is missing, cut short or a placeholder."""
    text = name.strip().lower()
    if text.endswith(("...", "…")) or text.startswith(("...", "…")):
        return None
    text = _DEVICE_IDS.get(text, text)
    if bracketed := re.search(r"\[([^\[\]]*\d[^\[\]]*)\]$", text):  # the PCI database's "Chip [Product]"
        text = bracketed[1]
    text = re.sub(r"\((?:tm|r)\)", " ", text)
    text = re.sub(r"\bpci[- ]?e(?:xpress)?\b", "pcie", text)
    text = re.sub(r"(?<=\d) ?gi?b\b", "gb", text)
    text = re.sub(r"\b(\d{2,3})g\b", r"\1gb", text)
    text = re.sub(r"\bgh200[ -](120|480)gb", r"gh200 cpu\1" + (" 96gb" if text.count("gb") == 1 else ""), text)
    text = re.sub(r"\b(mi3(?:08|25|50|55))\b", r"\1x", text)  # board names drop the X, and no model is without it
    text = re.sub(r"\b(rtx|gtx|rx)(?=a?\d)", r"\1 ", text)
    text = re.sub(r"\b(\d{3,4})(ti|d|super|xtx?)\b", r"\1 \2", text)
    words = [word for word in re.findall(r"[^\W_]+", text) if word not in _BRANDING]
    if _PLACEHOLDER.fullmatch(" ".join(words)):
        return None
    form = next(filter(_FORM.fullmatch, words), "")
    size = next(filter(_SIZE.fullmatch, words), "")
    rest = frozenset(word for word in words if word not in (form, size) and not _MEMORY_KIND.fullmatch(word))
    if any(_GEFORCE_NUMBER.fullmatch(word) for word in rest):
        rest |= {"rtx"}
    return _Name(rest, form.rstrip("0123456789"), size) if rest else None


def same_model(offered: str, seen: str | None) -> bool | None:
    """Whether `seen` names the offered model; None when either name says too little to tell.

    Every word must agree, so a suffix such as Ti, D or Laptop makes another model. A form factor, variant or
    size that the offer leaves out is left open. A size that the driver leaves out is for `enough_memory` to settle.
    """
    want, got = _parse(offered), _parse(seen or "")
    if want is None or got is None:
        return None
    if any(words <= got.words and want.words & models for words, models in _FAMILIES.items()):
        return None
    if want.words != got.words - (_VARIANTS - want.words) or (want.size and got.size and want.size != got.size):
        return False
    if not want.form:
        return True
    form = got.form or next((_USUAL_FORM[word] for word in got.words if word in _USUAL_FORM), "")
    if not form and got.words & {"rtx", "gtx", "rx"}:
        form = "pcie"
    return form == want.form if form else None


def known_model(name: str | None) -> GpuModel | None:
    """The one entry of the table that an offer's or a driver's name stands for."""
    matches = [model for model in KNOWN_MODELS if same_model(model.name, name)]
    return matches[0] if len(matches) == 1 else None


def enough_memory(offered_mib: int, seen_mib: int) -> bool:
    return seen_mib >= offered_mib * (1 - MEMORY_TOLERANCE)


def link_speed(model: str | None) -> float | None:
    """GB/s of one sound link of a known model."""
    known = known_model(model)
    return known.link_speed_gbs if known else None


def has_ecc(model: str) -> bool:
    """An unknown model has ECC, unless it is a GeForce or a Radeon RX, or shares the CPU's memory."""
    if known := known_model(model):
        return known.ecc
    name = _parse(model)
    words = name.words if name else frozenset()
    return not (shares_memory(model) or words & {"gtx", "rx"} or any(map(_GEFORCE_NUMBER.fullmatch, words)))


def shares_memory(model: str) -> bool:
    """It has none of its own, so its driver reports none."""
    return bool(same_model("GB10", model))
