"""The compiled filters against a plain dense Kalman filter."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import foosrank_pp as fr
from foosrank_pp.games.scale import THURSTONE_BETA
from foosrank_pp.inference.online import passes as filtering
from foosrank_pp.inference.online.passes import Filter

WALK = {"spread": 300.0, "drift": 9.0}
EVERYTHING = WALK | {"form": 70.0, "growth": 40.0, "rust": 25.0, "side": 60.0, "short_handed": 90.0}
PLAYERS = 9


@pytest.fixture(scope="module")
def log():
    """Enough games for the pending updates to be settled more than once, several on most days."""
    rng, rows = np.random.default_rng(1), []
    for day in np.sort(rng.integers(40, size=130)):
        names, (a, b), won = (
            [f"P{p}" for p in rng.permutation(PLAYERS)],
            rng.integers(1, 3, 2),
            rng.integers(2),
        )
        date = np.datetime64("2024-01-01") + 5 * day
        rows.append((date, " & ".join(names[:a]), " & ".join(names[a : a + b]), won, 1 - won))
    return fr.read(pd.DataFrame(rows, columns=["date", "side_a", "side_b", "score_a", "score_b"]))


class Kalman:
    """Every player's walk, then every player's form, under Thurstone's outcome."""

    def __init__(self, values):
        self.values = dict.fromkeys(EVERYTHING, 0.0) | values
        self.mean, self.covariance = np.zeros(2 * PLAYERS), np.zeros((2 * PLAYERS, 2 * PLAYERS))
        self.trend, self.played, self.seen = np.zeros(PLAYERS), np.zeros(PLAYERS), {}

    def advance(self, player, day):
        if self.seen.get(player) == day:
            return
        values, form, away = self.values, PLAYERS + player, day - self.seen.get(player, day)
        kept = np.exp(-away / 42) if player in self.seen else 0.0
        self.covariance[player, player] += values["drift"] ** 2 * away if away else values["spread"] ** 2
        self.mean[form] *= kept
        self.covariance[form] *= kept
        self.covariance[:, form] *= kept
        self.covariance[form, form] += (1 - kept**2) * values["form"] ** 2
        self.trend[player] = values["growth"] * np.log1p(self.played[player])
        self.trend[player] -= values["rust"] * np.log1p(away / 30)
        self.seen[player] = day

    def forget_links(self, player):
        own = np.arange(2 * PLAYERS) % PLAYERS == player
        self.covariance[own[:, None] != own] = 0

    def difference(self, a, b):
        row = np.zeros(PLAYERS)
        row[a], row[b] = 1 / len(a), -1 / len(b)
        offset = (
            row @ self.trend + self.values["side"] - np.sign(len(b) - len(a)) * self.values["short_handed"]
        )
        row = np.tile(row, 2)
        return row @ self.mean + offset, row @ self.covariance @ row, self.covariance @ row

    def play(self, a, b, sign):
        lead, variance, gain = self.difference(a, b)
        total = np.sqrt(variance + THURSTONE_BETA**2)
        t = sign * lead / total
        v = norm.pdf(t) / norm.cdf(t)
        self.mean += sign * v * gain / total
        self.covariance -= v * (v + t) * np.outer(gain, gain) / total**2
        self.played[[*a, *b]] += 1
        return norm.logcdf(t)


def dense_pass(log, values, seats):
    """With no seats, every link is forgotten after each game."""
    kalman, seated, evidence, forecasts = Kalman(values), [], [], []
    sides = np.split(log.members, log.side_starts[1:-1])
    for day in np.unique(log.days):
        today = [(sides[2 * g], sides[2 * g + 1], log.result[g]) for g in np.flatnonzero(log.days == day)]
        for a, b, _ in today:
            for player in (*a, *b):
                kalman.advance(player, day)
        forecasts += [kalman.difference(a, b)[:2] for a, b, _ in today]
        for a, b, sign in today:
            seated = seated or [(-1, None)] * seats
            seated = [(len(evidence) if p in [*a, *b] else last, p) for last, p in seated]
            for player in [p for p in sorted((*a, *b)) if seats and p not in [q for _, q in seated]]:
                seat = np.argmin([last for last, _ in seated])
                kalman.forget_links(seated[seat][1])
                seated[seat] = (len(evidence), player)
            evidence.append(kalman.play(a, b, sign))
            for player in () if seats else (*a, *b):
                kalman.forget_links(player)
    for player in range(PLAYERS):
        kalman.advance(player, log.days[-1])
    skill = np.tile(np.eye(PLAYERS), 2)
    return skill @ kalman.mean + kalman.trend, skill @ kalman.covariance @ skill.T, evidence, forecasts


def filter_of(log, model, values):
    dynamics = tuple(name for name in ("form", "growth", "rust") if name in values)
    specification = fr.Model(model, dynamics=dynamics, side_effect="side" in values).plan(log).specification
    beginners = tuple(term.changed(experience={}) for term in specification.terms)
    return Filter.of(log, replace(specification, terms=beginners).without({"short_handed"} - set(values)))


@pytest.mark.parametrize("values", [WALK, EVERYTHING], ids=["walk", "everything"])
@pytest.mark.parametrize("seats", [PLAYERS, 8, 5, 0])
def test_filter_is_a_kalman_filter(log, values, seats, monkeypatch):
    monkeypatch.setattr(filtering, "_LARGEST_POOL", seats * (1 + ("form" in values)))
    found = filter_of(log, "thurstone", values).run(values, joint=seats > 0)
    mean, covariance, evidence, forecasts = dense_pass(log, values, seats)
    trace = found.trace
    assert trace.mean[-PLAYERS:] == pytest.approx(mean, abs=1e-7)
    assert trace.variance[-PLAYERS:] == pytest.approx(np.diag(covariance), rel=1e-9)
    assert trace.log_evidence == pytest.approx(evidence, abs=1e-9)
    assert pytest.approx(np.array(forecasts)) == trace.forecast[[0, 2]].T
    assert found.covariance == pytest.approx(covariance[np.ix_(found.tracked, found.tracked)], rel=1e-9)
    assert (len(found.tracked) == PLAYERS) == (seats == PLAYERS)


@pytest.mark.parametrize("joint", [True, False])
def test_fields_of_two_are_filtered_like_games(log, joint):
    """Between two entrants Plackett-Luce is Elo's curve, which the two-sided filter integrates exactly."""
    frame = log.to_frame().reset_index(names="event")
    entrants = [frame.assign(player=frame[f"side_{s}"], place=2 - frame[f"score_{s}"]) for s in "ab"]
    events = fr.read(pd.concat(entrants).sort_values("event")[["event", "date", "player", "place"]])
    values = WALK | {"form": 70.0, "growth": 40.0, "rust": 25.0}
    field, games = (
        filter_of(part, name, values).run(values, joint=joint).trace
        for part, name in ((events, "placings"), (log, "glicko"))
    )
    assert field.mean[-PLAYERS:] == pytest.approx(games.mean[-PLAYERS:], abs=0.5)
    assert np.sqrt(field.variance[-PLAYERS:]) == pytest.approx(np.sqrt(games.variance[-PLAYERS:]), abs=0.5)
