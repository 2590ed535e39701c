"""Leaderboards of models, from simulated votes whose truth is known."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import foosrank_pp as fr
from foosrank_pp.games.wording import worded
from foosrank_pp.results.checks.circles import strongest_circle

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests/data/cases/votes"
SIX = ["alder", "birch", "cedar", "elm", "fir", "hazel"]


@pytest.fixture(scope="module", params=["laplace", pytest.param("mcmc", marks=pytest.mark.study)])
def fitted(request):
    def fit(source, **settings):
        source = CASES / f"{source}.csv" if isinstance(source, str) else source
        found = fr.fit(source, engine=request.param, seed=1, **settings)
        assert not found.failures
        return found

    return fit


@pytest.fixture(scope="module")
def judged():
    """See data/simulated_votes.py for the truth."""
    terms = {"effect": "tokens", "skill_by": "category", "judge": "judge"}
    return fr.fit(ROOT / "data/simulated_votes.csv", engine="laplace", seed=1, **terms)


def duels(shares, votes):
    """Counts in which each pair's first wins exactly its share."""
    rows = [(*pair, round(share * votes), round((1 - share) * votes)) for pair, share in shares.items()]
    return pd.DataFrame(rows, columns=["model_a", "model_b", "wins_a", "wins_b"])


def test_an_arena_log(fitted):
    fit, winners = fitted("arena"), pd.read_csv(CASES / "arena.csv")["winner"]
    board = fit.leaderboard()
    assert (fit.games.total_games, len(board), "drift" in fit.parameters().index) == (400, 6, False)
    assert np.sum(fit.games.result == 0) == winners.isin(["tie", "tie (bothbad)"]).sum()
    # The truth has alder first, 300 above hazel. By maximum likelihood, the decisive votes that were drawn
    # from it put birch 19 above alder, and alder 201 above hazel. The prior takes a little off that.
    assert (board.set_index("player").loc["alder", "rank_low"], board["player"].iloc[-1]) == (1, "hazel")
    ends = fit.predict("alder", "hazel")
    assert 400 * np.log10(ends.p_a / ends.p_b) == pytest.approx(201, rel=0.2)


def test_counts_for_each_pair(fitted):
    fit, counts = fitted("pair_counts"), pd.read_csv(CASES / "pair_counts.csv")
    assert fit.leaderboard()["player"].tolist() == SIX
    assert fit.games.repeats[fit.games.result == 0].sum() == counts["ties"].sum()


def test_equals_on_few_prompts_are_not_told_apart(fitted):
    fit = fitted("equals_on_12_prompts")
    board = fit.leaderboard()
    assert ((board["low"] < (mean := board["rating"].mean())) & (mean < board["high"])).sum() >= 7
    assert board["p_best"].max() < 0.6
    assert fit.parameters().loc["prompt_spread", "mean"] == pytest.approx(150, abs=30)
    assert strongest_circle(fit).p > 0.01


def test_instant_ratings_keep_the_covariance_among_models_across_prompts():
    ratings = fr.rate(ROOT / "data/simulated_votes.csv")
    fit = fr.fit(ROOT / "data/simulated_votes.csv", engine="laplace", seed=1)
    ours, theirs = (found.leaderboard().set_index("player")["relative_sd"] for found in (ratings, fit))
    assert ours[SIX].tolist() == pytest.approx(theirs[SIX].tolist(), rel=0.1)
    assert "pool is large" not in " ".join(ratings.notes)


def test_grades_tell_more_than_who_won(fitted):
    graded, plain = fitted("five_grades"), fitted("five_grades", model="bradley-terry")
    assert (graded.model, graded.leaderboard()["player"].tolist()) == ("graded", SIX)
    assert graded.leaderboard()["relative_sd"].mean() < plain.leaderboard()["relative_sd"].mean()


def test_a_circle_is_named(fitted):
    fit = fitted("circle")
    board, (check,) = fit.leaderboard(), [check for check in fr.check(fit) if check.name == "circles"]
    assert (board["relative"].abs() < board["relative_sd"]).all()
    assert not check.ok
    assert "alder beats birch beats cedar beats alder" in check.message


