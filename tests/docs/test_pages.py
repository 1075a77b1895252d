"""What the manual shows can be run, typed and followed."""

import re
import shlex
import shutil
import tomllib
from contextlib import nullcontext
from urllib.parse import unquote, urlsplit

import pytest
from docs.pages import PAGES, PROGRAM, ROOT, anchors, blocks, each_page, links
from matplotlib import pyplot

from activelearn import StudyWarning
from activelearn.config import StudyFile
from activelearn.config.schema import check_settings


def command_lines(page):
    for block in blocks(page, "sh", "bash", "console"):
        for line in block.code.replace("\\\n", " ").splitlines():
            if found := re.match(r"(?:\$ )?(?:\S*/)?activelearn (.*)", line):
                yield shlex.split(found[1], comments=True)


@each_page(page for page in PAGES if blocks(page, "python"))
def test_python_blocks_run_in_order(page, tmp_path, monkeypatch):
    found = blocks(page, "python")
    if any("ngspice" in block.code for block in found) and not shutil.which("ngspice"):
        pytest.skip("ngspice is not installed")
    for deck in blocks(page, "spice"):
        (tmp_path / "deck.cir").write_text(deck.code, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in found:
        code = compile("\n" * block.line + block.code, page, "exec")
        if block.runs:
            with pytest.warns(StudyWarning) if page.name == "changes.md" else nullcontext():
                exec(code, names)
    pyplot.close("all")
    # A run survives an oracle that raises, so a broken one would pass unseen.
    for study in names.values():
        if type(study).__name__ == "Study":
            assert [trial.error for trial in study.trials if trial.error] == []


@each_page(page for page in PAGES if blocks(page, "toml"))
def test_study_files_are_accepted(page, tmp_path):
    for deck in blocks(page, "spice"):
        (tmp_path / "deck.cir").write_text(deck.code, encoding="utf-8")
    for block in blocks(page, "toml"):
        data = tomllib.loads(block.code)
        if "parameters" in data:
            path = tmp_path / f"line{block.line}.toml"
            path.write_text(block.code, encoding="utf-8")
            assert StudyFile.read(path).open().budget == data["budget"]
        else:
            part = {"oracle": {"command": ["solver"], **data}} if "pattern" in data else data
            assert check_settings({"budget": 1, "parameters": {"x": [0, 1]}, **part})


@each_page(page for page in PAGES if list(command_lines(page)))
def test_command_lines_parse(page):
    for name, *words in command_lines(page):
        if name not in ("--help", "--version"):
            assert name in PROGRAM.commands
            if not {"--help", "--list"} & set(words):
                PROGRAM.commands[name].make_context(name, words)  # parses, and runs nothing


@each_page(PAGES)
def test_links_resolve(page):
    broken = []
    for link in links(page):
        url = urlsplit(link)
        target = page.parent / unquote(url.path) if url.path else page
        if url.scheme:
            continue
        if not target.exists() or (url.fragment and url.fragment not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {ROOT / urlsplit(link).path for link in links(ROOT / "README.md")}
    assert [page.name for page in PAGES[1:] if page not in linked] == []


@pytest.mark.parametrize(
    ("page", "language", "example"),
    [
        ("lab.md", "toml", "lab/study.toml"),
        ("formulation.md", "toml", "formulation/study.toml"),
        ("simulators.md", "toml", "rlc/study.toml"),
        ("simulators.md", "spice", "rlc/deck.cir"),
        ("yield.md", "toml", "yield/study.toml"),
        ("yield.md", "spice", "yield/deck.cir"),
    ],
)
def test_a_walk_through_shows_its_example(page, language, example):
    shown = blocks(ROOT / "docs" / page, language)[0].code
    assert shown in (ROOT / "examples" / example).read_text(encoding="utf-8")
