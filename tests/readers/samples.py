"""Small outputs in each tool's layout, sound unless told otherwise."""

import json

from inspections.readers import read
from inspections.verdicts import Evidence, assess
from orders.terms import Terms

MODEL = "NVIDIA H100 80GB HBM3"
TERMS = Terms(vendor="nvidia", gpu_model="H100 SXM", gpu_count=2, memory_mib=81559, links=4)
AMD_TERMS = Terms(vendor="amd", gpu_model="MI300X", gpu_count=2, memory_mib=196592, links=2)
SOUND = {
    **{"model": MODEL, "memory": 81559, "mode": "Enabled", "mig": "Disabled", "pending": "No", "failure": "No"},
    **{"corrected": 0, "uncorrected": 0, "lifetime": 0, "rows": 0, "power": 700, "width": 16, "hot": "Not Active"},
}


def uuid(index):
    return f"GPU-1a2b3c4d-1111-2222-3333-44445555666{index}"


def heading(index):
    return f"GPU {index}: {MODEL} (UUID: {uuid(index)})\n"


def listing(count=2):
    return "".join(map(heading, range(count)))


def _gpus(template, count, changes):
    """`changes` apply to the last GPU."""
    gpus = [SOUND | {"n": n, "uuid": uuid(n)} | (changes if n == count - 1 else {}) for n in range(count)]
    return "".join(template.format(**gpu) for gpu in gpus)


QUERY_GPU = """GPU 00000000:1{n}:00.0
    Product Name                          : {model}
    Product Brand                         : NVIDIA
    MIG Mode
        Current                           : {mig}
        Pending                           : Disabled
    Serial Number                         : 016500000000{n}
    GPU UUID                              : {uuid}
    PCI
        GPU Link Info
            Link Width
                Max                       : 16x
                Current                   : {width}x
    Clocks Event Reasons
        SW Power Cap                      : Active
        HW Thermal Slowdown               : {hot}
    FB Memory Usage
        Total                             : {memory} MiB
    BAR1 Memory Usage
        Total                             : 131072 MiB
    ECC Mode
        Current                           : {mode}
    ECC Errors
        Volatile
            SRAM Correctable              : 0
            SRAM Uncorrectable            : 0
            DRAM Correctable              : {corrected}
            DRAM Uncorrectable            : {uncorrected}
        Aggregate
            SRAM Correctable              : 0
            SRAM Uncorrectable            : 0
            DRAM Correctable              : {corrected}
            DRAM Uncorrectable            : {lifetime}
    Retired Pages
        Single Bit ECC                    : N/A
        Double Bit ECC                    : N/A
        Pending Page Blacklist            : N/A
    Remapped Rows
        Correctable Error                 : 0
        Uncorrectable Error               : {rows}
        Pending                           : {pending}
        Remapping Failure Occurred        : {failure}
    GPU Power Readings
        Current Power Limit               : {power}.00 W
        Default Power Limit               : 700.00 W
    Module Power Readings
        Current Power Limit               : N/A
    Processes                             : None

"""


def query(count=2, **changes):
    head = f"\n======NVSMI LOG======\n\nDriver Version     : 550.90.07\nAttached GPUs     : {count}\n"
    return head + _gpus(QUERY_GPU, count, changes)


XML_GPU = """<gpu id="00000000:1{n}:00.0">
<product_name>{model}</product_name>
<mig_devices><mig_device><fb_memory_usage><total>9984 MiB</total></fb_memory_usage></mig_device></mig_devices>
<uuid>{uuid}</uuid>
<fb_memory_usage><total>{memory} MiB</total></fb_memory_usage>
<ecc_errors>
<volatile>
<sram_correctable>0</sram_correctable><dram_correctable>{corrected}</dram_correctable>
<sram_uncorrectable_parity>0</sram_uncorrectable_parity><sram_uncorrectable_secded>0</sram_uncorrectable_secded>
<dram_uncorrectable>{uncorrected}</dram_uncorrectable>
</volatile>
<aggregate>
<sram_correctable>0</sram_correctable><dram_correctable>{corrected}</dram_correctable>
<sram_uncorrectable_parity>0</sram_uncorrectable_parity><dram_uncorrectable>0</dram_uncorrectable>
<sram_uncorrectable_secded>{lifetime}</sram_uncorrectable_secded>
</aggregate>
<aggregate_uncorrectable_sram_sources><sram_l2>{lifetime}</sram_l2></aggregate_uncorrectable_sram_sources>
</ecc_errors>
<retired_pages><pending_retirement>N/A</pending_retirement></retired_pages>
<remapped_rows>
<remapped_row_corr>0</remapped_row_corr><remapped_row_unc>{rows}</remapped_row_unc>
<remapped_row_pending>{pending}</remapped_row_pending>
<remapped_row_failure>{failure}</remapped_row_failure>
</remapped_rows>
</gpu>
"""


def xml(count=2, **changes):
    return (
        '<?xml version="1.0" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">\n<nvidia_smi_log>\n'
        f"<driver_version>550.90.07</driver_version>\n<attached_gpus>{count}</attached_gpus>\n"
        f"{_gpus(XML_GPU, count, changes)}</nvidia_smi_log>\n"
    )


