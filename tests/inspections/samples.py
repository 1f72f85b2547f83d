"""Small tool output and pictures, written for these tests."""

import io

from PIL import ExifTags, Image
from pypdf import PdfReader

UUIDS = ["GPU-1d3c5a70-42be-4c19-8e07-5b6f90a1c2d0", "GPU-7e92b4c1-08fa-4d63-a1b5-3c4d8e6f7a01"]
GOOD_CONDITION = {part: {"state": "good", "note": ""} for part in ("chassis", "connectors", "fans", "labels", "damage")}
_GPUS = [f"GPU {index}: NVIDIA H100 80GB HBM3 (UUID: {uuid})" for index, uuid in enumerate(UUIDS)]


def scrollback(uncorrected=0, old=0):
    """Two H100s, as pasted from a terminal. The second has `uncorrected` new memory errors, and `old` ones."""
    counters = [
        f"ecc.errors.{kind}.{span}.total" for span in ("volatile", "aggregate") for kind in ("corrected", "uncorrected")
    ]
    columns = ["index", "name", "uuid", "serial", "pci.bus_id", "memory.total [MiB]", *counters]
    links = [f"\t Link {number}: 26.562 GB/s" for number in range(18)]
    progress = "{}.0%  proc'd: {n} (50100 Gflop/s) - {n} (50300 Gflop/s)   errors: 0 - 0   temps: 61 C - 63 C "
    lines = [
        "ops@rack-secret-7:~$ nvidia-smi --query-gpu="
        + ",".join(name.split()[0] for name in columns)
        + " --format=csv",
        ", ".join(columns),
        f"0, NVIDIA H100 80GB HBM3, {UUIDS[0]}, 0324018045603, 00000000:18:00.0, 81559 MiB, 0, 0, 0, 0",
        f"1, NVIDIA H100 80GB HBM3, {UUIDS[1]}, 1650123456789, 00000000:2A:00.0, 81559 MiB, "
        f"0, {uncorrected}, 2, {uncorrected + old}",
        "ops@rack-secret-7:~$ nvidia-smi nvlink -s",
        *(line for gpu in _GPUS for line in [gpu, *links]),
        "ops@rack-secret-7:~$ CUDA_DEVICE_ORDER=PCI_BUS_ID ./gpu_burn 60",
        "Burning for 60 seconds.",
        *_GPUS,
        *(progress.format(percent, n=percent * 20) for percent in (25, 50, 75, 100)),
        "Killing processes with SIGTERM (soft kill)",
        "done",
        "",
        "Tested 2 GPUs:",
        "\tGPU 0: OK",
        "\tGPU 1: OK",
    ]
    return "\n".join(lines) + "\n"


def phone_photo(format="JPEG"):
    """Stored on its side with a place and a maker. Upright, it is 40 by 80 and red at the top."""
    image = Image.new("RGB", (80, 40), "blue")
    image.paste("red", (0, 0, 40, 40))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Make] = "SamplePhone"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N", ExifTags.GPS.GPSLatitude: (48.0, 51.0, 30.0)}
    return saved(image, format, exif=exif.tobytes(), xmp=b"<x:xmpmeta>SamplePhone</x:xmpmeta>", comment=b"SamplePhone")


def saved(image, format, **options):
    output = io.BytesIO()
    image.save(output, format, **options)
    return output.getvalue()


def pdf_pages(content):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(content)).pages]
