"""The manual points only at things that exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each relative link, as its file and its anchor."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield ((page.parent / path).resolve() if path else page), anchor


@every_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [(to, anchor) for to, anchor in links(page) if not to.exists() or (anchor and anchor not in anchors(to))]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set((ROOT / "docs").glob("*.md")) - {to for to, _ in links(ROOT / "README.md")} == set()


@every_page
def test_named_files_exist(page):
    named = re.findall(r"(?<![\w/])(?:tests|docs|deploy)/[\w./-]*\w", page.read_text(encoding="utf-8"))
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_each_promise_selects_tests_that_exist():
    selections = re.findall(r'`([^`\n]*)-k ("[^"]+"|\w+)', prose(ROOT / "docs" / "promises.md"))
    assert len(selections) > 10
    for paths, expression in selections:
        places = [ROOT / path for path in paths.split() or ["tests"]]
        files = [file for place in places for file in (place.rglob("test_*.py") if place.is_dir() else [place])]
        names = " ".join(name for file in files for name in re.findall(r"def (test_\w+)", file.read_text()))
        words = set(re.findall(r"\w+", expression)) - {"or"}
        assert [word for word in words if word not in names] == [], paths
