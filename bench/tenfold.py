"""What ten times the input costs."""

import json
import time
from collections.abc import Callable

from bench.figures import Figure, Times, confirm, interleaved, ratio
from bench.hashing import loading
from bench.lab import Lab
from bench.site import manifest
from inspections.readers import read

Side = Callable[[], float]


def _tenfold(
    lab: Lab, side_for: Callable[[int], Side], size: int, name: str = "", rounds: int = 0, repeats: int = 1
) -> tuple[float, Times]:
    small, large = f"{name}small_s", f"{name}large_s"
    tenth = side_for(size // 10)
    sides = {small: lambda: sum(tenth() for _ in range(repeats)) / repeats, large: side_for(size)}
    tenth()  # a slow first turn would flatter the ratio
    raw = interleaved(sides, rounds or lab.sizes.rounds)
    return ratio(raw[large], raw[small]), raw


def files(lab: Lab) -> Figure:
    value, raw = _tenfold(lab, lambda count: loading(lab, lab.small_files(count), count, set()), lab.sizes.files)
    return Figure(value, raw, {"files": lab.sizes.files})


def log_lines(lab: Lab) -> Figure:
    site = lab.site

    def side_for(lines: int) -> Side:
        version = site.add_manifest(
            site.rentals(1)[0], manifest(lab.folder, f"seq -f 'step %.0f: loss 0.4182' {lines}")
        )

        def side() -> float:
            seconds, run = site.time_step(version, "execution")
            site.wait_for_line(run, f"step {lines}: loss 0.4182")
            return seconds

        return side

    cut, cut_times = _tenfold(lab, side_for, lab.sizes.log_lines, "cut_")
    whole, whole_times = _tenfold(lab, side_for, lab.sizes.log_lines // 25, "whole_")  # within the log's head
    return Figure(max(cut, whole), cut_times | whole_times, {"lines": lab.sizes.log_lines, "cut": cut, "whole": whole})


def rows(lab: Lab) -> Figure:
    site = lab.site

    def side_for(count: int) -> Side:
        folder, numbers = lab.new_folder("rows"), range(1, count + 1)
        (folder / "a.jsonl").write_text("".join(json.dumps({"id": n, "label": "ok"}) + "\n" for n in numbers))
        (folder / "b.csv").write_text("id,ms\n" + "".join(f"{n},{n * 7919 % count / 10}\n" for n in numbers))
        p95 = {"pick": "p95", "equals": (count - 1) * 0.095, "rel_tol": 1e-9}
        result = [
            {"name": "Ids", "identifiers": {"files": "*.jsonl", "field": "id", "expect": f"1..{count}"}},
            {"name": "Labels", "value": {"file": "a.jsonl", "field": "label", "equals": "ok"}},
            {"name": "Tail", "number": {"files": "*.csv", "field": "ms", **p95}},
        ]
        version = site.add_manifest(site.rentals(1)[0], manifest(folder, 'cp * "$RACKPROOF_OUTPUT"', result=result))
        return lambda: site.time_step(version, "result")[0]

    value, raw = _tenfold(lab, side_for, lab.sizes.rows)
    return Figure(value, raw, {"rows": lab.sizes.rows})


def _burn_log(kib: int) -> Side:
    def record(number: int, errors: int) -> str:
        work = " - ".join([f"{number} (50100 Gflop/s)"] * 2)
        return f"\r50.0%  proc'd: {work}   errors: 0 - {errors}   temps: 61 C - 63 C "

    count = kib * 1024 // len(record(10_000, 0))
    text = "Burning for 120 seconds.\n" + "".join(record(number, 37 * (number == count)) for number in range(count + 1))

    def side() -> float:
        started = time.perf_counter()
        [reading] = read(text.encode())
        seconds = time.perf_counter() - started
        burn = reading.gpus[-1].burn
        confirm(burn and burn.errors == 37, "The errors at the end of the burn log were not read.")
        return seconds

    return side


def _kernel_log(kib: int) -> Side:
    usual = "[ 1201.482113] eth0: renamed from veth3f2a9c1, link becomes ready\n" * 99
    block = f"{usual}[ 1202.100200] NVRM: Xid (PCI:0000:18:00): 79, GPU has fallen off the bus.\n"
    count = kib * 1024 // len(block)
    text = "".join(block.replace("[ 120", f"[{number + 1}0") for number in range(count))

    def side() -> float:
        started = time.perf_counter()
        [reading] = read(text.encode())
        seconds = time.perf_counter() - started
        confirm(reading.xids, "The kernel log's Xid lines were not read.")
        return seconds

    return side


def imported_output(lab: Lab) -> Figure:
    rounds = 2 * lab.sizes.rounds + 1  # a shared machine's speed wanders, so both sides also take as long
    burn, burn_times = _tenfold(lab, _burn_log, lab.sizes.imported_kib, "burn_log_", rounds, repeats=10)
    kernel, kernel_times = _tenfold(lab, _kernel_log, lab.sizes.imported_kib, "kernel_log_", rounds, repeats=10)
    details = {"kib": lab.sizes.imported_kib, "burn_log": burn, "kernel_log": kernel}
    return Figure(max(burn, kernel), burn_times | kernel_times, details)
