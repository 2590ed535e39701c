"""The human likelihood: its declaration, table and twin, its scale, and learning it. Games are simulated."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytensor.compile.mode import Mode
from scipy.special import softmax
from scipy.stats import norm

import foosrank_pp as fr
from foosrank_pp import competence
from foosrank_pp.chess.human.constants import load_constants
from foosrank_pp.chess.human.learning import learn_correction
from foosrank_pp.chess.human.logit import Block, fit_logit
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.posterior.table import tabulate
from foosrank_pp.chess.reference.grid import log_likelihoods
from foosrank_pp.chess.reference.human import GameEvidence
from foosrank_pp.chess.weighing import weigh
from foosrank_pp.results.checks.verdict import passed
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.progress import silent

POOL = load_constants()
FORMATS = Path(__file__).parents[1] / "data" / "formats"


@pytest.fixture(scope="module")
def trio(people):
    elos = np.repeat([1100, 2100, 3400], 12)
    return competence.fit(people(elos, seed=1, player=elos.astype(str)), elo_tags=False, seed=1, chains=2)


def test_declaration_table_and_reference_follow_the_formula(example, human_chances):
    moves = example.take(np.arange(100, 130))
    moves = replace(moves, positions=moves.positions.assign(move_number=20))
    choices, levels = weigh(moves), np.array([-6.3, -1.2, 0.4, 2.9, 7.0])
    expected = [
        sum(np.log(human_chances(100 + row, level)[played]) for row, played in enumerate(choices.played))
        for level in levels
    ]
    owner = np.zeros(30, int)
    reference = log_likelihoods(choices, levels, owner)
    assert reference[0] == pytest.approx(expected, abs=1e-3)
    assert tabulate(choices, owner).at(levels)[0] == pytest.approx(expected, abs=1e-3)
    model = competence.build(moves, "all", "human", hierarchical=False)
    declared = model.compile_logp(model["move"], mode=Mode("py", None))
    assert [declared({"level": np.array([level])}) for level in levels] == pytest.approx(expected, abs=1e-3)


def test_the_twin_matches_importance_sampling(people):
    choices, rng = weigh(people([2200, 2200], seed=3, moves=10)), np.random.default_rng(3)
    level = norm.rvs(POOL.level_mean, POOL.level_sd, 20_000, random_state=rng)
    logs = 0
    for game in (0, 1):
        own, rows = rng.normal(level, POOL.spread), np.arange(10) + 10 * game
        logs += log_likelihoods(choices, own, np.zeros(20, int), rows)[0]
    weights, grid = softmax(logs), GameEvidence.of(choices).posterior()
    error = np.sqrt(weights**2 @ (level - weights @ level) ** 2)
    assert grid.mean == pytest.approx(weights @ level, abs=4 * error)
    assert grid.sd == pytest.approx(np.sqrt(weights @ (level - weights @ level) ** 2), abs=4 * error)


def test_elos_are_recovered_and_agree_with_the_twin(trio):
    groups = trio.groups()
    assert passed(fr.check(trio))
    assert np.all(abs(groups["c"] - (groups["group"].astype(float) - 1700) / 550) < 3 * groups["sd"])
    assert groups["beyond"].tolist() == ["above 2450", "", ""]


def test_the_check_fails_on_other_constants(trio):
    other = trio.choices.human._replace(constants=replace(POOL, spread=2 * POOL.spread))
    assert not passed(fr.check(replace(trio, choices=replace(trio.choices, human_weights=other))))


def test_a_saved_fit_keeps_its_scale(trio, tmp_path):
    trio.save(tmp_path / "fit.nc")
    opened = fr.load(tmp_path / "fit.nc")
    assert (opened.choices.human.constants, opened.choices.skip_opening) == (POOL, 19)
    assert opened.games().equals(trio.games())
    assert passed(fr.write_report(opened, tmp_path / "page.html"))
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert all(
        words in page for words in ("above 2450", "equivalent in Lichess blitz", "skipped: the first 19")
    )


def test_the_opening_is_skipped_unless_asked_for(example):
    moves = example.take(np.arange(200))
    model = competence.build(moves, "all", "human")
    assert len(model["played"].get_value()) == (moves.positions["move_number"] > 8).sum()
    assert "without the first 8 moves" in competence.screen_field(moves, skip_opening=0).warnings[0]


def test_another_judge_or_speed_is_never_silent(people):
    games = people([1500], seed=1)
    for judge in (Judge("Stockfish 15.1", 10), Judge("Komodo 14", 6), Judge("Stockfish 9", 6)):
        with pytest.raises(InputError, match="chess learn"):
            competence.fit(replace(games, judge=judge), likelihood="human")
    with pytest.raises(InputError, match=r"Stockfish 15.1 .* but the judge is Stockfish 9"):
        competence.fit(replace(games, judge=Judge("Stockfish 9", 6)))
    slow = people([1500] * 3, seed=1, time_control="5400+30")
    assert "played classical" in competence.screen_field(slow, elo_tags=False).warnings[0]


def test_a_correction_brings_another_version_back_to_the_scale(people):
    # The other version's games are played as if 300 points lower, at the same ratings.
    elos = np.tile([1100, 2300], 40)
    usual, other = people(elos, seed=7), people(elos - 300, seed=7, elo=elos)
    other = replace(other, judge=Judge("Stockfish 99", 6))
    corrected = replace(POOL, corrections={"Stockfish 99": learn_correction(POOL, usual, other)})
    for band in (1100, 2300):
        first, second = (
            GameEvidence.of(weigh(own, constants=corrected)).posterior().mean
            for own in (moves.where(moves.positions["elo"] == band) for moves in (usual, other))
        )
        assert abs(550 * (first - second)) < 40


def test_the_logit_finds_the_odds_of_a_two_way_choice():
    # At level 0 the first option is taken 3 times in 4, and at level 1 once in 2.
    played, level = np.r_[[0, 0, 0, 1] * 50, [0, 1] * 100], np.repeat([0.0, 1.0], 200)
    features = np.tile(np.float32([[1], [0]]), (200, 1))
    blocks = [
        Block(features, np.arange(400), np.arange(0, 401, 2), played[rows], level[rows], fold)
        for fold, rows in enumerate(np.arange(400).reshape(2, 2, 100).transpose(1, 0, 2).reshape(2, 200))
    ]
    mode, without_fold = fit_logit(blocks, np.full(2, 1e3), silent)
    assert mode == pytest.approx([np.log(3), -np.log(3)], abs=0.01)
    assert without_fold == pytest.approx(np.tile(mode, (2, 1)), abs=0.01)


def test_learned_constants_read_new_games_on_their_own_scale(people, tmp_path):
    # A pool whose ratings lie 400 below those of the bundled scale.
    elos = np.linspace(700, 2700, 300)
    competence.learn(people(elos, seed=4, elo=elos - 400), "a club").save(tmp_path / "club.json")
    learned = load_constants(tmp_path / "club.json")
    assert (learned.pool, learned.games) == ("a club", 300)
    # The end tenths average 400 and 2200, and 30 games measure a level to about 100.
    assert (learned.floor, learned.ceiling) == pytest.approx((400, 2200), abs=300)
    unseen = people(np.repeat([1200, 2200], 60), seed=5, player=np.repeat(["A", "B"], 60))
    found = competence.screen_field(unseen, constants=learned).players.set_index("player").loc[["A", "B"]]
    assert np.all(abs(found["elo"] - [800, 1800]) < 3 * found["elo_sd"])
    assert found["elo_sd"].max() < 100


@pytest.mark.parametrize(
    ("games", "ratings", "cause"),
    [(20, 1500, "at least 100"), (100, 1500, "hardly tell"), (100, [1000, 2000] * 50, "hardly tell")],
)
def test_learning_refuses_games_that_cannot_give_a_scale(people, games, ratings, cause):
    with pytest.raises(InputError, match=cause):
        competence.learn(people([1500] * games, seed=6, moves=10, elo=ratings), "a club")


def test_stored_constants_open_and_damage_is_named(tmp_path):
    stored = FORMATS / "chess_constants_v1.json"
    assert load_constants(stored).weights == {"log loss": (-2.0, -0.5), "capture": (1.0, -0.1)}
    assert load_constants(FORMATS / "chess_constants_v2.json").corrections["Stockfish 17.1"].gain == 1.1
    fields = json.loads(stored.read_bytes())
    faults = {
        "Upgrade": {"format_version": 99},
        "holds no constants": {"spread": 0},
        "Make them with": {"corrections": {"Stockfish 17.1": {"shift": 0, "gain": 0}}},
        "it is damaged": {"weights": {"capture": [float("nan"), 0]}},
    }
    for cause, fault in faults.items():
        (tmp_path / "a.json").write_text(json.dumps(fields | fault))
        with pytest.raises(InputError, match=cause):
            load_constants(tmp_path / "a.json")
