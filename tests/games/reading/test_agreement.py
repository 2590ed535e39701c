"""Every column that says who won must agree, and a slip is never rated."""

import io
import os
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import foosrank_pp as fr
from foosrank_pp.games.outliers import wild_values

ROUNDS = int(os.environ.get("FOOSRANK_FUZZ_ROUNDS", "60"))
NAMES = ["Orla", "Bram", "Cleo", "Dov", "Enid"]


@pytest.fixture(scope="module")
def case(samples):
    return lambda name, **options: fr.read(next((samples / "cases/agreement").glob(f"{name}.*")), **options)


@pytest.mark.parametrize(
    ("name", "clean"),
    [
        ("result_columns_are_scores", "clean_scores"),
        ("rare_score", "clean_results"),
        ("won_by", "clean_results"),
        ("win_loss_flags", "clean_results"),
        ("spanish", "clean_scores"),
        ("byes", "clean_scores"),
    ],
)
def test_read_as_the_clean_file(case, name, clean):
    log = case(name)
    pd.testing.assert_frame_equal(log.to_frame(), case(clean).to_frame())
    assert log.marking == ("home" if name == "spanish" else None)
    assert ["6 unplayed games" in warning for warning in log.warnings] == [True] * (name == "byes")


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("results_disagree", [12, 32, 52]),
        ("winner_on_neither_side", [32]),
        ("year_mistyped", [32]),
        ("year_mistyped_four_times", [58, 59, 60, 61]),
        ("score_mistyped", [61]),
    ],
)
def test_bad_rows(case, name, lines):
    with pytest.raises(fr.InputError, match=f"line {lines[-1]}"):
        case(name)
    assert sorted({*range(2, 62)} - {*case(name, skip_bad_rows=True).lines}) == lines


@pytest.mark.parametrize(
    ("name", "cause", "answers"),
    [
        (
            "result_columns_1_and_2",
            "could be places",
            [("lowest_wins", True, 60), ("lowest_wins", False, 60)],
        ),
        ("low_score_wins", "which way", [("lowest_wins", True, 60), ("lowest_wins", False, 60)]),
        ("one_date_turned_round", "line 42", [("date_format", "mdy", 60)]),
        ("second_sheet_other_headers", "Summer", [("sheet", "Spring", 30)]),
        ("exported_twice", "more than once", [("drop_duplicates", True, 60), ("accept", "copies", 120)]),
        ("two_games_in_one_sheet", "kinds", [("where", "game=pool", 60), ("accept", "mixed-games", 120)]),
        ("winner_place_blank", "line 32", [("accept", ["places:32"], 8)]),
    ],
)
def test_questions_and_their_answers(case, name, cause, answers):
    with pytest.raises(fr.InputError, match=cause) as asked:
        case(name, skip_bad_rows=name != "winner_place_blank")
    for option, value, games in answers:
        assert f"`{option}={value!r}`" in str(asked.value).replace('"', "'")
        assert len(case(name, **{option: value})) == games


def test_dates_that_a_spreadsheet_half_converted(case):
    assert case("dates_half_converted").times.tolist() == list(
        pd.date_range("2025-02-01", periods=60, freq="2D")
    )


def test_pgn_games_that_do_not_count(case):
    log = case("forfeit_and_variant")
    assert (len(log), len(log.warnings), log.side_names(40)) == (21, 2, ("Cato",))


def test_scores_that_speak_of_points_are_not_asked_about(read_text):
    assert len(read_text("p1,p2,points 1,points 2 ~ x,y,71,75 ~ x,y,70,80 ~ x,y,77,72")) == 3


def said(lead, win, draw, loss):
    return win if lead > 0 else loss if lead < 0 else draw


# Each way of saying who won, from the names and the scores.
WAYS = {
    "scores": lambda a, b, x, y: {"Score A": x, "Score B": y},
    "score": lambda a, b, x, y: {"Score": f"{x}-{y}"},
    "winner": lambda a, b, x, y: {"Winner": said(x - y, a, "draw", b)},
    "loser": lambda a, b, x, y: {"Loser": said(x - y, b, "draw", a)},
    "result": lambda a, b, x, y: {"Result A": said(x - y, "Win", "Draw", "Loss")},
    "result_b": lambda a, b, x, y: {"Result B": said(x - y, "L", "D", "W")},
    "outcome": lambda a, b, x, y: {"Outcome": said(x - y, "1-0", "½-½", "0-1")},
    "flags": lambda a, b, x, y: {"A won": "NY"[x > y], "B won": "NY"[x < y], "Draw": "NY"[x == y]},
}


