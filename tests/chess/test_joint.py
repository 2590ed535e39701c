"""Results and moves in one posterior. Games are simulated."""

import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from typer.testing import CliRunner

import foosrank_pp as fr
from foosrank_pp import competence
from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.human.constants import load_constants
from foosrank_pp.chess.joint import of_players_in, results_of
from foosrank_pp.chess.posterior.table import tabulate
from foosrank_pp.chess.reference.human import GameEvidence
from foosrank_pp.chess.sources import save_analysis
from foosrank_pp.chess.weighing import weigh
from foosrank_pp.cli.chess import chess_app
from foosrank_pp.model.chess_defaults import elo_tags
from foosrank_pp.support.errors import InputError


def pgn(white, black, result, **tags):
    tags = {"Event": "Club", "White": white, "Black": black, "Result": result} | tags
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{result}\n\n"


def test_moves_join_sections_that_results_cannot(people, tmp_path):
    rng, games, sides = np.random.default_rng(1), [], []
    sections = {"Open": 2000, "Minor": 1400}
    for section, mean in sections.items():
        skill = {f"{section} {n}": mean + lead for n, lead in enumerate(np.linspace(-200, 200, 8))}
        for white, black in permutations(skill, 2):
            won = rng.random() < 1 / (1 + 10 ** ((skill[black] - skill[white]) / 400))
            games.append(pgn(white, black, "1-0" if won else "0-1"))
            sides += [(white, skill[white]), (black, skill[black])]
    (club := tmp_path / "club.pgn").write_text("".join(games))
    names, elos = zip(*sides, strict=True)
    moves = replace(people(elos, seed=1, moves=20, player=names), results=dict(enumerate(games)))
    save_analysis(moves, tmp_path / "club.parquet")
    arguments = ["joint", tmp_path / "club.parquet", "--out", tmp_path / "club.nc"]
    result = CliRunner().invoke(chess_app, [*map(str, arguments), "--seed=1", "--chains=2", "--format=json"])
    assert result.exit_code == 0, result.output
    assert "Opening moves skipped" in " ".join(json.loads(result.stdout)["notes"])

    def gap(fit):
        in_open = np.char.startswith(fit.games.players, "Open")
        draws = fit.draws("rating") @ np.where(in_open, 1 / 8, -1 / 8)
        return draws.mean(), draws.std()

    both = fr.load(tmp_path / "club.nc")
    (mean, sd), (mean_alone, sd_alone) = gap(both), gap(fr.fit(club, engine="laplace", seed=1))
    print(f"gap of 600: {mean:.0f} ± {sd:.0f}, and {mean_alone:.0f} ± {sd_alone:.0f} by results")  # noqa: T201
    assert abs(mean - 600) < 3 * sd < 300
    assert not any("never met" in text for text in both.warnings)
    assert abs(mean_alone - 600) > 3 * sd_alone
    # The club's mean is 1700 on the scale of the moves.
    club_mean = both.draws("rating").mean(axis=1) + both.draws("moves_offset")
    assert abs(club_mean.mean() - 1700) < 3 * club_mean.std()


def test_a_saved_analysis_keeps_the_results_of_its_pgn(stub, example, tmp_path):
    (club := tmp_path / "club.pgn").write_text(
        pgn("Ann", r"B \"Bob\" C", "1. e4 e5 1-0", Result="1-0", Date="2024.05.01", WhiteElo=1900)
        + pgn("Cy", "Ann", "1. e4 Ke4 0-1", Result="0-1", Date="2024.01.01")
        + pgn("Cy", "Dee", "1. d4 d5 1/2-1/2", Result="?", Date="2024.02.01")
    )
    engine, saved = competence.Engine(uci=str(stub), cache=tmp_path), tmp_path / "club.parquet"
    save_analysis(competence.analyse(club, engine=engine), saved)
    late = competence.analyse(saved, selection=competence.Selection(grouping=Grouping("player")))
    kept, direct = results_of(late), fr.read(club)
    columns = ["date", "side_a", "side_b", "score_a", "score_b"]
    assert kept.to_frame()[columns].equals(direct.to_frame()[columns])
    assert elo_tags(kept) == {"Ann": 1900}
    assert len(competence.analyse(saved, selection=competence.Selection(("Dee",))).results) == 1
    with pytest.raises(InputError, match="Analyse the PGN again"):
        competence.joint(None, example)


def test_the_game_level_is_integrated_out_as_the_twin_does_it(people):
    moves, pool = people([900, 1700, 2900], seed=2), load_constants()
    choices, levels = weigh(moves), np.array([-2.5, -0.3, 1.1, 3.4])
    table = tabulate(choices, choices.performance_of_position).convolved(pool.spread)
    assert np.diff(table.at(levels)) == pytest.approx(
        np.diff(GameEvidence.of(choices).logs(levels)), abs=1e-3
    )


def test_players_start_at_their_earliest_tag_and_strangers_are_named(people, tmp_path):
    (club := tmp_path / "club.pgn").write_text(
        pgn("Ann", "Bob", "1-0", Date="2024.05.01", WhiteElo=1900, BlackElo="?")
        + pgn("Cy", "Ann", "0-1", Date="2024.01.01", WhiteElo="1400?", BlackElo=1850)
    )
    log = fr.read(club)
    assert elo_tags(log) == {"Ann": 1850, "Cy": 1400}
    kept = of_players_in(log, people([1500] * 2, seed=1, player=["ann", "Dee"]))
    assert (set(kept.positions["player"]), '"Dee"' in kept.warnings[0]) == ({"ann"}, True)
    with pytest.raises(InputError, match="has a result"):
        competence.joint(log, people([1500], seed=1, player="Dee"))
