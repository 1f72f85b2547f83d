import pytest

from orders.gpu_models import KNOWN_MODELS, enough_memory, known_model, link_speed, same_model


@pytest.mark.parametrize(
    "offered, same, others",
    [
        ("H100 SXM", "NVIDIA H100 80GB HBM3", ["NVIDIA H100 PCIe", "NVIDIA H100 NVL", "NVIDIA H800", "NVIDIA H200"]),
        ("h100-sxm5 80 GB", "NVIDIA H100 80GB HBM3", ["NVIDIA H100 80GB HBM3 MIG 1g.10gb", "NVIDIA H100XM-40C"]),
        ("H100 PCIe", "NVIDIA H100 PCIe", ["NVIDIA H100 80GB HBM3", "NVIDIA H100 NVL"]),
        ("H100", "NVIDIA H100 PCIe", ["NVIDIA GH200 480GB"]),
        ("H200 SXM", "NVIDIA H200", ["NVIDIA H200 NVL", "NVIDIA GH200 480GB", "NVIDIA H20"]),
        ("B200", "NVIDIA B200", ["NVIDIA GB200"]),
        ("A100 SXM4 80GB", "NVIDIA A100-SXM4-80GB", ["NVIDIA A100-SXM4-40GB", "NVIDIA A100 80GB PCIe"]),
        ("A10", "NVIDIA A10", ["NVIDIA A100-SXM4-40GB", "NVIDIA A10G", "NVIDIA A10-12Q"]),
        ("L40", "NVIDIA L40", ["NVIDIA L40S", "NVIDIA L4"]),
        ("L40S PCIe", "NVIDIA L40S", ["NVIDIA L40"]),
        ("T4", "Tesla T4", ["NVIDIA T4G", "NVIDIA T400"]),
        ("RTX4090", "NVIDIA GeForce RTX 4090", ["NVIDIA GeForce RTX 4090 D", "NVIDIA GeForce RTX 4090 Laptop GPU"]),
        ("4090", "NVIDIA GeForce RTX 4090", ["NVIDIA GeForce RTX 4090D", "NVIDIA GeForce RTX 4080"]),
        ("RTX 6000 Ada", "NVIDIA RTX 6000 Ada Generation", ["NVIDIA RTX A6000", "Quadro RTX 6000"]),
        ("RTX 2080Ti", "NVIDIA GeForce RTX 2080 Ti", ["NVIDIA GeForce RTX 2080", "NVIDIA GeForce RTX 2080 SUPER"]),
        ("MI300X", "AMD Instinct MI300X OAM", ["AMD Instinct MI300A", "AMD Instinct MI308X"]),
        ("MI100", "Arcturus GL-XL [Instinct MI100]", ["AMD Instinct MI210"]),
        ("B300 SXM", "NVIDIA B300 SXM6 AC", ["NVIDIA GB300", "NVIDIA B300 SXM6 AC MIG 1g.34gb"]),
        ("GH200 96GB", "NVIDIA GH200 120GB", ["NVIDIA GH200 144G HBM3e"]),
        ("GH200 144GB", "NVIDIA GH200 144G HBM3e", ["NVIDIA GH200 480GB"]),
        ("GH200 480GB", "NVIDIA GH200 480GB", ["NVIDIA GH200 120GB", "NVIDIA GH200 144G HBM3e"]),
        ("MI300X", "0x74a9", ["0x74a2", "AMD Instinct MI308X HF", "AMD Instinct MI250X/MI250"]),
        ("MI300X HF", "AMD Instinct MI300X HF", ["AMD Instinct MI300X"]),
        ("MI355X", "AMD Instinct MI355 OAM", ["AMD Instinct MI350 OAM"]),
        ("RTX PRO 6000", "NVIDIA RTX PRO 6000 Blackwell Server Edition", ["NVIDIA RTX PRO 6000 Blackwell Max-Q"]),
        ("Z9000", "NVIDIA Z9000", ["NVIDIA Z900", "NVIDIA Z9000 Mini"]),
    ],
)
def test_a_near_name_is_another_card(offered, same, others):
    assert same_model(offered, same) is True
    assert [same_model(offered, other) for other in others] == [False] * len(others)


@pytest.mark.parametrize("seen", [None, "", "N/A", "[N/A]", "NVIDIA", "Graphics Device", "NVIDIA H100 80G...", "A100"])
def test_a_name_that_says_too_little_is_no_answer(seen):
    assert same_model("A100 SXM4", seen) is None


def test_each_known_model_matches_only_itself():
    assert [known_model(model.name) for model in KNOWN_MODELS] == list(KNOWN_MODELS)
    assert link_speed("NVIDIA H100 80GB HBM3") == 26.562
    assert link_speed("NVIDIA Z9000") is None


@pytest.mark.parametrize(
    "offered, seen, enough",
    [
        (49152, 46068, True),  # GDDR with ECC on
        (32768, 32510, True),  # an older driver
        (81920, 81559, True),
        (81559, 40960, False),
        (95830, 81559, False),
        (12288, 11264, False),
    ],
)
def test_memory_has_a_tolerance_that_no_smaller_card_fits_in(offered, seen, enough):
    assert enough_memory(offered, seen) is enough


@pytest.mark.parametrize(
    "seen",
    ["0x740c", "Device 740c", "Aldebaran", "AMD Instinct MI250X/MI250", "AMD INSTINCT MI200 (MCM) OAM", "...250X"],
)
def test_an_id_or_a_family_neither_proves_nor_contradicts_a_model(seen):
    assert same_model("MI250X", seen) is None
