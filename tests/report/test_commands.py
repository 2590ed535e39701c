import json
import subprocess
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

import foosrank_pp as fr
from foosrank_pp.cli import reporting
from foosrank_pp.cli.app import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_failed_check_still_writes_the_page_and_says_so(league_fit, tmp_path):
    replace(league_fit, diagnostics=replace(league_fit.diagnostics, divergences=7)).save(tmp_path / "fit.nc")
    result = run("report", tmp_path / "fit.nc", "--out", tmp_path / "page.html", "--title", "Tuesdays")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert result.exit_code == 3
    assert "lost its way on 7 draws" in result.stderr
    assert "<h1>Tuesdays</h1>" in page
    assert "do not rely on these figures" in page


def test_a_bad_out_is_refused_before_the_fit_is_read(tmp_path):
    with pytest.raises(fr.InputError, match="folder does not exist"):
        run("report", tmp_path / "missing.nc", "--out", tmp_path / "nowhere" / "page.html")


def test_the_page_never_replaces_its_fit(league_file):
    with pytest.raises(fr.InputError, match="also the input"):
        run("report", league_file, "--out", league_file)


def test_the_demo_saves_its_files_and_can_run_again(hostile_fit, tmp_path, monkeypatch):
    monkeypatch.setattr(reporting.api, "fit", lambda *_, **__: hostile_fit)
    folder, best = tmp_path / "new" / "demo", hostile_fit.leaderboard()["player"][0]
    first = run("demo", "--out", folder)
    assert first.exit_code == 0
    assert best in first.stdout
    assert "All checks passed" in first.stdout
    assert f"Open {folder / 'report.html'}" in first.stdout.splitlines()[-1]
    assert "simulated" in first.stdout
    document = json.loads(run("demo", "--out", folder, "--format", "json").stdout)
    assert (document["ok"], document["simulated"], document["players"][0]["player"]) == (True, True, best)
    assert len(fr.read(document["files"]["log"])) == len(fr.example())
    assert fr.load(document["files"]["fit"]).games.players == hostile_fit.games.players


def test_the_demo_spares_a_real_league(tmp_path):
    (tmp_path / "league.csv").write_text("mine")
    with pytest.raises(fr.InputError, match="not its own"):
        run("demo", "--out", tmp_path)
    with pytest.raises(fr.InputError, match="as a folder"):
        run("demo", "--out", tmp_path / "league.csv")
    assert (tmp_path / "league.csv").read_text() == "mine"


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, foosrank_pp.cli.app; print({'matplotlib', 'pymc', 'arviz'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
