import datetime

import numpy as np
import pandas as pd
import pytest

import foosrank_pp as fr

GAMES = [
    ("2025-01-06", "Arlo", "Bina", 10, 5),
    ("2025-01-06", "Arlo & Cato", "Bina & Dara", 10, 8),
    ("2025-01-13", "Bina", "Arlo", 10, 9),
    ("2025-01-14", "Cato", "Arlo", 10, 2),
    ("2025-01-20", "Cato", "Bina", 10, 7),
]
SEASONS = """
[[seasons]]
name = "Winter"
start = 2025-01-01
points = [3, 1, 0]
[[seasons]]
name = "Spring"
start = 2025-01-14
pull = 0.5
"""
POKER = "event,date,player,place\n" + "".join(
    f"{event},2025-01-0{event},{name},{place}\n"
    for event, order in ((1, ["Arlo", "Bina", "Cato"]), (2, ["Cato", "Arlo", "Bina"]))
    for place, name in enumerate(order, 1)
)


def by_player(table, *columns):
    return {name: tuple(row) for name, row in table.set_index("player")[list(columns)].iterrows()}


def test_one_game_gives_the_posterior_mean_by_direct_integration(league_of):
    skill = np.linspace(-2400, 2400, 801)
    own, other = np.meshgrid(skill, skill, indexing="ij")
    goal = 1 / (1 + 2 ** ((other - own) / 455))
    density = np.exp(-(own**2 + other**2) / (2 * 300**2)) * goal**10 * (1 - goal) ** 5
    record = league_of(GAMES[:1]).player("arlo")
    assert record.rating == pytest.approx(1500 + np.average(own, weights=density), abs=1e-4)


def test_a_margin_moves_the_ladder_as_it_does_the_model(league_of):
    # In hundredths a margin is as good as continuous, which is how the ladder takes it.
    league = league_of([("2025-01-06", f"A{n}", f"B{n}", 11.01 + n, 6.02) for n in range(8)], "margin")
    priors = {"noise": 2, "blowout": 6, "tie_width": 0.5}
    rated = fr.rate(league.games, "joint", model="margin", prior_sd=300, priors=priors)
    assert league.board()["rating"].tolist() == pytest.approx(
        rated.leaderboard()["rating"].tolist(), abs=0.01
    )


def test_hindsight_starts_from_the_starting_ratings_on_the_ladders_level(league_of):
    start = "[start]\nArlo = { rating = 1400, sd = 10 }\nBina = { rating = 700, sd = 10 }"
    league = league_of(GAMES[:1], ladder="newcomer_rating = 1000", rest=start)
    fit = league.fit(engine="laplace")
    assert (fit.leaderboard()["rating"] + league.shift(fit)).tolist() == pytest.approx([1400, 700], abs=5)


def test_the_board_counts_results_and_measures_change_over_a_week(league_of):
    league = league_of(GAMES)
    board, then = league.board(), league.board(until="2025-01-13")
    assert by_player(board, "wins", "losses", "streak") == {
        "Arlo": (2, 2, "L2"),
        "Bina": (1, 3, "L1"),
        "Cato": (3, 0, "W3"),
        "Dara": (0, 1, "L1"),
    }
    moved = board.set_index("player")["rating"] - then.set_index("player")["rating"]
    assert board.set_index("player")["change"].to_dict() == pytest.approx(moved.to_dict())
    assert moved["Dara"] == 0
    assert board["rating"].is_monotonic_decreasing
    assert league.board(until="2024-12-31").empty


def test_a_player_has_opponents_and_partners(league_of):
    record = league_of(GAMES).player("Arlo")
    assert by_player(record.opponents, "wins", "losses") == {"Bina": (2, 1), "Cato": (0, 1), "Dara": (1, 0)}
    assert by_player(record.partners, "wins", "losses") == {"Cato": (1, 0)}


def test_in_placings_finishing_ahead_is_a_win(league_of):
    league = league_of(POKER, "placings")
    assert by_player(league.player("Arlo").opponents, "wins", "losses") == {"Bina": (2, 0), "Cato": (1, 1)}
    assert by_player(league.board(), "wins", "average_place")["Cato"] == (1, 2)