def written(rng):
    """Rows in a mix of ways, and the games as they should be read."""
    ways, draws = rng.sample(list(WAYS), rng.randint(1, 4)), rng.random() < 0.5
    games = []
    for _ in range(30):
        scores = [rng.randint(3, 6), rng.randint(0, 2)]
        rng.shuffle(scores)
        games.append((*rng.sample(NAMES, 2), scores[0], scores[not (draws and rng.random() < 0.25)]))
    rows = [
        {"Player A": game[0], "Player B": game[1]} | {h: c for w in ways for h, c in WAYS[w](*game).items()}
        for game in games
    ]
    if not {"scores", "score"} & {*ways}:
        games = [(a, b, said(x - y, 1, 0.5, 0), said(x - y, 0, 0.5, 1)) for a, b, x, y in games]
    return ways, rows, games


def test_any_mix_of_result_columns_with_or_without_a_slip(summary):
    ends = Counter()
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        ways, rows, games = written(rng)
        order = rng.sample(list(rows[0]), len(rows[0]))
        expected = [f"{a} {x:g}:{y:g} {b}" for a, b, x, y in games]

        def read(rows=rows, order=order, **options):
            return summary(fr.read(io.StringIO(pd.DataFrame(rows)[order].to_csv(index=False)), **options))

        assert read() == expected, (seed, order)
        row, way = rng.randrange(len(rows)), rng.choice(ways)
        a, b, x, y = games[row]
        header, cell = rng.choice(
            [
                own
                for own in WAYS[way](a, b, *((0, 7) if x > y else (7, 0))).items()
                if own[1] != rows[row][own[0]]
            ]
        )
        rows[row][header] = cell
        if way == "scores":
            tells = np.sign(rows[row]["Score A"] - rows[row]["Score B"]) != np.sign(x - y) and len(ways) > 1
        else:
            tells = len(ways) > 1 or way == "flags"
        if not tells:
            rows[row][header] = "qq"
        with pytest.raises(fr.InputError, match=rf"line {row + 2}\b"):
            read()
        assert read(skip_bad_rows=True) == expected[:row] + expected[row + 1 :], (seed, order, header)
        ends[bool(tells)] += 1
    assert ends[True] > ends.total() / 2


def test_a_misunderstood_column_is_asked_about(read_text, refusal, proposals):
    text = "p1,p2,winner,result ~ " + " ~ ".join(f"x,y,{'xy'[k % 2]},{'WL'[k % 3 > 0]}" for k in range(30))
    results = [read_text(text, columns=own).result[:3].tolist() for own in proposals(refusal(text))]
    assert results == [[1, -1, -1], [1, -1, 1]]


def test_a_proposal_keeps_who_is_at_home(read_text, refusal, proposals, summary):
    text = "Away,Hjemme,Mb,Mh,neutral ~ x,y,2,1,no ~ y,z,0,3,no ~ z,x,4,1,yes ~ x,z,1,1,no ~ y,x,0,2,no"
    (columns,) = proposals(refusal(text))
    log = read_text(text, columns=columns)
    assert (summary(log)[0], log.neutral.sum()) == ("y 1:2 x", 1)


@pytest.mark.parametrize("term", ["effect", "curve", "margin", "weight"])
def test_a_wild_value_in_a_terms_column_is_a_bad_row(term):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"side_a": "x", "side_b": "y", "result": rng.choice(["W", "L"], 60)})
    for column in ["rest"] if term == "weight" else ["rest_a", "rest_b"]:
        frame[column] = rng.integers(1, 8, 60)
    frame.loc[40, column] = 450
    model = fr.Model("bradley-terry", **{term: "rest"})
    with pytest.raises(fr.InputError, match=r"(?s)values:42.*line 42: rest is 450"):
        model.plan(fr.read(frame))
    plan = model.plan(fr.read(frame, skip_bad_rows=True))
    assert (42 in plan.log.lines, plan.log.total_games, "line 42" in plan.warnings[0]) == (False, 59, True)
    assert model.plan(fr.read(frame, accept="values:42")).log.total_games == 60
    assert fr.Model("bradley-terry").plan(fr.read(frame)).log.total_games == 60


def test_honest_skewed_columns_are_seldom_wild():
    rng = np.random.default_rng(0)
    columns = {
        "rank": lambda n: np.exp(rng.uniform(0, 7.5, n)).round(),
        "prize": lambda n: (rng.lognormal(8, 2, n) * (rng.random(n) < 0.5)).round(),
        "tokens": lambda n: rng.lognormal(5.5, 1, n).round(),
        "age": lambda n: rng.gamma(6, 1.5, n) + 17,
        "rest": lambda n: np.where(rng.random(n) < 0.03, rng.integers(150, 250, n), rng.integers(3, 9, n)),
    }
    for name, column in columns.items():
        fired = [wild_values(column(n).astype(float)).any() for n in (300, 3000) for _ in range(100)]
        assert np.mean(fired) <= 0.02, name


@pytest.mark.parametrize("value", [250, -999, 9999])
def test_a_slip_or_a_code_among_ages_is_wild(value):
    ages = np.random.default_rng(0).uniform(18, 38, 500)
    ages[[7, 9]] = value
    assert np.flatnonzero(wild_values(ages)).tolist() == [7, 9]