def csv(count=2, **changes):
    return (
        "index, name, uuid, memory.total [MiB], driver_version, ecc.errors.uncorrected.volatile.total, "
        "ecc.errors.uncorrected.aggregate.total\n"
    ) + _gpus("{n}, {model}, {uuid}, {memory} MiB, 550.90.07, {uncorrected}, {lifetime}\n", count, changes)


def table(count=2, **changes):
    rule = f"+{'-' * 41}+{'-' * 24}+{'-' * 22}+\n"
    gpu = (
        "|   {n}  {model:<30} On  |   00000000:1{n}:00.0 Off | {uncorrected:>20} |\n"
        "| N/A   31C    P0             70W /  700W |       1MiB /  {memory}MiB |      0%      Default |\n"
        "|                                         |                        | {mig:>20} |\n"
    )
    banner = "| NVIDIA-SMI 550.90.07              Driver Version: 550.90.07      CUDA Version: 12.4     |\n"
    return rule + banner + rule + _gpus(gpu + rule, count, changes)


def nvlink(count=2, last=("26.562 GB/s",) * 4):
    gpus = [("26.562 GB/s",) * 4] * (count - 1) + [last]
    return "".join(
        heading(n) + "".join(f"\t Link {link}: {state}\n" for link, state in enumerate(states))
        for n, states in enumerate(gpus)
    )


def record(percent, work=(100, 100), errors=("0 ", "0 "), speeds=(50000, 50100)):
    done = " - ".join(f"{count} ({speed} Gflop/s)" for count, speed in zip(work, speeds, strict=False))
    return f"\r{percent:.1f}%  proc'd: {done}   errors: {'- '.join(errors)}  temps: {' - '.join(['61 C'] * len(work))} "


SUMMARY = "\n\tSummary at:   Mon Mar  2 10:00:00 UTC 2026\n\n"


def burn(middle="0 ", mark="OK", work=100, speed=50100):
    """Two GPUs; the arguments are about the second."""
    return (
        f"Burning for 120 seconds.\n{listing()}"
        + record(11, (100, work), speeds=(50000, speed))
        + SUMMARY
        + record(55, (500, 5 * work), ("0 ", middle), (50000, speed))
        + SUMMARY
        + record(100, (900, 9 * work), speeds=(50000, speed))
        + f"\nKilling processes with SIGTERM (soft kill)\ndone\n\nTested 2 GPUs:\n\tGPU 0: OK\n\tGPU 1: {mark}\n"
    )


def kernel(code=None, bus="11", text="Ch 00000008"):
    xid = f"[  812.000001] NVRM: Xid (PCI:0000:{bus}:00): {code}, pid=77, name=secret-job, {text}\n" if code else ""
    return "[    4.100000] NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.90.07  Fri May 31 2024\n" + xid


def dcgm(status="Pass", name="memory"):
    results = [{"gpu_id": "0", "status": "Pass"}, {"gpu_id": "1", "status": status}]
    categories = [{"category": "Hardware", "tests": [{"name": name, "results": results}]}]
    return json.dumps({"DCGM GPU Diagnostic": {"test_categories": categories}}, indent=1) + "\n"


def nccl(wrong=0, validation=1):
    cell = wrong if validation else "N/A"
    return (
        f"# nThread 1 nGpus 2 minBytes 8 maxBytes 8 step: 2(factor) warmup iters: 5 validation: {validation} graph: 0\n"
        "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n"
        f"   1024    256  float   sum    -1  31.5  10.25  17.50  {cell}  31.1  10.31  17.61  0\n"
        f"# Out of bounds values : {wrong} {'FAILED' if wrong else 'OK'}\n# Avg bus bandwidth    : 17.555\n#\n"
    )


def amd_static():
    gpus = [
        {
            "gpu": n,
            "asic": {"market_name": "AMD Instinct MI300X"},
            "bus": {"bdf": f"0000:2{n}:00.0", "max_pcie_width": 16},
            "driver": {"version": "6.10.5"},
            "vram": {"size": {"value": 196592, "unit": "MB"}},
        }
        for n in range(2)
    ]
    return json.dumps({"gpu_data": gpus}, indent=1) + "\n"


def amd_metric(uncorrected=0):
    counts = [{"total_correctable_count": 3, "total_uncorrectable_count": errors} for errors in (0, uncorrected)]
    return json.dumps([{"gpu": n, "ecc": ecc} for n, ecc in enumerate(counts)], indent=1) + "\n"


def amd_xgmi(state="U"):
    states = [["SELF", "U", "U", "X"], ["U", "SELF", state, "X"]]
    gpus = [{"gpu": n, "bdf": f"0000:2{n}:00.0", "link_status": each} for n, each in enumerate(states)]
    speeds = [{"gpu": n, "link_metrics": {"max_bandwidth": {"value": 512, "unit": "Gb/s"}}} for n in range(2)]
    return json.dumps({"xgmi_metric": [speeds], "link_status": gpus}) + "\n"


def judge(*texts, terms=TERMS, known_uuids=(), pci_order=True):
    evidence = [Evidence(name=f"file-{n}", readings=read(text), pci_order=pci_order) for n, text in enumerate(texts)]
    return assess(terms, evidence, known_uuids=known_uuids)


def inspect(*extra, **changes):
    """Judge a sound unit with some of its three outputs replaced or left out."""
    texts = {"gpus": query(), "links": nvlink(), "load": burn()}
    texts |= {name: changes.pop(name) for name in list(changes) if name in texts}
    return judge(*filter(None, texts.values()), *extra, **changes)
