"""The examples in the README and the manual run as written."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from foosrank_pp.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [
        shlex.split(line.removeprefix("uv run "), comments=True)
        for line in lines
        if re.match("(uv run )?foosrank ", line)
    ]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the example data, and the commands that have already run beside it."""
    folder = tmp_path_factory.mktemp("checkout")
    for part in ("data", "tests/data"):
        shutil.copytree(ROOT / part, folder / part)
    return folder, []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page) or blocks(page, "python")], ids=lambda page: page.name
)
def test_examples_run(page, checkout, monkeypatch, capsys):
    folder, done = checkout
    monkeypatch.chdir(folder)
    for words in commands(page):
        if words not in done:
            monkeypatch.setattr(sys, "argv", words)
            with pytest.raises(SystemExit) as ended:
                main()
            assert ended.value.code == 0, (words, capsys.readouterr().err)
            done.append(words)
    exec("\n".join(blocks(page, "python")), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