@pytest.mark.parametrize(
    ("shares", "votes", "ring"),
    [
        ({"ab": 0.75, "bc": 0.75, "cd": 0.75, "da": 0.75, "ac": 0.5, "bd": 0.5}, 60, tuple("abcd")),
        ({"ab": 0.8, "bc": 0.8, "ca": 0.6, "ad": 0.9, "bd": 0.9, "cd": 0.9}, 100, tuple("abc")),
        ({"ab": 0.52, "bc": 0.52, "ca": 0.52}, 100_000, None),
        ({"ab": 0.6, "bc": 0.6, "ca": 0.6}, 10, None),
        ({"ab": 0.9, "bc": 0.9, "ac": 0.6}, 1000, None),
    ],
    ids=["of four", "uneven", "too slight", "too few", "ill fitted but in order"],
)
@pytest.mark.filterwarnings("ignore:One band of favourites")
def test_which_circles_count(shares, votes, ring):
    circle = strongest_circle(fr.fit(duels(shares, votes), engine="laplace", seed=1, side_effect=False))
    assert (circle.players if circle.p < 0.01 else None) == ring


@pytest.mark.study
@pytest.mark.parametrize("name", ["llm_crowd", "arena_pairs", "foosey", "nfl", "atp"])
def test_ordinary_logs_have_no_circle(real_data, name):
    assert strongest_circle(fr.fit(real_data / f"{name}.csv", engine="laplace", seed=1)).p > 0.01


def test_the_careless_judge_and_the_leaning_one_are_found(judged):
    named = fr.votes.judges(judged).query("careless or leans != ''")
    assert named[["judge", "careless", "leans"]].to_numpy().tolist() == [
        ["judge 1", True, ""],
        ["judge 2", False, "first"],
    ]


def test_style_and_categories(judged):
    tokens, boards = judged.parameters().loc["tokens"], fr.votes.category_boards(judged)
    assert tokens["low"] < 0.2 < tokens["high"]
    fir = {level: board.set_index("player").loc["fir"] for (_, level), board in boards.items()}
    assert fir["code"]["low"] > max(fir["maths"]["high"], fir["writing"]["high"])
    assert sum(row["games"] for row in fir.values()) == judged.games.games_played[SIX.index("fir")]


def test_win_rates_are_the_shares_seen_where_one_ladder_fits():
    fit = fr.fit(duels({"ab": 2 / 3, "bc": 2 / 3, "ac": 0.8}, 3000), engine="laplace", seed=1)
    rates = fr.votes.win_rates(fit, ["c", "a", "b"])
    assert [rates.loc[*pair] for pair in ("ab", "cb", "ac")] == pytest.approx([2 / 3, 1 / 3, 0.8], abs=0.005)


def test_the_budget_goes_to_the_models_least_known():
    known = duels({"ab": 0.5, "bc": 0.5, "ac": 0.5}, 10_000)
    fit = fr.fit(pd.concat([known, duels({"xa": 0.5, "ya": 0.5}, 10)]), engine="laplace", seed=1)
    plan = fr.votes.next_comparisons(fit, 999)
    assert plan["games"].sum() == 999
    assert plan["side_b"].isin(["x", "y"]).all()
    # For two unknowns, a D-optimal design gives a third each to x with y, x with the known, y with the known.
    assert plan.query("side_a == 'x'")["games"].sum() == pytest.approx(333, abs=30)


def test_the_page_speaks_of_models_and_votes(judged, tmp_path):
    fr.write_report(judged, page := tmp_path / "votes.html")
    text = re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", page.read_text(encoding="utf-8"))
    assert re.findall(r"(?i)\b(?:games?|players?|home|league|newcomers?)\b", text) == []
    for part in ("Win rates", "A board for each category", "2 of 12 judges", "Tokens"):
        assert part in text


def test_names_are_not_reworded():
    log = fr.read(duels({("player one", "game"): 0.5}, 10))
    assert (
        worded("A player such as player one, or `players`", log) == "A model such as player one, or `players`"
    )
