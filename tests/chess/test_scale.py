"""Whose ratings a figure is given as, and the ends of the scale. Games are simulated."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import foosrank_pp as fr
from foosrank_pp import competence
from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.human.constants import load_constants
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.weighing import weigh
from foosrank_pp.cli.chess.results import describe_difference
from foosrank_pp.results.checks.verdict import passed

POOL = load_constants()
FORMATS = Path(__file__).parents[1] / "data" / "formats"
PLAY_AT = {"Club": 1900, "Junior": 1400, "Champion": 3300, "Engine": 3600}


def scale_of(moves):
    choices = weigh(moves, elo_tags=True)
    return choices.human.scale, choices.warnings


@pytest.fixture(scope="module")
def club(people):
    """Every tag lies 550 below the level of the moves."""
    names, elos = np.repeat(list(PLAY_AT), 20), np.repeat(list(PLAY_AT.values()), 20)
    games = people(elos, seed=1, player=names, elo=elos - 550, time_control="5400+30", source="club.pgn")
    return competence.fit(games, seed=1, chains=2)


def test_tags_set_the_offset_and_name_the_pool(club):
    scale, groups = club.scale, club.groups().set_index("group")
    assert (club.likelihood, club.warnings) == ("human", ())
    assert (scale.name, scale.tagged_sides) == ("as rated in club.pgn (classical)", 40)
    assert abs(scale.offset + 550) < 3 * scale.offset_sd < 250
    assert scale.ceiling == POOL.ceiling + scale.offset
    for name in ("Club", "Junior"):
        assert abs(groups["elo"][name] - (PLAY_AT[name] - 550)) < 3 * groups["elo_sd"][name]
    assert passed(fr.check(club))


def test_nothing_past_the_ceiling_has_a_number(club, tmp_path):
    ceiling, groups = club.scale.ceiling, club.groups()
    assert groups["beyond"].tolist() == [f"above {ceiling:.0f}"] * 2 + [""] * 2
    assert groups.filter(like="elo").head(2).isna().all(axis=None)
    assert not (club.games().filter(like="elo") > ceiling).any(axis=None)
    club.save(tmp_path / "fit.nc")
    opened = fr.load(tmp_path / "fit.nc")
    assert opened.scale == club.scale
    fr.write_report(opened, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8").partition('id="trust"')[0]
    shown = re.sub(r"(?s)<(style|script|metadata).*?</\1>|<[^>]*>", " ", page)
    assert max(map(int, re.findall(r"(?<![\d.,])\d{4}\b", shown))) == ceiling


def test_a_difference_past_the_ceiling_is_a_bound_or_unknown(club):
    bound = club.difference("Champion", "Junior")
    assert np.isnan([bound.mean, bound.sd, bound.upper]).all()
    junior = club.groups().set_index("group").loc["Junior"]
    assert 550 * bound.lower == pytest.approx(club.scale.ceiling - junior["elo_upper"], abs=1)
    assert "at least +" in describe_difference(bound, club)
    assert "at most -" in describe_difference(club.difference("Junior", "Champion"), club)
    assert "cannot tell" in describe_difference(club.difference("Engine", "Champion"), club)


@pytest.mark.parametrize(
    ("plays_at", "tag", "games"), [(2200, 2800, 20), (3200, 2400, 20), (1900, 1354, 4), (1900, np.nan, 20)]
)
def test_tags_that_cannot_set_the_scale_leave_it_named_for_lichess(people, plays_at, tag, games):
    scale, warnings = scale_of(people([plays_at] * games, seed=2, elo=tag))
    assert (scale.name, scale.offset, scale.ceiling) == (f"equivalent in {POOL.pool}", 0, POOL.ceiling)
    assert len(warnings) == (not np.isnan(tag))


def test_named_constants_or_no_elo_tags_keep_the_scale_of_the_constants(people):
    games = people([1900] * 10, seed=3, elo=1300)
    assert competence.screen_field(games).scale.offset < -300
    assert competence.screen_field(games, elo_tags=False).scale.offset == 0
    assert competence.screen_field(games, constants=POOL).scale.offset == 0


def test_mixed_speeds_are_told(people):
    _, (warning,) = scale_of(people([1900] * 6, seed=3, time_control=["180", "5400"] * 3))
    assert "mix blitz and classical" in warning


def test_the_papers_c_beside_an_elo_is_that_of_the_gaussian_likelihood(club, simulate):
    games = simulate(0.5 + 0.5 * expit(np.random.default_rng(1).normal(1, 0.3, 20)), "gaussian", seed=1)
    (row,) = replace(club, choices=Grouping().arrange(games)).papers_c.itertuples()
    assert abs(row.gaussian_c - (0.5 + 0.5 * expit(1))) < 3 * row.gaussian_sd < 0.05


@given(st.floats(-8, 8), st.floats(0, 1), st.integers(-900, 0))
def test_every_figure_is_within_the_scale_or_in_words(level, sd, offset):
    scale = PoolScale("a pool", 800 + offset, 2450 + offset, offset)
    at = np.array([level])
    table = pd.DataFrame(scale.columns(at, sd, lower=at - sd, upper=at + sd))
    for name, z in (("elo", level), ("elo_lower", level - sd), ("elo_upper", level + sd)):
        elo = 1700 + 550 * z + offset
        words = scale.above if elo > scale.ceiling else scale.below if elo < scale.floor else f"{elo:.0f}"
        assert scale.in_words(table)[name][0] == words


def test_a_version_1_review_opens_with_no_figure_past_the_ceiling():
    fit = fr.load(FORMATS / "chess_coach_v1.nc")
    assert fit.scale == PoolScale.of(POOL)
    assert fit.review.recent["beyond"].tolist() == ["above 2450", ""]
    assert len(fit.review.costliest) > 0
    assert "shallow search" in fit.review.costliest_heading


def test_a_version_2_review_opens():
    fit = fr.load(FORMATS / "chess_coach_v2.nc")
    assert (fit.scale.tagged_sides, fit.review.checked_by) == (6, "Stockfish 15.1 at depth 8")
    assert fit.review.costliest["better_line"].str.len().all()
