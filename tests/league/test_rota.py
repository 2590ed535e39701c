from collections import Counter
from itertools import combinations

import pytest

import foosrank_pp as fr
from foosrank_pp.results.forecasts.rota import plan_rounds


@pytest.fixture(scope="module")
def league(league_of):
    games = fr.simulate("foosrank", seed=1, players=8, games=80, days=30, doubles=1.0).games.to_frame()
    return league_of(
        games,
        top='guests = ["Guest"]\nhidden = ["Arlo"]',
        rest="[start]\nAce = { rating = 2400, yet_to_play = true }",
    )


@pytest.fixture(scope="module")
def fit(league):
    return league.fit(dynamics=(), prior_sd=300, drift=0)


def test_seven_people_rest_three_times_each_and_hardly_repeat_a_partner(league, fit):
    present = league.listed[1:8]
    rounds = league.rota(present, tables=1, rounds=7, fit=fit).rounds
    assert Counter(name for turn in rounds for name in turn.resting) == dict.fromkeys(present, 3)
    games = [game for turn in rounds for game in turn.games]
    assert len({side for game in games for side in (game.side_a, game.side_b)}) >= 13
    assert [game.p_a for game in games] == [fit.predict(game.side_a, game.side_b).p_a for game in games]


@pytest.mark.parametrize(
    ("present", "size", "tables", "rounds"),
    [(5, 2, 1, 5), (8, 2, 2, 7), (11, 2, 2, 4), (6, 1, 3, 5), (7, 3, 1, 2)],
)
def test_everyone_has_one_place_in_each_round_and_rests_are_equal(present, size, tables, rounds):
    plan, seats = (
        plan_rounds([1300 + 53 * n for n in range(present)], size, tables, rounds, 0),
        2 * size * tables,
    )
    assert [sorted(order) for order in plan] == [list(range(present))] * rounds
    rests = [sum(player in order[seats:] for order in plan) for player in range(present)]
    assert max(rests) - min(rests) <= 1
    if size < 3:
        pairs = [frozenset(order[at : at + 2]) for order in plan for at in range(0, seats, 2)]
        assert len(set(pairs)) == len(pairs)


def test_one_round_is_the_fairest_of_all_splits():
    ratings = [1900, 1700, 1520, 1300]
    (order,) = plan_rounds(ratings, 2, 1, 1, 0)
    gaps = {pair: abs(sum(ratings) - 2 * sum(ratings[p] for p in pair)) for pair in combinations(range(4), 2)}
    assert gaps[tuple(sorted(order[:2]))] == min(gaps.values())


def test_guests_hidden_players_and_those_with_only_a_starting_rating_can_play(league, fit):
    (turn,) = league.rota(["Guest", "guest", "Arlo", "Ace"], rounds=1, tables=3, fit=fit).rounds
    (game,) = turn.games
    assert sorted(game.side_a + game.side_b) == ["Ace", "Arlo", "Guest", "Guest"]
    assert (game.p_a if "Ace" in game.side_a else game.p_b) > 0.65


def test_an_unknown_name_needs_newcomers(league, fit):
    with pytest.raises(fr.InputError, match="newcomers=True"):
        league.rota(["Bina", "Zed"], fit=fit)
    rota = league.rota(["Bina", "Zed"], newcomers=True, rounds=1, fit=fit)
    assert "too few are here" in rota.notes[0]
