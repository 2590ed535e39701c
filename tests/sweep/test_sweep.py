"""Intervals cover, and settings come out near the truth, on leagues that our own simulator did not make."""

import pytest

from tests.sweep.coverage import ENGINES, coverage
from tests.sweep.leagues import REGIMES

QUICK = {"large": 3, "knockouts": 5, "large counts": 25, "mostly draws": 25, "first slot": 25}
"""Regimes, each with enough leagues for 400 intervals."""


def assert_right(found):
    assert 0.85 <= found.share <= 0.95
    assert all(2 / 3 < ratio < 3 / 2 for ratio in found.settings.values()), found.settings
    assert not found.failures


@pytest.mark.parametrize("name", QUICK)
def test_instant_ratings(name):
    assert_right(coverage(name, "rate", QUICK[name]))


@pytest.mark.study
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", REGIMES)
def test_every_regime_in_every_engine(name, engine):
    assert_right(coverage(name, engine))
