"""What a burn shows depends on how it was run, and some readings count only under load."""

from dataclasses import replace

import pytest

from inspections.readers import read
from inspections.verdicts import Evidence, assess
from tests.readers import samples as s


@pytest.mark.parametrize(
    "idle, loaded, words", [(8, 16, ""), (16, 8, "x8 instead of x16 under load"), (8, None, "not read under load")]
)
def test_the_pcie_width_under_load_decides(idle, loaded, words):
    texts = [(s.burn(), ""), (s.query(width=idle) + s.nvlink(), "after")]
    texts += [(s.query(width=loaded), "during")] if loaded else []
    evidence = [Evidence(name="a", readings=read(text), moment=moment, pci_order=True) for text, moment in texts]
    gpu = assess(s.TERMS, evidence).gpus[1]
    assert (gpu.verdict, words in gpu.reason) == ("needs_review" if words else "passed", True)


@pytest.mark.parametrize("order", [1, -1])
def test_both_of_two_burns_are_published(order):
    gpu = s.inspect(*[s.burn(speed=50100), s.burn(speed=48000)][::order], load=None).gpus[1]
    assert gpu.gflops == 48000 and "50,100" in gpu.burn.observed and "48,000" in gpu.burn.observed


@pytest.mark.parametrize("mode, stated", [("FLOATS", True), ("FLOATS, using Tensor Cores", False)])
def test_a_burn_that_spared_the_tensor_cores_says_so(mode, stated):
    line = "Initialized device {} with 81000 MB of memory (80000 MB available, using 72000 MB of it), using {}\n"
    result = s.inspect(load=s.burn().replace("\r", line.format(0, mode) + line.format(1, mode) + "\r", 1))
    assert (result.verdict, any("tensor cores" in limit.reason for limit in result.limits)) == ("passed", stated)


@pytest.mark.parametrize("model, verdict", [("GB10", "passed"), ("L4", "not_checked")])
def test_only_a_gpu_that_shares_the_hosts_memory_may_report_none(model, verdict):
    listing = f"index, name, uuid, memory.total [MiB]\n0, NVIDIA {model}, {s.uuid(0)}, [N/A]\n"
    terms = replace(s.TERMS, gpu_model=model, gpu_count=1, memory_mib=23034, links=0)
    assert s.judge(listing, terms=terms).gpus[0].identity.verdict == verdict
