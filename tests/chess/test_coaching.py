"""What a coach is told. Games are simulated."""

from dataclasses import replace

import chess
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import foosrank_pp as fr
from foosrank_pp import competence
from foosrank_pp.chess.coaching.coach import against_peers, by_period, in_order_of_time
from foosrank_pp.chess.coaching.mistakes import checked_mistakes, costliest_moves
from foosrank_pp.chess.engine.uci import Line
from foosrank_pp.chess.reference.human import GameEvidence, human_posteriors
from foosrank_pp.chess.weighing import weigh
from foosrank_pp.results.checks.verdict import passed
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.progress import silent

NAME = "$x^2$ <b>Doe"


@pytest.fixture(scope="module")
def rising(people, stockfish, tmp_path_factory):
    """Newest game first, as servers export them."""
    days = pd.date_range("2022-01-01", periods=80, freq="10D").strftime("%Y-%m-%d")
    games = people(np.linspace(1100, 1900, 80)[::-1], seed=1, date=list(days[::-1]), player=NAME)
    engine = competence.Engine(cache=tmp_path_factory.mktemp("cache"))
    return competence.coach(games, last=15, engine=engine, check_depth=3, elo_tags=False, seed=1)


@pytest.mark.study
def test_a_rise_is_seen_and_agrees_with_the_twin(rising):
    first, last = rising.groups().iloc[[0, -1]].itertuples()
    assert (first.group, last.group) == ("2022-01-31", "2024-03-01")
    assert abs(first.elo - 1100) < 3 * first.elo_sd
    assert abs(last.elo - 1900) < 3 * last.elo_sd
    assert rising.difference(last.group, first.group).p_first_higher > 0.99
    assert passed(fr.check(rising))
    recent, before = rising.review.recent.itertuples()
    assert (recent.games, before.games) == (15, 65)
    assert abs(recent.elo - 1830) < 3 * recent.elo_sd
    assert rising.review.games["date"].is_monotonic_increasing


@pytest.mark.study
def test_without_drift_every_period_has_the_level_of_all_the_games(rising):
    still = replace(rising.choices, walk=replace(rising.choices.walk, drift=0))
    whole = GameEvidence.of(still).posterior()
    for period in human_posteriors(still)[0]:
        assert (period.mean, period.sd) == pytest.approx((whole.mean, whole.sd), abs=1e-3)


@pytest.mark.study
def test_the_review_is_saved_and_drawn(rising, tmp_path):
    rising.save(tmp_path / "fit.nc")
    opened = fr.load(tmp_path / "fit.nc")
    for name, table in rising.review.tables.items():
        pd.testing.assert_frame_equal(opened.review.tables[name], table)
    fr.write_report(opened, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count('<img src="data:image/svg+xml') == 10
    assert rising.review.costliest["better_line"][0] in page
    assert "<b>Doe" not in page


def test_games_are_put_in_order_and_vague_dates_are_told(people):
    moves = in_order_of_time(
        people([1500] * 5, 1, 2, date=["2024-03-09", "2024-03-09", "", "2024-02", "2023"])
    )
    assert list(moves.positions["title"].unique()) == ["game 4", "game 3", "game 1", "game 0"]
    assert moves.warnings[0] == "Left out 1 game with no date: game 2."
    assert "2 games with no exact day" in moves.warnings[1]
    choices = by_period(moves, None, None)
    assert (choices.groups, choices.walk.gaps) == (("2023-07-01", "2024-02-15", "2024-03-09"), (229, 23))
    undated = in_order_of_time(people([1500] * 2, 1, 2))
    assert by_period(undated, None, None).walk is None
    assert "no dates" in undated.warnings[0]


def test_a_weak_phase_stands_out_from_peers(people):
    moves = people([1900] * 40 + [700] * 40, seed=2, phase=["middlegame"] * 40 + ["endgame"] * 40)
    table = against_peers(weigh(moves), moves.positions["phase"], np.full(len(moves), 200 / 550))
    assert table[["phase", "verdict"]].to_numpy().tolist() == [
        ["middlegame", "in line"],
        ["endgame", "weaker"],
    ]
    undecided = [abs(values.max()) <= 3 for values in np.split(moves.values, moves.starts[1:-1])]
    assert table["undecided"].sum() == sum(undecided)


def test_only_moves_that_hold_at_both_depths_are_shown(make_moves):
    # For each game, the values of the best move and the one played: as analysed, at depth 12 and at 18.
    values = {
        "small": [(0, -1), (0, -1), (0, -0.9)],
        "decided": [(9, -9), (9, -9), (9, -9)],
        "large": [(1, -1), (1, -2), (1, -4)],
        "sound sacrifice": [(0, -5), (0, -0.1), (0, -5)],
        "refuted late": [(0, -5), (0, -5), (0, -0.5)],
        "lost anyway": [(0, -5), (0, -5), (-6, -9)],
    }
    moves = make_moves([np.array(each[0], float) for each in values.values()], [1] * 6, list(values))
    fens = {
        chess.STARTING_FEN.replace(" 0 ", f" {clock} "): each for clock, each in enumerate(values.values())
    }
    moves = replace(moves, positions=moves.positions.assign(fen=list(fens), legal="g1f3 f2f3"))

    def search(played, depth):
        found = [(*fens[fen][{12: 1, 18: 2}[depth]], move) for fen, move in played]
        return [(Line(best, ["e2e4", "e7e5"]), Line(after, [move])) for best, after, move in found]

    table = costliest_moves(moves, search, 18)
    assert table[["game", "move", "better_line"]].to_numpy().tolist() == [
        [game, "1. f3", "1. e4 e5"] for game in ("large", "small")
    ]
    assert table["loss"][0] == pytest.approx(100 * (expit(0.5) - expit(-2)))


def test_an_engine_gives_the_lines_once_and_its_absence_is_told(make_moves, stockfish, tmp_path, monkeypatch):
    before_fools_mate = "rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2"
    moves = make_moves([np.array([-0.5, -100])], [1])
    moves = replace(moves, positions=moves.positions.assign(fen=before_fools_mate, legal="e2e4 g2g4"))
    engine = competence.Engine(cache=tmp_path)
    table, checked_by, _ = checked_mistakes(moves, engine, 8, silent)
    assert (table["played_line"][0], checked_by.endswith("at depth 8")) == ("2. g4 Qh4#", True)
    monkeypatch.setattr(
        "foosrank_pp.chess.engine.searching.search_batch", lambda *_: pytest.fail("searched again")
    )
    assert checked_mistakes(moves, engine, 8, silent)[0].equals(table)
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    table, checked_by, (warning,) = checked_mistakes(moves, engine, 8, silent)
    assert (len(table), checked_by, "apt install stockfish" in warning) == (0, "", True)
    with pytest.raises(InputError, match="not a program"):
        checked_mistakes(moves, replace(engine, uci="missing"), 8, silent)
