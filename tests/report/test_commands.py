import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

import foosrank_pp as fr
from foosrank_pp.cli.app import app
from foosrank_pp.results.engines import quick_fit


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
    assert "No, not yet." in page
    assert "--target-accept" in result.stderr
    assert "--target-accept" not in page


def test_a_log_is_fitted_first_and_a_fit_takes_no_options_for_that(league_file, tmp_path):
    log, page = Path(__file__).parents[1] / "data/layouts/clean.csv", tmp_path / "page.html"
    assert run("report", log, "--out", page, "--until", "2025-03-12", "--dynamics", "none").exit_code == 0
    assert "to 12 Mar 2025" in page.read_text(encoding="utf-8")
    with pytest.raises(fr.InputError, match="fitted already"):
        run("report", league_file, "--out", page, "--until", "2025-03-12")


def test_publishing_needs_no_options_and_prints_the_chat_board(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("games.csv").write_bytes(log := (Path(__file__).parents[1] / "data/layouts/clean.csv").read_bytes())
    run("league", "init", "games.csv")
    result = run("league", "publish")
    assert (result.exit_code, result.stdout) == (0, fr.League().chat() + "\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["games.csv", "league.html", "league.toml"]
    assert Path("games.csv").read_bytes() == log


def test_publishing_loads_no_library_that_it_can_do_without(tmp_path):
    """They would double its time."""
    log = Path(__file__).parents[1] / "data/league/games.csv"
    code = f"""
import sys, foosrank_pp as fr
league = fr.League.init({str(log)!r}, prior_sd=250, drift=5)
league.publish(fit=league.fit(engine="laplace", prior_sd=250, drift=5, dynamics=()))
print({{"matplotlib", "xarray", "arviz_stats", "scipy.stats", "pymc"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).strip() == "set()"


def test_a_bad_out_is_refused_before_the_fit_is_read(tmp_path):
    with pytest.raises(fr.InputError, match="folder does not exist"):
        run("report", tmp_path / "missing.nc", "--out", tmp_path / "nowhere" / "page.html")


def test_the_page_never_replaces_its_fit(league_file):
    with pytest.raises(fr.InputError, match="also the input"):
        run("report", league_file, "--out", league_file)


def test_the_demo_saves_its_files_and_can_run_again(league_fit, tmp_path, monkeypatch):
    monkeypatch.setattr(fr, "fit", lambda *_, **__: league_fit)
    folder, best = tmp_path / "new" / "demo", league_fit.leaderboard()["player"][0]
    first = run("demo", "--out", folder)
    assert first.exit_code == 0
    assert best in first.stdout
    assert "All checks passed" in first.stdout
    assert f"Open {folder / 'report.html'}" in first.stdout.splitlines()[-1]
    assert "simulated" in first.stdout
    document = json.loads(run("demo", "--out", folder, "--format", "json").stdout)
    assert (document["ok"], document["simulated"], document["players"][0]["player"]) == (True, True, best)
    assert len(fr.read(document["files"]["log"])) == len(fr.example())
    assert fr.load(document["files"]["fit"]).games.players == fr.League(document["files"]["league"]).listed
    assert "published rating" in (folder / "report.html").read_text(encoding="utf-8")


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


@pytest.mark.parametrize(("agrees", "engines"), [(True, ["laplace"]), (False, ["laplace", "mcmc"])])
def test_a_quick_fit_that_fails_its_check_gives_way_to_mcmc(monkeypatch, agrees, engines):
    tried, verdict = [], SimpleNamespace(checks=[fr.Check("reference_mean", agrees, 0, 0, "")])
    monkeypatch.setattr("foosrank_pp.results.engines.fit", lambda _, engine, **__: tried.append(engine))
    monkeypatch.setattr("foosrank_pp.results.checks.agreement.agreement", lambda _: verdict)
    quick_fit(fr.example())
    assert tried == engines
