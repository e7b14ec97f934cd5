"""The manual's links, source paths and generated tables."""

import re
import shutil
import sys

from conftest import SOURCE, shell

PAGES = [SOURCE / "README.md", SOURCE / "CHANGELOG.md", *sorted((SOURCE / "docs").glob("*.md"))]
TABLES = SOURCE / "ci" / "results_tables.py"


def prose(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """Makes them from the headings, as GitHub does."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?://)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


def test_every_link_and_anchor_resolves():
    assert {page.name: broken for page in PAGES if (broken := broken_links(page))} == {}


def test_a_broken_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("## The `--flag`\n[a](#the---flag) [b](page.md#the---flag) [c](#gone) [d](gone.md)\n")
    assert broken_links(page) == ["#gone", "gone.md"]


def test_the_readme_lists_every_page():
    readme = (SOURCE / "README.md").read_text()
    assert [page.name for page in (SOURCE / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_source_paths_that_the_manual_names_exist():
    pattern = r"`((?:harness|suites|kernels|softgpu|tests|ci|results)/[\w./-]+)`"
    named = {path for page in PAGES for path in re.findall(pattern, prose(page))}
    readers_own = {"suites/mine/mine.cpp", "tests/logs/foo-missing.log"}
    assert sorted(path for path in named - readers_own if not (SOURCE / path).exists()) == []


def test_the_tables_of_results_are_up_to_date():
    ran = shell(sys.executable, TABLES, "--check")
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_an_edited_table_is_caught_and_written_again(tmp_path):
    for name in ("results.md", "defects.md"):
        shutil.copy(SOURCE / "docs" / name, tmp_path)
    page = tmp_path / "results.md"
    right = page.read_text()
    page.write_text(right.replace("| smcuda |", "| tcp |", 1))
    ran = shell(sys.executable, TABLES, "--check", "--docs", tmp_path)
    assert (ran.returncode, "results.md is out of date" in ran.stdout) == (1, True)
    assert shell(sys.executable, TABLES, "--docs", tmp_path).returncode == 0
    assert page.read_text() == right
