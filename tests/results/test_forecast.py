"""Forecasts against games played out goal by goal, for online ratings and for full fits."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import foosrank_pp as fr

GAMES = 100_000
# Four standard errors of a share of that many games, at its largest.
NOISE = 4 * 0.5 / np.sqrt(GAMES)
RULES = {"plain": {}, "by-two": {"win_by_two": True}, "capped": {"cap": 7}}
METHODS = ["foosrank", "joint", "elo", "glicko", "glicko2", "thurstone", "trueskill", "poker-elo"]
MODELS = ["foosrank", "goals", "glicko", "bradley-terry", "thurstone", "placings"]
EVERY = [*METHODS, *(f"fit {model}" for model in MODELS)]
SKILLS = {"Arlo": 350, "Bina": 120, "Cato": 0, "Dara": -100, "Emre": -300}


@cache
def league(kind):
    rng, rows = np.random.default_rng(0), []
    for day in range(40):
        names, date = rng.permutation(list(SKILLS)), np.datetime64("2024-01-01") + np.timedelta64(day, "D")
        if kind == "placings":
            order = sorted(names[:4], key=lambda name: -SKILLS[name] - rng.gumbel(0, 174))
            rows += [
                {"event": f"E{day}", "date": date, "player": n, "place": p} for p, n in enumerate(order, 1)
            ]
            continue
        lead = np.array([SKILLS[names[0]] - SKILLS[names[1]]])
        [a], [b] = timed(lead, 1.5, rng) if kind == "timed" else raced(lead, 5, rng)
        rows.append({"date": date, "side_a": names[0], "side_b": names[1], "score_a": a, "score_b": b})
    return fr.read(pd.DataFrame(rows))


@cache
def result(name, **settings):
    kind = "race" if "foosrank" in name else "placings" if name in ("poker-elo", "fit placings") else "timed"
    if name.startswith("fit "):
        return fr.fit(league(kind), name[4:], engine="laplace", seed=1, cores=1, **settings)
    return fr.rate(league(kind), name, **settings)


def raced(leads, target, rng, win_by_two=False, cap=None, start=(0, 0)):
    a, b = (np.full(len(leads), goals) for goals in start)
    margin = 2 if win_by_two or cap else 1
    share, cap = 1 / (1 + 2 ** (-leads / 455)), cap or np.inf
    while (live := (np.maximum(a, b) < cap) & ((np.maximum(a, b) < target) | (abs(a - b) < margin))).any():
        to_a = rng.random(len(leads)) < share
        a, b = a + (live & to_a), b + (live & ~to_a)
    return a, b


def timed(leads, base, rng):
    return rng.poisson(base * 2 ** (leads / 910)), rng.poisson(base * 2 ** (-leads / 910))


def leads(rated, rng, a="Arlo", b="Dara"):
    """Draws of the skill difference and of the base rate, from a fit or from independent normal ratings."""
    if isinstance(rated, fr.Fit):
        draws = rated.idata["posterior"].to_dataset().isel(chain=0)
        gaps = draws["rating"].sel(player=a) - draws["rating"].sel(player=b)
        return np.resize(gaps.to_numpy(), GAMES), np.resize(np.asarray(draws.get("base_rate", 0)), GAMES)
    table = rated.leaderboard().set_index("player")
    gap, sd = table["rating"][a] - table["rating"][b], np.hypot(*table["sd"][[a, b]])
    return rng.normal(gap, sd, GAMES), None


def chances(forecast):
    return [forecast.p_a, forecast.p_draw, forecast.p_b]


def assert_matches(forecast, a, b):
    scores = forecast.scores.set_index(["a", "b"])["p"]
    assert scores.sum() == pytest.approx(1, abs=1e-9)
    shares = pd.DataFrame({"a": a, "b": b}).value_counts(normalize=True)
    assert scores.sub(shares, fill_value=0).abs().max() < NOISE
    assert chances(forecast) == pytest.approx([np.mean(a > b), np.mean(a == b), np.mean(a < b)], abs=NOISE)


@pytest.mark.parametrize("name", ["foosrank", "fit foosrank"])
@pytest.mark.parametrize(
    ("rules", "score"),
    [(rules, score) for rules in RULES for score in (None, (1, 3), (4, 4))]
    + [("by-two", (5, 6)), ("capped", (6, 6))],
)
def test_race_scores_match_simulation(name, rules, score):
    rated, rng = result(name, **RULES[rules]), np.random.default_rng(1)
    lead, start = leads(rated, rng)[0], score or (0, 0)
    # The goals so far are evidence about the lead.
    weights = (1 + 2 ** (-lead / 455)) ** -start[0] * (1 + 2 ** (lead / 455)) ** -start[1]
    lead = rng.choice(lead, GAMES, p=weights / weights.sum())
    forecast = rated.predict("Arlo", "Dara", target=5, score=score)
    assert_matches(forecast, *raced(lead, 5, rng, **RULES[rules], start=start))


@pytest.mark.parametrize(("score", "remaining"), [(None, None), ((0, 1), 0.6), ((1, 0), 0.0)])
def test_timed_scores_match_simulation(score, remaining):
    rated, rng = result("fit goals"), np.random.default_rng(2)
    (lead, base), start, left = leads(rated, rng), score or (0, 0), 1 if score is None else remaining
    # Keep the games that do stand at this score with that much time left.
    lead, base = np.tile(lead, 20), np.tile(base, 20)
    so_far = timed(lead, base * (1 - left), rng)
    kept = np.flatnonzero((so_far[0] == start[0]) & (so_far[1] == start[1]))[:GAMES]
    assert len(kept) == GAMES
    a, b = timed(lead[kept], base[kept] * left, rng)
    assert_matches(
        rated.predict("Arlo", "Dara", score=score, remaining=remaining), a + start[0], b + start[1]
    )


@pytest.mark.parametrize("name", ["glicko", "thurstone", "fit glicko", "fit bradley-terry", "fit thurstone"])
def test_results_match_their_link(name):
    rated, rng = result(name, draw_probability=0.2), np.random.default_rng(3)
    lead = leads(rated, rng)[0]
    if "thurstone" in name:
        # Between equals, a fifth of a standard normal lies within 0.25335 of zero.
        win, loss = ndtr(lead / 315.0892 - 0.25335), ndtr(-lead / 315.0892 - 0.25335)
    else:
        p = 1 / (1 + 10 ** (-lead / 400))
        draw = 4 * p * (1 - p) / (1 + np.sqrt((2 * p - 1) ** 2 + 16 * p * (1 - p) / 0.5**2))
        win, loss = p - draw / 2, 1 - p - draw / 2
    expected = [win.mean(), 1 - win.mean() - loss.mean(), loss.mean()]
    assert chances(rated.predict("Arlo", "Dara")) == pytest.approx(expected, abs=0.002)


def test_trueskill_sums_its_sides():
    rated = result("trueskill", draw_probability=0.2, beta=900)
    table = rated.leaderboard().set_index("player").loc[["Arlo", "Dara", "Emre"]]
    lead, sd = table["rating"] @ [1, -1, -1], np.sqrt((table["sd"] ** 2).sum() + 3 * 900**2)
    expected = ndtr((lead - 0.25335 * np.sqrt(3) * 900) / sd)
    assert rated.predict("Arlo", "Dara & Emre").p_a == pytest.approx(expected, abs=1e-4)


def test_elo_forecasts_from_ratings_but_compares_with_their_errors():
    rated = result("elo")
    table = rated.leaderboard().set_index("player").loc[["Arlo", "Bina"]]
    gap, forecast = table["rating"] @ [1, -1], rated.predict("Arlo", "Bina")
    assert forecast.p_a + forecast.p_draw / 2 == pytest.approx(1 / (1 + 10 ** (-gap / 400)))
    assert rated.chance_better("Arlo", "Bina") == pytest.approx(ndtr(gap / np.hypot(*table["sd"])), abs=1e-3)


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("date", [None, "2026-01-01"])
def test_swapping_sides_mirrors_the_forecast(name, date):
    sides = ["Arlo & Bina", ["Emre"]]
    one, other = (result(name).predict(*order, date=date) for order in (sides, sides[::-1]))
    assert sum(chances(one)) == pytest.approx(1)
    assert chances(one) == pytest.approx(chances(other)[::-1], abs=1e-9)
    assert one.handicap == (other.handicap and -other.handicap)
    scores, mirrored = one.scores.set_index(["a", "b"])["p"], other.scores.set_index(["b", "a"])["p"]
    assert scores.to_dict() == pytest.approx(mirrored.to_dict(), abs=1e-9)


@pytest.mark.parametrize("name", EVERY)
def test_a_longer_absence_moves_towards_even(name):
    forecasts = [
        result(name).predict("Arlo", "Emre", date=date) for date in (None, "2024-09-01", "2030-01-01")
    ]
    edges = [forecast.p_a - forecast.p_b for forecast in forecasts]
    if name in ("elo", "trueskill", "poker-elo", "fit bradley-terry"):
        assert edges == pytest.approx([edges[0]] * 3)
    else:
        assert edges[0] > edges[1] > edges[2] > 0


@pytest.mark.parametrize("name", ["glicko", "glicko2"])
def test_no_absence_makes_glicko_vaguer_than_about_a_newcomer(name):
    rating = result(name).leaderboard().set_index("player")["rating"]
    expected = ndtr((rating["Arlo"] - rating["Emre"]) / np.hypot(350, 350))
    assert result(name).chance_better("Arlo", "Emre", date="2200-01-01") == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["foosrank", "fit foosrank", "fit goals"])
def test_the_handicap_is_the_head_start_closest_to_even(name):
    rated, rng, imbalances = result(name), np.random.default_rng(4), []
    lead, base = leads(rated, rng, "Emre", "Arlo")
    for goals in range(9):
        a, b = timed(lead, base, rng) if "goals" in name else raced(lead[:20_000], 10, rng, start=(goals, 0))
        imbalances.append(abs(np.sign(a + goals * ("goals" in name) - b).mean()))
    target = None if "goals" in name else 10
    assert rated.predict("Emre", "Arlo", target=target).handicap == np.argmin(imbalances) > 0


@pytest.mark.parametrize("name", EVERY)
def test_names_and_newcomers(name):
    rated = result(name)
    assert chances(rated.predict(" ARLO", "bina")) == chances(rated.predict("Arlo", "Bina"))
    with pytest.raises(fr.InputError, match=r"Did you mean Arlo\?"):
        rated.predict("Arloo", "Bina")
    strangers = rated.predict("Xan", "Yara", newcomers=True)
    assert strangers.p_a == pytest.approx(strangers.p_b)
    against_best, against_worst = (rated.predict("Xan", other, newcomers=True) for other in ("Arlo", "Emre"))
    assert against_best.p_a < strangers.p_a < against_worst.p_a


@pytest.mark.parametrize("name", EVERY)
def test_standings_agree_with_each_other(name):
    rated = result(name)
    matrix = rated.better_matrix(["Arlo", "Bina", "Cato"])
    assert (matrix + matrix.T).to_numpy() == pytest.approx(1)
    assert matrix.loc["Bina", "Cato"] == pytest.approx(rated.chance_better("Bina", "Cato"), abs=0.03)
    assert rated.leaderboard()["p_best"].sum() == pytest.approx(1)


def test_place_chances_match_simulation():
    fit, rng = result("fit placings"), np.random.default_rng(5)
    skills = np.resize(fit.idata["posterior"]["rating"].sel(player=list(SKILLS)).to_numpy(), (GAMES, 5))
    places = np.argsort(np.argsort(-skills - rng.gumbel(0, 400 / np.log(10), skills.shape)))
    expected = (places[:, :, None] == np.arange(5)).mean(axis=0)
    assert fit.predict_places(list(SKILLS)).to_numpy() == pytest.approx(expected, abs=NOISE)


@pytest.mark.parametrize("name", ["poker-elo", "fit placings"])
def test_a_field_of_two_is_a_duel(name):
    first = result(name).predict_places(["Arlo & Cato", "Bina"]).loc["Arlo & Cato", 1]
    assert first == pytest.approx(result(name).predict("Arlo & Cato", "Bina").p_a, abs=0.003)


@pytest.mark.parametrize(
    ("name", "asked", "message"),
    [
        ("foosrank", {"side_b": "Bina & Arlo"}, "named twice"),
        ("foosrank", {"side_b": []}, "each with a player"),
        ("foosrank", {"score": (5, 2)}, "already over"),
        ("foosrank", {"score": (-1, 2)}, "negative"),
        ("foosrank", {"target": 0}, "`target`"),
        ("foosrank", {"home": True}, "no side effect"),
        ("foosrank", {"date": "soon"}, "year-month-day"),
        ("foosrank", {"date": "2024-01-02"}, "use a fit"),
        ("fit goals", {"date": "2020-01-01"}, "Nobody had played"),
        ("foosrank", {"score": "3:1"}, "pair of numbers"),
        ("glicko", {"target": 5}, "only to the foosrank model"),
        ("glicko", {"score": (1, 0)}, "model of goals"),
        ("fit goals", {"score": (1, 0)}, "`remaining`"),
    ],
)
def test_questions_without_an_answer_are_refused(name, asked, message):
    with pytest.raises(fr.InputError, match=message):
        result(name).predict(**{"side_a": "Arlo", "side_b": "Bina"} | asked)
