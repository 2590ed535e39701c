"""The five promises of the ladder, on drawn logs and on real ones replayed week by week."""

import datetime
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foosrank_pp as fr

NAMES = ["Arlo", "Bina", "Cato", "Dara", "Emre", "Guest"]
FIRST_DAY = datetime.date(2025, 1, 6)
EXTRAS = """
[start]
Arlo = { rating = 1700, yet_to_play = true }
Emre = { rating = 1300, sd = 40, yet_to_play = true }
[[seasons]]
start = 2025-01-20
pull = 0.3
"""
GAME_REASON = re.compile(r"expected (an even game|to (win|lose) .+|.+ goals), (won|drew|lost)( \d+:\d+.*)?")
EVENT_REASON = re.compile(r"expected .+, (finished|tied for|did not finish).*|nobody finished ahead.*")
KINDS = [("foosrank", "score"), ("foosrank", "result"), ("goals", "score"), ("goals", "result")]
KINDS += [("margin", "score"), ("glicko", "result"), ("placings", "result")]


@st.composite
def rows_of_a_game(draw, model):
    order = draw(st.permutations(NAMES))
    if model == "placings":
        field = order[: draw(st.integers(2, 6))]
        places = [1, *(draw(st.sampled_from([1, 2, 3, 4, 5, None])) for _ in field[1:])]
        return [{"player": name, "place": place} for name, place in zip(field, places, strict=True)]
    a, b = draw(st.tuples(st.integers(1, 2), st.integers(1, 2)))
    scores = {
        "foosrank": st.integers(0, 9).flatmap(lambda low: st.permutations([10, low])),
        "goals": st.tuples(st.integers(0, 5), st.integers(0, 5)),
        "margin": st.tuples(st.integers(60, 90), st.integers(60, 90)),
        "glicko": st.sampled_from([(1, 0), (0.5, 0.5), (0, 1)]),
    }
    cells = (" & ".join(order[:a]), " & ".join(order[a : a + b]), *draw(scores[model]))
    return [dict(zip(("side_a", "side_b", "score_a", "score_b"), cells, strict=True))]


def frame_of(games, gaps):
    days = [FIRST_DAY + datetime.timedelta(int(day)) for day in np.cumsum(gaps)]
    return pd.DataFrame(
        {"date": day} | ({"event": f"E{number}"} if "place" in row else {}) | row
        for number, (rows, day) in enumerate(zip(games, days, strict=False))
        for row in rows
    )


def surprise_in(reason, model):
    """By how much the game beat what was expected, as a player would read it."""
    hope, happened = reason.rsplit(", ", 1)
    expected, (own, other, *share) = (
        list(map(float, re.findall(r"[\d.]+", part))) for part in (hope, happened)
    )
    if share:
        return share[0] - expected[0]
    if model == "foosrank" and expected:
        return own * expected[1] - other * expected[0]
    return own - other - sum(expected) * (-1 if "lose" in hope else 1)


def assert_promises(league):
    entries, log, scoring = league.entries, league.games, league.settings.scoring
    played = entries[entries["game"] >= 0]
    in_games = {(game, log.players[p]) for game, p in zip(log.game_of_member, log.members, strict=True)}
    moved = list(zip(played["game"], played["player"], strict=True))
    assert sorted(moved) == sorted(pair for pair in in_games if pair[1] in league.listed)
    board = league.board().set_index("player")
    for name, own in entries.groupby("player"):
        start = league.settings.start.get(name, [scoring.newcomer_rating])[0]
        assert own["rating"].tolist() == pytest.approx((start + own["change"].cumsum()).tolist())
        assert board["rating"][name] == own["rating"].iloc[-1]
    pattern = EVENT_REASON if scoring.model == "placings" else GAME_REASON
    assert [reason for reason in played["reason"] if not pattern.fullmatch(reason)] == []
    assert entries["reason"][entries["game"] < 0].str.startswith("new season").all()
    if scoring.measure in ("foosrank", "goals", "margin"):
        for reason, change in played.loc[played["change"].abs() > 0.5, ["reason", "change"]].to_numpy():
            assert surprise_in(reason, scoring.measure) * change > 0, (reason, change)
    if scoring.count == "result":
        assert (played["change"][played["result"] == "W"] >= 0).all()


@pytest.mark.parametrize(("model", "count"), KINDS)
@settings(max_examples=8)
@given(data=st.data())
def test_the_promises_hold_as_games_are_added_and_corrected(league_of, model, count, data):
    games = data.draw(st.lists(rows_of_a_game(model), min_size=4, max_size=14))
    gaps = data.draw(st.lists(st.integers(0, 9), min_size=len(games), max_size=len(games)))
    cut = data.draw(st.integers(2, len(games) - 1))
    corrected = [*games[:cut], data.draw(rows_of_a_game(model)), *games[cut + 1 :]]
    lines = {"top": 'guests = ["Guest"]\nkeep_model = true', "log": 'team_separator = "&"'}
    lines |= {"ladder": f'count = "{count}"', "rest": EXTRAS}
    whole, early, mended = (
        league_of(frame_of(rows, gaps), model, **lines) for rows in (games, games[:cut], corrected)
    )
    assert_promises(whole)
    for later in (whole, mended):
        pd.testing.assert_frame_equal(later.entries.head(len(early.entries)), early.entries, check_exact=True)


@pytest.mark.study
@pytest.mark.parametrize(
    ("name", "count"), [("afisher", "score"), ("afisher", "result"), ("poker_club", "result")]
)
def test_a_real_league_replayed_week_by_week(real_data, tmp_path, name, count):
    games, log = pd.read_csv(real_data / f"{name}.csv", parse_dates=["date"]), tmp_path / "games.csv"
    weeks = games["date"].dt.to_period("W").dt.end_time.dt.normalize()
    games[weeks <= weeks.unique()[3]].to_csv(log, index=False)
    before = fr.League.init(log, tmp_path / "league.toml", count=count)
    for week in weeks.unique()[4:]:
        games[weeks <= week].to_csv(log, index=False)
        league = fr.League(tmp_path / "league.toml")
        published = before.entries
        pd.testing.assert_frame_equal(league.entries.head(len(published)), published, check_exact=True)
        old, new = before.board().set_index("player"), league.board(before.last_date).set_index("player")
        absent = old.index.difference(league.entries["player"][len(published) :])
        assert new["rating"][absent].equals(old["rating"][absent])
        assert (new["rating"] - new["change"])[old.index].tolist() == pytest.approx(old["rating"].tolist())
        before = league
    assert_promises(before)


def test_a_narrow_win_costs_points_only_where_the_score_counts(league_of):
    game, start = [("2025-01-06", "Arlo", "Bina", 10, 8)], "[start]\nArlo = 2100\nBina = 1500"
    by_score, by_result = (
        league_of(game, ladder=f'count = "{count}"', rest=start).player("Arlo").entries.iloc[0]
        for count in ("score", "result")
    )
    # A lead of 600 makes Bina's scoring rate 2^(-600/455) = 0.40 of Arlo's.
    assert by_score["reason"] == "expected to win 10:4, won 10:8"
    assert by_score["change"] < 0 < by_result["change"]
