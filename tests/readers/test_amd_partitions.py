"""Split AMD GPUs and their links, as ROCm 7 prints them: no mode in `static`, and only first partitions in `xgmi`."""

import json

import pytest

from inspections.readers import read
from tests.readers import samples as s

NUMBERS = range(16)


def address(number):
    return f"0000:2{number // 8}:00.{number % 8}"


def output(entries):
    return json.dumps({"gpu_data": list(entries)}, indent=1) + "\n"


def metric(numbers, bad):
    return output({"gpu": n, "ecc": {"total_uncorrectable_count": int(n == bad)}} for n in numbers)


ASIC = {"asic": {"market_name": "AMD Instinct MI300X"}, "vram": {"size": {"value": 24574, "unit": "MB"}}}
STATIC = output({"gpu": n, "bus": {"bdf": address(n)}, **ASIC} for n in NUMBERS)
XGMI = json.dumps({"link_port_status": [{"gpu": n, "bdf": address(n), "link_status": ["U", "U"]} for n in (0, 8)]})


@pytest.mark.parametrize(
    "counters, ecc",
    [
        (metric(NUMBERS, None), ["passed", "passed"]),
        (metric(NUMBERS, 1), ["failed", "passed"]),
        (metric(NUMBERS, 8), ["passed", "failed"]),
        (metric([15], 15), ["not_checked", "failed"]),
        (metric([0, 1], 1), ["passed", "failed"]),  # read before they were split
    ],
)
def test_sixteen_partitions_are_two_split_gpus(counters, ecc):
    result = s.judge(counters, STATIC, XGMI, terms=s.AMD_TERMS)
    assert [(gpu.index, gpu.identity.verdict, gpu.links.verdict) for gpu in result.gpus] == [
        (0, "not_checked", "passed"),
        (1, "not_checked", "passed"),
    ]
    assert [gpu.ecc.verdict for gpu in result.gpus] == ecc
    assert all([flag.key for flag in gpu.flags] == ["mig"] for gpu in result.gpus)
    assert (result.verdict == "failed") == ("failed" in ecc)


@pytest.mark.parametrize("partition, split", [(0, None), ("N/A", None), (3, True)])
def test_a_lone_partition_is_known_by_its_number(partition, split):
    listing = json.dumps([{"gpu": 0, "bdf": address(3), "uuid": "ab", "kfd_id": 1, "partition_id": partition}])
    assert read(listing)[0].gpus[0].mig is split


def test_several_links_to_one_peer_count_each():
    table = json.dumps({"link_status": [{"gpu": 0, "bdf": address(0), "link_status": ["SELF", "U/U", "U/D", "N/A"]}]})
    links = read(table)[0].gpus[0].links
    assert (links.active, links.inactive) == (3, 1)
