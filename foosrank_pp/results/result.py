"""The questions that any set of ratings can answer, whether it came from a fit or an online update."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from foosrank_pp.forecasting.games import Forecast, Matchup, ending_for, forecast, forecast_series, spread_out
from foosrank_pp.model.design import Design
from foosrank_pp.model.inputs import anchor_in
from foosrank_pp.model.model import Model
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.specification import Scale
from foosrank_pp.reading.sources import Source
from foosrank_pp.records.groups import group_of_player, separate_groups_warning
from foosrank_pp.records.logs import TEAM_JOINER, Games
from foosrank_pp.reference.plackett_luce import place_chances
from foosrank_pp.reference.predictors import game_columns, weighted_sum
from foosrank_pp.results.competitions import Competitions
from foosrank_pp.results.fixtures import Given, conditions
from foosrank_pp.results.leaderboard import on_scale
from foosrank_pp.results.prospects import Prospects, head_start_of
from foosrank_pp.results.questions import Date as Date
from foosrank_pp.results.questions import Team, members_of
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

_SAMPLES = 4000


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Result(Prospects, Competitions):
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    failures: tuple[str, ...] = ()
    """The message of each check that it failed as it was made."""

    @abstractmethod
    def leaderboard(self, *, min_games: int = 0, hide_idle: bool = False) -> pd.DataFrame:
        """One row per player, best first."""

    @abstractmethod
    def history(self, *players: str) -> pd.DataFrame:
        """Ratings over time with their bands, for these players or for all."""

    @property
    def conditions(self) -> list[str]:
        """The columns that a forecast needs to be given."""
        return conditions(self.specification)

    def shown(self, anchor: str | None = None, scale: Scale = "points") -> Self:
        """The same result, with its tables measured from "league" or a player, and in points or logits."""
        view: dict[str, Any] = anchor_in(self.games, anchor) | {"scale": Model(scale=scale).scale}
        return replace(self, specification=replace(self.specification, **view))

    def predict(
        self,
        side_a: Team,
        side_b: Team,
        *,
        target: int | None = None,
        date: Date | None = None,
        home: bool = False,
        score: tuple[int, int] | None = None,
        remaining: float | None = None,
        newcomers: bool = False,
        given: Given | None = None,
        best_of: int | None = None,
    ) -> Forecast:
        """The chances in a game on `date` (by default the log's last), from the start or from `score`.

        `home` gives A the side effect. `remaining` is the share of a timed game left. With `newcomers`,
        an unknown name is played as a debutant instead of being refused. `given` holds the game's columns,
        as in {"surface": "Clay", "age": (24, 31)}. With `best_of`, the forecast is of a series, in which a
        drawn game is replayed, and its scores are games won.
        """
        if home and "side" not in self.specification.parameters:
            raise InputError(
                "These ratings have no side effect, so `home` means nothing. Fit with `side_effect=True`."
            )
        sides = self._sides([side_a, side_b], newcomers)
        fixture = self._fixture(sides, date, not home, given, newcomers)
        start = head_start_of(fixture, self.specification, 0)
        ending = ending_for(self.games, self.specification, target, score, remaining, start)
        game = self._outcome, *next(self._two_sided(self._prospect(fixture)).each()), ending
        found = forecast(*game) if best_of is None else forecast_series(*game, best_of)
        return replace(found, warnings=(*self._crossing(sides), *self._of_one_set * (best_of is None)))

    def forecast(
        self, fixtures: Source, *, newcomers: bool = False, draws: int | None = None, **reading: Any
    ) -> pd.DataFrame:
        """A row of p_a, p_draw and p_b for each row of a file or frame of fixtures, in its order.

        It has the sides, any columns that the model uses, and optionally date, neutral and target. As in a
        log, side A is at home unless the game is neutral. With `draws`, each fixture gets that many rows, and
        those with one `draw` share all skills. `reading` are options of `read`.
        """
        from foosrank_pp.reading import read_fixtures

        table = read_fixtures(fixtures, **reading)
        shown = table[[name for name in ("date", "side_a", "side_b", *self.conditions) if name in table]]
        columns, sides = ["p_a", "p_draw", "p_b"], self._teams(table, newcomers)
        if draws is not None:
            if draws < 1:
                raise InputError("`draws` must be at least 1.")
            chances = self.chances_by_draw(table, draws, np.random.default_rng(0), newcomers, strict=True)
            found = shown.iloc[np.tile(np.arange(len(table)), draws)].reset_index(names="fixture")
            found = found.assign(
                draw=np.arange(draws).repeat(len(table)),
                **dict(zip(columns, chances.reshape(-1, 3).T, strict=True)),
            )
        else:
            figures = np.empty((len(table), 4))
            for rows, prospect, endings in self._by_day(table, sides, newcomers, strict=True):
                for row, (differences, values), ending in zip(rows, prospect.each(), endings, strict=True):
                    margin = self._outcome.median_margin(differences, values)
                    figures[row, :3] = self._outcome.results(differences, values, ending).mean(axis=1)
                    figures[row, 3] = (
                        np.nan if margin is None else margin + ending.head_start[0] - ending.head_start[1]
                    )
            found = pd.concat(
                [shown, pd.DataFrame(figures, columns=[*columns, "margin"]).dropna(axis=1, how="all")], axis=1
            )
        crossing = {
            warning
            for a, b in zip(sides[::2], sides[1::2], strict=True)
            for warning in self._crossing([a, b])
        }
        found.attrs = {
            "notes": table.attrs["notes"],
            "warnings": (*table.attrs["warnings"], *crossing, *self._of_one_set),
        }
        return found

    def chances_by_draw(
        self,
        fixtures: pd.DataFrame,
        draws: int,
        rng: np.random.Generator,
        newcomers: bool = False,
        strict: bool = False,
    ) -> Floats:
        """Side A's win, draw and loss (last axis) in each fixture, for each of `draws` draws of all skills.

        `fixtures` is as `forecast` takes it, under the clean names. Unless `strict`, a column that it lacks
        counts as blank. A newcomer's name stands for one person throughout.
        """
        chances, noise = np.empty((draws, len(fixtures), 3)), dict[Any, Floats]()
        for rows, prospect, endings in self._by_day(
            fixtures, self._teams(fixtures, newcomers), newcomers, strict
        ):
            noise |= {key: rng.standard_normal(draws) for key in prospect.keys if key not in noise}
            differences, values = prospect.drawn(np.column_stack([noise[key] for key in prospect.keys]))
            for game, row in enumerate(rows):
                chances[:, row] = self._outcome.results(differences[:, game], values[game], endings[game]).T
        return chances

    def predict_places(
        self,
        entrants: Sequence[Team],
        *,
        date: Date | None = None,
        newcomers: bool = False,
        given: Given | None = None,
    ) -> pd.DataFrame:
        """Each entrant's chance of each place (columns from 1), by simulation. `given` is as for
        `predict`."""
        if isinstance(self.games, Games):
            raise InputError("This model knows two-sided games only. Give exactly two sides.")
        sides, rng = self._sides(entrants, newcomers), np.random.default_rng(0)
        prospect = self._prospect(self._fixture(sides, date, True, given, newcomers))
        strengths, _ = prospect.drawn(
            rng.standard_normal((max(len(prospect.draws), _SAMPLES), len(prospect.keys)))
        )
        names = [own if isinstance(own, str) else TEAM_JOINER.join(members_of(own, ())) for own in entrants]
        table = pd.DataFrame(
            place_chances(strengths, rng),
            pd.Index(names, name="entrant"),
            pd.RangeIndex(1, len(sides) + 1, name="place"),
        )
        table.attrs["warnings"] = self._crossing(sides)
        return table

    def chance_better(self, player: Team, other: Team, *, date: Date | None = None) -> float:
        """The chance that the first really has more skill, which is not their chance of winning a game."""
        a, b = self._sides([player, other])
        (draws, noise), weights = (
            self._skills(a + b, self._day(date)),
            np.repeat([1 / len(a), -1 / len(b)], [len(a), len(b)]),
        )
        return float(np.mean(spread_out(draws @ weights, np.sqrt(max(weights @ noise @ weights, 0.0))) > 0))

    def better_matrix(self, players: Sequence[str]) -> pd.DataFrame:
        """The chance that the row's player is better than the column's."""
        names = [side[0] for side in self._sides([[player] for player in players])]
        draws, noise = self._skills(names, self._day(None))
        count = max(len(draws), _SAMPLES)
        skills = np.resize(draws, (count, len(names)))
        skills += np.random.default_rng(0).multivariate_normal(np.zeros(len(names)), noise, count)
        chances = np.array([(skills[:, [row]] > skills).mean(axis=0) for row in range(len(names))])
        return pd.DataFrame(chances + np.eye(len(names)) / 2, names, names)

    def matchmake(
        self,
        present: Sequence[str],
        *,
        team_size: int | None = None,
        goal: str = "fair",
        top: int = 5,
        newcomers: bool = False,
        everyone: bool = False,
    ) -> pd.DataFrame:
        """Line-ups from those present: the fairest, or with goal="learn" those that would teach the most.

        Teams are of a size that the log usually has, unless `team_size` is given or `everyone` is to play.
        Any columns that the model uses count as blank.
        """
        from foosrank_pp.forecasting.matchmaking import shortlist, side_sizes

        typed = [present] if isinstance(present, str) else present
        present = [name for text in typed for name in members_of(text, self.games.players)]
        if len(present) < 2:
            raise InputError("Name at least two players who are present.")
        names = np.array(
            [side[0] for side in self._sides([[player] for player in present], newcomers)], object
        )
        draws, noise = self._skills(list(names), self._day(None))
        ending, matchup = (
            ending_for(self.games, self.specification),
            self._matchup(*side_sizes(self.games, len(names), team_size, everyone)),
        )
        line_ups = shortlist(
            draws.mean(axis=0), np.cov(draws.T, ddof=0) + noise, self._outcome, matchup, ending, goal, top
        )
        shown, rows = np.where(np.isin(names, self.games.players), names, np.array(present, object)), []
        for a, b, information in line_ups:
            prospect = self._prospect(self._typical([list(names[a]), list(names[b])]), own_terms=False)
            chances = self._outcome.results(*next(self._two_sided(prospect).each()), ending).mean(axis=1)
            rows.append((TEAM_JOINER.join(shown[a]), TEAM_JOINER.join(shown[b]), *chances, information))
        table = pd.DataFrame(rows, columns=["side_a", "side_b", "p_a", "p_draw", "p_b", "information"])
        if goal == "fair":
            table = table.iloc[np.argsort(np.abs(table["p_a"] - table["p_b"]), kind="stable")]
        return table.head(top).reset_index(drop=True)

    def result_curve(self, differences: Floats) -> Floats:
        """Rows of the chances of a win, a draw and a loss in a usual game, at known differences in points."""
        ending = ending_for(self.games, self.specification)
        return self._outcome.results(np.asarray(differences, float), self._matchup(1, 1).values, ending)

    @property
    def _outcome(self) -> Outcome:
        return self.specification.outcome

    def _matchup(self, size_a: int, size_b: int) -> Matchup:
        names, day = [f"{number:09}" for number in range(size_a + size_b)], self._day(None)
        fixture = self._typical([names[:size_a], names[size_a:]])
        values = {
            name: float(np.mean(value))
            for name, value in (self._values(day) | self._outcome_values(fixture, day)).items()
        }
        weights = self._loadings(fixture, 0).weight
        if not isinstance(fixture, Games):
            return Matchup(weights * np.repeat([1, -1], [size_a, size_b]), 0.0, values)
        shift = weighted_sum(game_columns(Design(fixture, self.specification), "difference"), values, 1)
        return Matchup(weights, float(shift[0]), values)

    @cached_property
    def _of_one_set(self) -> tuple[str, ...]:
        """The sets of a match share its line in the file."""
        log = self.games
        shared = pd.DataFrame({"file": log.file_of_game, "line": log.lines}).duplicated().any()
        scored = isinstance(log, Games) and bool((log.score_a + log.score_b > 1).any())
        return ("The log holds sets, so these chances are for one set. For a match, give `best_of`.",) * bool(
            shared and scored and log.counts is None
        )

    def _crossing(self, sides: Sequence[Sequence[str]]) -> tuple[str, ...]:
        """The warning about groups that never met, if these sides span them."""
        keys = self._keys(0, [(name,) for side in sides for name in side])
        return (
            (separate_groups_warning(self.games) or "",)
            if len(set(self._groups[keys[keys >= 0]])) > 1
            else ()
        )

    @cached_property
    def _groups(self) -> Integers:
        return group_of_player(self.games)

    def _nodes_of(self, players: Sequence[str]) -> Integers:
        """Of these players, or of all."""
        keys = self._design.skill.key
        return np.flatnonzero(
            np.isin(keys, self._keys(0, [(self._name(name),) for name in players])) | (not players)
        )

    def _history_frame(self, owners: Integers, days: Integers, columns: dict[str, Floats]) -> pd.DataFrame:
        dates = pd.NaT if self.games.times is None else days.astype("datetime64[D]")
        frame = pd.DataFrame(
            {"player": np.array(self.games.players, object)[owners], "date": dates}
            | on_scale(columns, self.specification)
        )
        return frame.iloc[np.lexsort((days, owners))].reset_index(drop=True)
