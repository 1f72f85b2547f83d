"""Installed packages against each kind of lock file."""

import pytest

from acceptance.steps.locks import Unreadable, read_lock
from acceptance.steps.requirements import requirements_of
from common.errors import Refused

REGISTRY = 'source = { registry = "https://example.com/simple" }'
UV = f"""version = 1
revision = 2

[[package]]
name = "job"
version = "0.1.0"
source = {{ editable = "." }}
dependencies = [
    {{ name = "decoder", extra = ["fast"] }},
    {{ name = "colorama", marker = "sys_platform == 'win32'" }},
]
[package.dev-dependencies]
dev = [{{ name = "pytest" }}]

[[package]]
name = "decoder"
version = "1.0"
{REGISTRY}
[package.optional-dependencies]
fast = [
    {{ name = "simd", version = "1.9", marker = "python_full_version < '3.9'" }},
    {{ name = "simd", version = "2.0", marker = "python_full_version >= '3.9'" }},
]

[[package]]
name = "colorama"
version = "0.4.6"
{REGISTRY}

[[package]]
name = "pytest"
version = "8.0"
{REGISTRY}

[[package]]
name = "simd"
version = "1.9"
{REGISTRY}
resolution-markers = ["python_full_version < '3.9'"]

[[package]]
name = "simd"
version = "2.0"
{REGISTRY}
resolution-markers = ["python_full_version >= '3.9'"]
"""
POETRY = """
[[package]]
name = "Decoder"
version = "1.0"
optional = false
groups = ["main"]

[[package]]
name = "colorama"
version = "0.4.6"
optional = false
groups = ["main", "dev"]
markers = {main = "sys_platform == \\"win32\\""}

[[package]]
name = "pytest"
version = "8.0"
optional = false
groups = ["dev"]

[[package]]
name = "simd"
version = "2.0"
optional = false
groups = ["main"]

[metadata]
lock-version = "2.1"
"""
REQUIREMENTS = """# compiled
--index-url https://example.com/simple
-e .
Decoder[fast]==1.0 \\
    --hash=sha256:00
colorama==0.4.6 ; sys_platform == "win32"
simd==1.9 ; python_version < "3.9"
simd==2.0 ; python_version >= "3.9"  # via decoder
"""
PYLOCK = 'lock-version = "1.0"\n' + "".join(
    f'[[packages]]\nname = "{name}"\nversion = "{version}"\n' for name, version in [("decoder", "1.0"), ("simd", "2.0")]
)
CONDA = "name: job\nchannels:\n  - conda-forge\ndependencies:\n  - simd=2.0=py_0\n  - pip:\n    - decoder==1.0\n"
EXPLICIT = "@EXPLICIT\n" + "".join(
    f"https://example.com/noarch/{one}-py_0.conda\n" for one in ("decoder-1.0", "simd-2.0")
)
LOCKS = {"uv": UV, "poetry": POETRY, "pip": REQUIREMENTS, "pylock": PYLOCK, "conda": CONDA, "explicit": EXPLICIT}


def check(bench, lock, installed, **sections):
    bench.write("pins", lock)
    for name, version in installed.items():
        bench.install(name, version)
    return bench.run("inventory", lock="pins", **sections)


@pytest.mark.parametrize("kind", LOCKS)
def test_a_version_that_differs_or_a_package_that_is_missing_fails(bench, kind):
    run = check(bench, LOCKS[kind], {"simd": "1.9"})
    assert run.ended("inventory-lock", "failed", "decoder is not installed and simd is 1.9, not 2.0")


@pytest.mark.parametrize("kind", LOCKS)
def test_other_platforms_and_groups_need_not_be_installed(bench, kind):
    run = check(bench, LOCKS[kind], {"decoder": "1.0+cpu", "simd": "2.0", "stray": "3"})
    assert run.ended("inventory-lock", "passed", "2 locked packages installed; not in the file: stray")


@pytest.mark.parametrize("kind", LOCKS)
@pytest.mark.parametrize("encoding, newline", [("utf-16", "\r\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_it_reads_the_same_however_it_was_saved(kind, encoding, newline):
    saved = LOCKS[kind].replace("\n", newline).encode(encoding)
    assert read_lock(saved, "3.11.2") == read_lock(LOCKS[kind].encode(), "3.11.2")


@pytest.mark.parametrize(
    "text, reason",
    [
        ("", "names no package"),
        ("-r base.txt\nsimd==2.0\n", "includes another file"),
        ("simd==2.0\n<<<<<<< HEAD\n", "no requirement"),
        (UV[: UV.index('[[package]]\nname = "pytest"')], "cut short"),
        (UV[:200], "cut short"),
        (POETRY[: POETRY.index("[metadata]")], "cut short"),
        ("package = 1\n[[packages]]\nname = 3\n", "damaged"),
    ],
)
def test_a_damaged_file_is_never_read_in_part(text, reason):
    with pytest.raises(Unreadable, match=reason):
        read_lock(text.encode(), "3.11.2")


def test_a_file_that_is_absent_or_says_nothing_never_passes(bench):
    assert bench.run("inventory", lock="absent").ended("inventory-lock", "failed", "absent cannot be read")
    assert check(bench, "# nothing\n", {}).ended("inventory-lock", "not_checked", "names no package")
    optional = 'simd==2.0 ; platform_machine == "x86_64"'
    assert check(bench, optional, {}).ended("inventory-lock", "failed", "None of the packages")


def test_an_old_poetry_file_cannot_tell_a_missing_package_from_a_tool(bench):
    old = "\n".join(line for line in POETRY.splitlines() if not line.startswith(("groups", "markers")))
    run = check(bench, old, {"decoder": "1.0", "simd": "2.0", "colorama": "0.4.6"})
    assert run.ended("inventory-lock", "needs_review", "pytest is not installed")


def test_condas_packages_count_and_are_exported_as_comments(bench):
    for record in ("tzdata-2024a-h0", "python-tzdata-2024.1-py_0"):
        bench.write(f"conda/conda-meta/{record}.json", "{}")
    env = {"PYTHONPATH": "site", "CONDA_PREFIX": str(bench.workdir / "conda")}
    run = check(bench, "tzdata=2024a=h0\npython-tzdata=2024.1=py_0\n", {"tzdata": "2024.1"}, env=env)
    assert run.ended("inventory-lock", "passed")
    lines = requirements_of(run.done["inventory"].facts).splitlines()
    assert lines[1:] == ["# from conda: python-tzdata=2024.1", "tzdata==2024.1"]


def test_a_hosts_text_stays_text_in_a_requirements_file():
    packages = {"--index-url x": "1", "a": "1\n-e evil", "twice": "1 or 2", "sound": "2.0+cpu"}
    lines = requirements_of({"system": {}, "packages": packages}).splitlines()
    assert [line for line in lines if not line.startswith("#")] == ["sound==2.0+cpu"] and len(lines) == 5
    with pytest.raises(Refused, match="did not start"):
        requirements_of({"system": {}, "packages": {}, "doubt": "python3 did not start"})
