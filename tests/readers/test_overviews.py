"""The tools' one-screen overviews, as evidence."""

from dataclasses import replace
from pathlib import Path

import pytest

from inspections.readers import read
from tests.readers import samples as s

INVENTED = Path(__file__).parents[1] / "fields" / "invented"
TABLE, LINKS, TOPOLOGY = (
    (INVENTED / name).read_text()
    for name in ("read-amd-smi-table/table.txt", "read-dcgmi-nvlink/links.txt", "read-topology/topo.txt")
)


def test_errors_in_amd_smis_table_fail_their_gpu():
    result = s.judge(TABLE, terms=replace(s.AMD_TERMS, gpu_count=4))
    assert (result.driver, [gpu.ecc.verdict for gpu in result.gpus]) == (
        "6.14.14",
        ["passed", "passed", "failed", "passed"],
    )


def test_amd_smis_table_without_sensors():
    text = TABLE.replace("0 %      43 °C   5           144/750 W", "N/A  N/A  5  N/A/0 W").replace(
        "41 °C   0", "N/A N/A"
    )
    gpus = read(text)[0].as_json()["gpus"]
    assert (gpus[0]["ecc"], gpus[2]["ecc"]) == (None, {"volatile": {"uncorrected": 5}})


@pytest.mark.parametrize("state", ["D D", "X X", "_ _"])
def test_links_that_dcgm_does_not_show_up_fail_their_gpu(state):
    result = s.inspect(links=LINKS.replace("D D", state), terms=replace(s.TERMS, links=18))
    assert [gpu.verdict for gpu in result.gpus] == ["passed", "failed"]


@pytest.mark.parametrize("text, end", [(TABLE, "| 0000:a3"), (LINKS, "D D"), (TOPOLOGY, "GPU2\tNV")], ids=range(3))
def test_an_overview_that_ends_early_is_cut(text, end):
    assert [read(each)[0].cut for each in (text, text.partition(end)[0])] == [False, True]
