"""Saved fits, online methods and built models give the answers that the released code gave."""

from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

import foosrank_pp as fr
from tests.released import answers
from tests.released.fits import MODELS, path_of
from tests.released.record import read_record

RELEASED = read_record("answers")

# Skills are stored in single precision, to 1e-4 points, so the order of a sum can move a figure this far.
POINTS, CHANCE, RELATIVE = 2e-3, 1e-5, 1e-6
# The released code stood 4,000 quantiles in for a normal, so an exact integral may differ by a few of them.
QUANTILES = 2 / 4000
# The record is a mean over 40 reseedings of the released noise. Any method that is as accurate lies within
# 6 of their sds: by Student's t, one of the 1,500 or so noisy figures strays further once in 1,000 tries.
SDS = 6


def differences(asked, released, integrated=False):
    """`integrated` says that every chance is an integral over normal skills, even where no seed moves it."""
    for question, columns in released.items():
        answer = asked[question]()
        for name, wanted in columns.items():
            found, is_chance = answer.get(name), name.startswith("p_")
            if isinstance(wanted, dict):
                floor = QUANTILES if is_chance else 1 if name == "handicap" else POINTS
                wanted, limit = wanted["mean"], SDS * np.array(wanted["sd"]) + floor
            elif not any(isinstance(value, float) for value in wanted):
                limit = None
            elif is_chance or name.startswith("log_p"):
                limit = QUANTILES if is_chance and integrated else CHANCE
            else:
                in_points = name in answers.SUMMARY and question.startswith(("board", "history"))
                limit = POINTS if in_points else RELATIVE * (1 + np.abs(wanted))
            if found is None or len(found) != len(wanted) or (limit is None and found != wanted):
                yield f"{question}: {name} is {found}, not {wanted}"
            elif limit is not None and not (near := np.abs(np.subtract(found, wanted)) <= limit).all():
                at = near.argmin()
                allowed = np.broadcast_to(limit, near.shape)[at]
                yield f"{question}: {name}[{at}] is {found[at]:.8g}, not {wanted[at]:.8g} ± {allowed:.2g}"


def is_corrected(section, question):
    """The release forecast a past game at the last day's scoring rate, whatever the scoring trend; and it
    read the ratings of Elo and Glicko, in which a draw is half a win, as gaps in decisive games."""
    if section.startswith(("rate elo", "rate glicko")):
        return question in ("singles", "doubles, later", "newcomer")
    return section == "fit goals" and ", earl" in question and not question.startswith(("board", "better"))


def assert_released(asked, section, **options):
    kept = {question: a for question, a in RELEASED[section].items() if not is_corrected(section, question)}
    found = list(differences(asked, kept, **options))
    assert not found, "\n".join(found)


@pytest.mark.parametrize("name", MODELS)
def test_a_version_1_fit_gives_the_released_answers(name):
    assert_released(answers.questions_for(answers.saved(name)), f"fit {name}")


@pytest.mark.parametrize("name", ["foosrank", "glicko"])
def test_a_version_1_fit_gives_them_after_being_saved_again(name, tmp_path):
    answers.saved(name).save(tmp_path / "again.nc")
    assert_released(answers.questions_for(fr.load(tmp_path / "again.nc")), f"fit {name}")


@pytest.mark.parametrize("name", ["foosrank", "glicko", "bradley-terry"])
def test_the_order_in_which_nodes_are_stored_does_not_matter(name, tmp_path):
    with xr.open_datatree(path_of(name), engine="h5netcdf") as stored:
        tree = stored.load()
    order = np.random.default_rng(0).permutation(tree["constant_data"].sizes["node"])

    def shuffled(group):
        moved = {name: (v.dims, v.isel(node=order).data) for name, v in group.items() if "node" in v.dims}
        return group.assign(moved)

    tree.map_over_datasets(shuffled).to_netcdf(tmp_path / "shuffled.nc", engine="h5netcdf")
    assert_released(answers.questions_for(fr.load(tmp_path / "shuffled.nc")), f"fit {name}")


def test_the_corrected_answers_differ_from_the_released_by_the_scoring_trend_alone():
    fit = answers.saved("goals")
    terms = tuple(term.changed(span=(0, 0)) for term in fit.specification.terms)
    timeless = replace(fit, specification=replace(fit.specification, terms=terms))
    corrected = {
        question: a for question, a in RELEASED["fit goals"].items() if is_corrected("fit goals", question)
    }
    assert corrected
    assert not list(differences(answers.questions_for(timeless), corrected))


def test_a_version_1_chess_fit_gives_the_released_answers():
    assert_released(answers.chess_questions(), "chess")


@pytest.mark.parametrize("case", answers.RATINGS)
def test_an_online_method_gives_the_released_ratings(case):
    assert_released(answers.rating_questions(case), f"rate {case}", integrated=True)


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_fits_model_has_the_released_log_density(name):
    found = answers.log_density(name)
    for part, wanted in RELEASED["log density"][name].items():
        assert found[part] == pytest.approx(wanted, rel=1e-9), part


def test_the_files_cover_every_released_model_engine_term_and_period():
    fits = [answers.saved(name) for name in MODELS]
    assert {fit.model for fit in fits} == {"foosrank", "goals", "placings", "davidson", "thurstone"}
    assert {fit.engine for fit in fits} == {"mcmc", "laplace"}
    assert {name for fit in fits for name in fit.parameters().index} == set(answers.POINT)
    assert {fit.specification.skill_period for fit in fits} == {"day", "week", "month", None}
