"""Fixtures for simulated leagues: who plays when, with whatever columns a model asks for."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foosrank_pp.games.columns import POSITION, TEAM_SIZE, split_name, with_columns
from foosrank_pp.games.logs import Column, Games, Log, Placings
from foosrank_pp.games.rules import GRADE
from foosrank_pp.model.planning import plan
from foosrank_pp.model.settings import DYNAMICS, SCORING, Settings
from foosrank_pp.support.arrays import Integers, starts_from_sizes
from foosrank_pp.support.errors import InputError

_FIRST_DAY = np.datetime64("2025-01-06T00:00:00")
_NAMES = (
    "Arlo", "Bina", "Cato", "Dara", "Emre", "Faye", "Gil", "Hana",
    "Ivo", "Juno", "Kofi", "Lior", "Mina", "Nico", "Oona", "Pia",
)  # fmt: skip
_MOST_APPEARANCES = 20_000_000


@dataclass(frozen=True)
class InventedLeague:
    """Who plays when. Opponents are chosen at random, and some players come more often than others."""

    players: int = 12
    games: int = 300
    days: int = 180
    doubles: float = 0.0
    """The share of games played in pairs."""
    field: int = 6
    """Entrants in each event of a placings log."""

    def __post_init__(self) -> None:
        if self.players < (4 if self.doubles else 2) or self.games < 1 or self.field < 2:
            raise InputError("A league needs a game, and at least 2 players (4 for doubles).")
        if not (0 <= self.doubles <= 1 and 1 <= self.days <= 70_000):
            raise InputError("`doubles` is a share between 0 and 1, and `days` lies between 1 and 70,000.")
        if max(self.players, self.games * min(self.field, self.players)) > _MOST_APPEARANCES:
            raise InputError(f"A simulated league is limited to {_MOST_APPEARANCES:,} appearances.")

    def _name(self, player: int) -> str:
        return _NAMES[player] if self.players <= len(_NAMES) else f"Sim{player + 1:0{len(str(self.players))}}"

    def _line_ups(self, size: int, rng: np.random.Generator) -> Integers:
        keenness = rng.uniform(1, 4, self.players)
        if size * size > self.players:
            return np.argsort(rng.exponential(size=(self.games, self.players)) / keenness, axis=1)[:, :size]
        chosen, clash = np.zeros((self.games, size), np.int64), np.ones(self.games, bool)
        while clash.any():
            chosen[clash] = rng.choice(self.players, (clash.sum(), size), p=keenness / keenness.sum())
            clash = (np.diff(np.sort(chosen, axis=1), axis=1) == 0).any(axis=1)
        return chosen

    def schedule(self, model: Settings, rng: np.random.Generator) -> Log:
        """The fixtures, with placeholder results."""
        log = self._games(model, rng)
        wanted = {split_name(given)[0]: setting for setting, given in reversed(model.named_columns())}
        columns = [(name, *_column(log, setting, rng)) for name, setting in wanted.items()]
        if model.name == "graded" and isinstance(log, Games):
            columns.append((GRADE, 2.0 * log.result, False))
        return with_columns(log, (column for column in columns if column[0] not in (POSITION, TEAM_SIZE)))

    def _games(self, model: Settings, rng: np.random.Generator) -> Log:
        placings = model.name == "placings"
        team = 1 + (rng.random(self.games) < self.doubles)
        sides = min(self.field, self.players // team.max()) if placings else 2
        line_ups = self._line_ups(sides * team.max(), rng)
        present, members = np.unique(
            line_ups[np.arange(line_ups.shape[1]) < sides * team[:, None]], return_inverse=True
        )
        shared: dict[str, Any] = {
            "players": tuple(map(self._name, present)),
            "members": members,
            "side_starts": starts_from_sizes(np.repeat(team, sides)),
            "times": _FIRST_DAY + np.sort(rng.integers(self.days, size=self.games)).astype("timedelta64[D]"),
            "lines": np.arange(self.games) * (sides if placings else 1) + 2,
            "file_of_game": np.zeros(self.games, np.int64),
            "files": ("simulated league",),
        }
        if placings:
            events = tuple(f"Event{event + 1}" for event in range(self.games))
            places = np.tile(np.arange(1.0, sides + 1), self.games)
            return Placings(
                **shared, events=events, event_starts=sides * np.arange(self.games + 1), places=places
            )
        winning = max(model.target or 10, 1 + bool(model.win_by_two))
        score = float(winning) * (np.arange(self.games) % 2)
        venue: dict[str, Any] = (
            {"marking": "venue", "neutral": np.zeros(self.games, bool)}
            if model.side_effect or "side" in (model.priors or {})
            else {}
        )
        # Each side has a goal, so that a head start of one fits.
        least = 1.0 * bool(model.head_start)
        scores = np.maximum([score, winning - score], least)
        return Games(**shared | venue, score_a=scores[0], score_b=scores[1])


def _column(log: Log, setting: str, rng: np.random.Generator) -> tuple[Column, bool]:
    """Values that suit a setting, and whether there is one for each side."""
    games, sides = len(log), len(log.side_sizes)

    def levels(size: int, *names: str) -> Column:
        return np.array(names, object)[rng.permutation(size) % len(names)]

    match setting:
        case "skill_by":
            return levels(games, "first", "second", "third"), False
        case "cluster" | "judge":
            return levels(games, *(f"{setting} {number}" for number in range(1, 6))), False
        case "odds":
            return rng.uniform(1.5, 3, sides).round(2), True
        case "terms":
            return rng.integers(2, 9, sides).astype(float), True
        case "sharpness":
            return levels(games, "long", "short"), False
        case "group":
            return levels(sides, "north", "south", "east", "west"), True
        case "season":
            return 1.0 + np.arange(games) * 3 // games, False
        case "weight" | "count":
            return np.ones(games), False
        case "head_start":
            return rng.integers(2, size=sides).astype(float), True
        case "margin":
            return rng.poisson(10, sides).astype(float), True
    return rng.normal(size=sides).round(2), True


def outline(model: Settings) -> str:
    """The model's formula and priors, as far as they are known without a log."""
    shown = replace(model, name=model.name or (None if model.outcome else "glicko"), anchor=None, start=None)
    try:
        log = InventedLeague(games=40, doubles=0.5).schedule(shown, np.random.default_rng(0))
        specification = plan(shown, log).specification
    except InputError:
        return "The formula depends on the log: print plan(games).specification.formula()."
    scaled = {p.name for term in specification.terms if term.column for p in term.parameters}
    scaled |= {"noise", "blowout"}
    kept = replace(
        specification.without(specification.optional), outcome=specification.outcome.changed(rules=None)
    )
    lines = [
        line
        for line in kept.formula().splitlines()
        if line.split(" ~ ")[0] not in scaled - set(model.priors or ())
    ]
    lines += ["Other priors are scaled to the log."] * bool(scaled & set(kept.parameters))
    undecided = [*DYNAMICS * (model.dynamics is None and model.drift is None and "drift" in kept.parameters)]
    undecided += SCORING * (model.scoring is None and kept.outcome.has_total)
    lines += [f"The games may add: {', '.join(undecided)}."] * bool(undecided)
    lines += ["No model is named, so the log will choose the outcome."] * (
        model.name is None and model.outcome is None
    )
    return "\n".join(lines)
