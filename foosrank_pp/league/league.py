"""A league, week by week: set it up, publish it, and plan its evenings."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from foosrank_pp.games.reading.sources import Source
from foosrank_pp.games.reading.starting import read_start
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.league import founding
from foosrank_pp.league.games import HEADERS, forfeited, is_blank_sheet, read_for_ladder
from foosrank_pp.league.ladder import learn_scoring
from foosrank_pp.league.published import Published
from foosrank_pp.league.roll import Roll
from foosrank_pp.league.rota import Evening, Odds, Rota, plan_rota
from foosrank_pp.league.scoring import USUAL_TARGET, Scoring, checked_scoring
from foosrank_pp.league.settings import READING_OPTIONS, Settings
from foosrank_pp.league.template import written
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.forecasts.matchmaking import usual_team_size
from foosrank_pp.support.errors import InputError, listing
from foosrank_pp.support.files import PathLike, replacing, require_writable
from foosrank_pp.support.progress import Progress, silent

if TYPE_CHECKING:
    from foosrank_pp.results.fit import Fit


_WHAT_IS_PLAYED = """\
There are no games yet to tell what is played. Choose one:
  `model="foosrank"`  first to a target, as in foosball or table tennis
  `model="goals"`     goals until the clock stops, as in football
  `model="margin"`    high scores, as in basketball or Scrabble
  `model="glicko"`    only wins, draws and losses, as in chess or pool
  `model="placings"`  finishing orders, as in poker or racing"""


class League(Published):
    """A published ladder, opened from its league.toml. `League.init` writes that file."""

    notes: tuple[str, ...] = ()
    """From `init`: how the log was read, and what was chosen."""

    @classmethod
    def init(
        cls,
        log: PathLike | Sequence[PathLike] | None = None,
        out: PathLike = "league.toml",
        *,
        title: str | None = None,
        page: PathLike | None = None,
        model: str | None = None,
        count: Literal["score", "result"] | None = None,
        prior_sd: float | None = None,
        drift: float | None = None,
        start: Source | Mapping[str, float] | None = None,
        hidden: Sequence[str] = (),
        guests: Sequence[str] = (),
        overwrite: bool = False,
        **reading: Any,
    ) -> Self:
        """Learn the ladder's settings from a log, and write them to `out`.

        Where the log does not exist yet (by default games.csv, beside `out`), an empty sheet is written,
        and `model` must say what is played.
        `start` holds starting ratings: `player,rating` and optionally `sd`. `reading` are options of `read`.
        """
        out = Path(out)
        logs = _log_paths(out.with_name("games.csv") if log is None else log)
        _require_free(out, logs, overwrite)
        if unknown := set(reading) - set(READING_OPTIONS):
            raise InputError(f"There is no option called {min(unknown)!r}.")
        checked_scoring(model or "foosrank", {"prior_sd": prior_sd, "drift": drift})
        settings = Settings(
            title=logs[0].stem.replace("_", " ") if title is None else title,
            logs=logs,
            page=out.with_suffix(".html") if page is None else Path(page),
            reading={
                key: value
                for key, value in reading.items()
                if value is not None and value != READING_OPTIONS[key].default
            },
            start={} if start is None else read_start(start),
            hidden=(hidden,) if isinstance(hidden, str) else tuple(hidden),
            guests=(guests,) if isinstance(guests, str) else tuple(guests),
        )
        new = len(logs) == 1 and not logs[0].exists() and logs[0].suffix.lower() == ".csv"
        games = None if new or all(map(is_blank_sheet, logs)) else read_for_ladder(logs, settings)
        roll, notes = (
            Roll(replace(settings, start={}, hidden=()), games, out),
            list(games.notes if games else ()),
        )
        if (played := roll.log) is not None:
            forfeits = forfeited(played, settings.forfeits)
            played = played if forfeits.all() else played.select(~forfeits)
            scoring, chosen = learn_scoring(played, model, prior_sd, drift)
            notes += chosen
        elif model is None:
            raise InputError(_WHAT_IS_PLAYED)
        else:
            target = USUAL_TARGET if model == "foosrank" else None
            scoring = checked_scoring(model, {"prior_sd": prior_sd, "drift": drift, "target": target})
        scoring = founding.on_level_of(founding.counting(scoring, count), settings.start)
        if scoring.newcomer_rating != Scoring.newcomer_rating:
            notes.append(f"Newcomers start at {scoring.newcomer_rating:.0f}, amid the starting ratings.")
        absent = tuple(name for name in settings.start if not roll.has_played(name))
        if absent and games:
            notes.append(f"With a starting rating, but yet to play: {listing(absent, len(absent))}.")
        settings = replace(settings, scoring=scoring, yet_to_play=absent)
        # Nothing is written for a league that would not open.
        cls.__new__(cls)._open(out, settings, games)
        if new:
            with replacing(logs[0]) as scratch:
                header = HEADERS["placings" if model == "placings" else "games"]
                scratch.write_text(header + "\n", encoding="utf-8")
            notes.append(f"There was no {logs[0]}, so an empty sheet was written there.")
        with replacing(out) as scratch:
            scratch.write_text(written(settings, out.parent, datetime.date.today()), encoding="utf-8")
        league = cls(out)
        league.notes = tuple(notes)
        return league

    def fit(
        self,
        *,
        engine: Literal["mcmc", "laplace"] | None = None,
        seed: int = 1,
        named: bool = False,
        progress: Progress = silent,
        **settings: Any,
    ) -> "Fit":
        """The full-history posterior of the league's games, which gives odds and ratings with hindsight.

        By default it is Laplace's approximation, or MCMC where that fails its check. Hidden players are
        numbered in it, unless it is to be `named`.
        """
        games, pseudonyms = (self.named_games, {}) if named else (self.games, self.pseudonyms)
        scoring, playing = self.settings.scoring, set(games.players)
        start = {
            name: (own.rating - scoring.newcomer_rating + NEWCOMER_RATING, own.sd)
            for player, own in self.roll.start.items()
            if (name := pseudonyms.get(player, player)) in playing
        }
        usual: dict[str, Any] = {"model": scoring.model, "start": start or None, "elo_tags": False}
        if start and playing - start.keys():
            # The league has said where its newcomers start.
            settings["priors"] = {"newcomers": 0} | dict(settings.get("priors") or {})
        from foosrank_pp.results.engines import quick_fit

        return quick_fit(games, engine=engine, seed=seed, progress=progress, **usual | settings)

    def rota(
        self,
        present: Sequence[str],
        *,
        tables: int = 1,
        rounds: int = 5,
        team_size: int | None = None,
        newcomers: bool = False,
        seed: int = 0,
        fit: "Fit | None" = None,
    ) -> Rota:
        """An evening's games. Rests differ by at most one, partners repeat least, and then games are even.

        Teams are of the log's usual size, unless `team_size` is given. Chances come from `fit`, by default
        the league's own.
        """
        if self.settings.scoring.model == "placings":
            raise InputError("A rota plans two-sided games, and this league's are finishing orders.")
        typed = [present] if isinstance(present, str) else present
        names = [name for team in self.line_up(typed, newcomers) for name in team]
        usual = usual_team_size(self.games) if self.has_games else None
        evening = Evening.of(len(names), tables, rounds, team_size, usual)
        fit = self._fit_of(fit) if self.has_games else None
        return plan_rota(names, evening, Odds(self, names, fit), seed)

    def _fit_of(self, fit: "Fit | None", progress: Progress = silent) -> "Fit":
        if fit is None:
            return self.fit(progress=progress)
        if fit.games.players != self.games.players or fit.games.total_games != self.games.total_games:
            raise InputError(
                "This fit is of other games than the league's. Make one with the league's fit()."
            )
        return fit.shown()

    def publish(
        self, out: PathLike | None = None, *, fit: "Fit | None" = None, progress: Progress = silent
    ) -> list[Check]:
        """Write the league's page, by default where league.toml says, and return the checks of its fit."""
        out = self.settings.page if out is None else out
        require_writable(out, self.path, *self.settings.logs, kind=".html")
        fit = self._fit_of(fit, progress)
        self.compare_with(Path(out))
        progress("Drawing the page")
        from foosrank_pp.league.page import write_league_page

        return write_league_page(self, fit, out)


def _log_paths(log: PathLike | Sequence[PathLike]) -> tuple[Path, ...]:
    names: list[Any] = list(log) if isinstance(log, list | tuple) else [log]
    if not names or not all(
        hasattr(name, "__fspath__") or (isinstance(name, str) and name != "-") for name in names
    ):
        raise InputError("A league reads its log again each week, so give the path of a file.")
    return tuple(Path(name).expanduser() for name in names)


def _require_free(out: Path, logs: Sequence[Path], overwrite: bool) -> None:
    require_writable(out, *logs)
    if out.suffix.lower() != ".toml":
        raise InputError(f"A league's file is TOML. End the name {out} in .toml.")
    if toml := [log for log in logs if log.suffix.lower() == ".toml"]:
        raise InputError(
            f"{toml[0]} is not a log. Name the sheet of games, and the league's file with `out`."
        )
    if out.exists() and not overwrite:
        raise InputError(
            f"{out} exists, and new settings would change every published rating. Edit it, choose another "
            "`out`, or replace it with `overwrite=True`."
        )
