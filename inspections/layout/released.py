"""What 1.0.0 wrote: its reports, which hold fields in place of keys, and its CSV columns.

A new check adds nothing here.
"""

from typing import Any

_ECC_COUNTS = [(span, kind) for span in ("volatile", "aggregate") for kind in ("corrected", "uncorrected")]
_METRICS: list[dict[str, Any]] = [
    {"key": key, "name": name, "unit": unit, "decimals": 0, "bar": key == "burn_gflops", "part_of": part_of}
    for key, name, unit, part_of in [
        ("burn_gflops", "Burn throughput", "Gflop/s", ""),
        ("memory_mib", "Memory", "MiB", ""),
        ("max_temperature_c", "Peak", "°C", ""),
        ("ecc_corrected", "ECC corr.", "", ""),
        ("ecc_uncorrected", "ECC uncorr.", "", ""),
        *((f"ecc_{span}_{kind}", span, "", f"ecc_{kind}") for span, kind in _ECC_COUNTS),
    ]
]
CSV_CELLS = ("burn", "links", "ecc_corrected", "ecc_uncorrected")
CSV_METRICS = [metric["key"] for metric in _METRICS]
CSV_NUMBERS = ("Date", "ECC corr.", "ECC uncorr.")  # a spreadsheet should read these as a date and as numbers


def keyed(content: dict[str, Any]) -> dict[str, Any]:
    """A report of any release, in today's shape. What is stored stays as it is."""
    if "legend" in content:
        return content
    names = ("gpu-burn", content["link_name"], "ECC corr.", "ECC uncorr.")
    columns = [{"key": key, "name": name} for key, name in zip(CSV_CELLS, names, strict=True)]
    legend = {"columns": columns, "gpu_metrics": _METRICS, "unit_metrics": [], "unit_checks": []}
    return content | {"legend": legend, "measurements": [], "gpus": [_keyed_gpu(gpu) for gpu in content["gpus"]]}


def _keyed_gpu(gpu: dict[str, Any]) -> dict[str, Any]:
    burn, links, ecc = (gpu[name]["verdict"] for name in ("burn", "links", "ecc"))
    verdicts = zip(CSV_CELLS, (burn, links, "passed" if ecc == "failed" else ecc, ecc), strict=True)
    return gpu | {
        "checks": [gpu["identity"], gpu["burn"], gpu["links"], gpu["ecc"], *gpu["faults"]],
        "row": [{"key": key, "text": gpu["cells"][key], "verdict": verdict} for key, verdict in verdicts],
        "measurements": measurements_of(gpu),
    }


def measurements_of(gpu: dict[str, Any]) -> list[dict[str, Any]]:
    """Of a report's GPU, or of the fleet's copy of it."""
    if "measurements" in gpu:
        return list(gpu["measurements"])
    values = {f"ecc_{name}": count for name, count in gpu["ecc_counts"].items()}
    for kind in ("corrected", "uncorrected"):
        counts = (values[f"ecc_volatile_{kind}"], values[f"ecc_aggregate_{kind}"])
        values[f"ecc_{kind}"] = max((count for count in counts if count is not None), default=None)
    values |= gpu | {"burn_gflops": gpu["gflops"]}
    return [
        {"key": metric["key"], "value": value, "unit": metric["unit"]}
        for metric in _METRICS
        if (value := values.get(metric["key"])) is not None
    ]


def csv_columns(content: dict[str, Any], gpu: dict[str, Any]) -> dict[str, Any]:
    limits = [row for row in content["limits"] if not row["gpus"] or gpu["index"] in row["gpus"]]
    limits = [row for row in limits if "servers" not in row or gpu["server"] in row["servers"]]
    cells = {cell["key"]: cell["text"] for cell in gpu["row"]}
    return {
        "Report": content["reference"],
        "Simulated": "yes" if content["simulated"] else "no",
        "Date": content["inspected_on"],
        "Item": content["item"]["name"],
        "Manufacturer": content["item"]["manufacturer"],
        "Model": content["item"]["model"],
        "Report result": content["verdict"],
        "GPU": gpu["index"],
        "gpu-burn": cells["burn"],
        content["link_name"]: cells["links"],
        "ECC corr.": cells["ecc_corrected"],
        "ECC uncorr.": cells["ecc_uncorrected"],
        "GPU result": gpu["verdict"],
        "Reason": gpu["reason"],
        "Flags": " ".join(flag["text"] for flag in gpu.get("flags", [])),
        "GPU model": gpu.get("model"),
        "UUID": gpu.get("uuid"),
        "Serial": gpu.get("serial"),
        "PCI address": gpu.get("pci"),
        "Memory (MiB)": gpu.get("memory_mib"),
        "Gflop/s": gpu.get("gflops"),
        "Peak temperature (C)": gpu.get("max_temperature_c"),
        **{f"ECC {span} {kind}": gpu.get("ecc_counts", {}).get(f"{span}_{kind}") for span, kind in _ECC_COUNTS},
        "Limits": " ".join(f"{limit['check']}: {limit['reason']}" for limit in limits),
        "Note": content["disclaimer"],
    }