def test_a_season_has_a_champion_and_the_next_pulls_everyone_in(league_of):
    league = league_of(GAMES, rest=SEASONS)
    winter, spring = league.seasons()
    assert (winter.champions, winter.end, spring.champions) == (("Arlo",), datetime.date(2025, 1, 13), ())
    assert by_player(winter.table, "points") == {"Arlo": (6,), "Bina": (3,), "Cato": (3,), "Dara": (0,)}
    game, pull = league.player("Dara").entries.itertuples()
    assert pull.rating == pytest.approx((game.rating + 1500) / 2)
    assert by_player(league.board(), "wins", "losses")["Arlo"] == (0, 1)


@pytest.mark.parametrize(
    ("model", "label", "scores"),
    [
        ("foosrank", "10:7", (10, 7)),
        ("goals", "loss by 2", (1, 3)),
        ("glicko", "win", (1, 0)),
        ("margin", "win by 3", (83, 80)),
    ],
)
def test_the_stakes_are_what_the_game_then_does(league_of, model, label, scores):
    sides = ("Dara & Zed", "Arlo & Cato")
    stakes = league_of(GAMES, model).stakes(*sides, date="2025-02-03", newcomers=True)
    entries = league_of([*GAMES, ("2025-02-03", *sides, *scores)], model).entries.tail(4)
    assert stakes.loc[label].to_dict() == pytest.approx(entries.set_index("player")["change"].to_dict())


def test_a_guest_is_a_newcomer_every_time_and_may_come_twice(league_of):
    def visits(*names):
        sides = [(f"{names[0]} & {names[1]}", f"Arlo & {names[2]}"), (names[3], "Arlo")]
        return [*GAMES, *(("2025-01-21", a, b, 10, 3) for a, b in sides)]

    league, named = league_of(visits(*["guest"] * 4), top='guests = ["Guest"]'), league_of(visits(*"WXYZ"))
    assert league.player("Arlo").rating == named.player("Arlo").rating
    assert sorted(league.board()["player"]) == ["Arlo", "Bina", "Cato", "Dara"]
    with pytest.raises(fr.InputError, match="named twice"):
        league_of(visits(*["guest"] * 4))


def test_a_hidden_player_is_rated_but_never_named(league_of):
    league, everyone = league_of(GAMES, top='hidden = ["cato"]'), league_of(GAMES)
    record = league.player("Arlo")
    assert record.rating == everyone.player("Arlo").rating
    shown = [league.board(), league.entries, record.opponents, record.partners, league.games.to_frame()]
    assert "Cato" not in league.chat() + "".join(table.to_csv() for table in shown)
    assert league.board()["rank"].dropna().tolist() == [1, 2]


def test_without_dates_change_covers_the_last_games(league_of):
    games = pd.DataFrame({"side_a": ["Cato"] + ["Arlo"] * 10, "side_b": "Bina", "score_a": 10, "score_b": 4})
    league = league_of(games)
    change = league.board().set_index("player")["change"]
    assert (change["Cato"], change["Arlo"]) == (0, pytest.approx(league.player("Arlo").rating - 1500))
    with pytest.raises(fr.InputError, match="no dates"):
        league.board(since="2025-01-01")


def test_the_chat_board_cannot_be_broken_out_of(league_of):
    chat = league_of([("2025-01-06", "```*x*", "@everyone", 10, 5)], top='title = "a\\n```"').chat()
    assert chat.count("`") == 6
    assert chat.splitlines()[0] == chat.splitlines()[-1] == "```"
    assert "@everyone" not in chat
    assert len(chat.splitlines()) == 6


@pytest.mark.parametrize(
    ("model", "scores", "how"),
    [("foosrank", (1, 0), "no scores"), ("foosrank", (2, 2), "drawn"), ("goals", (80, 70), "about 75")],
)
def test_scores_of_another_kind_than_the_models_are_refused(league_of, model, scores, how):
    games = [(f"2025-01-{day:02}", "Arlo", "Bina", *scores[:: (-1) ** day]) for day in range(1, 13)]
    with pytest.raises(fr.InputError, match=how):
        league_of(games, model)
    assert len(league_of(games, model, top="keep_model = true").board()) == 2
