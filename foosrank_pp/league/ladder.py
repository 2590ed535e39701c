"""The live ladder, for bots and game servers. Only `learn` needs the rest of the package."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, Self

from foosrank_pp.league.live import LiveLadder
from foosrank_pp.league.scoring import Scoring, checked_scoring

if TYPE_CHECKING:
    from foosrank_pp.games.logs import Log
    from foosrank_pp.results.questions import Source

# On fewer games, which model forecasts best is a matter of luck.
_GAMES_TO_COMPARE = 300


class Ladder(LiveLadder):
    """Ratings that move one game at a time.

    ladder = Ladder("glicko")
    ladder.add("Ann", "Bo", 1, 0)
    ladder.predict("Ann", "Bo").p_a
    """

    @classmethod
    def learn(cls, games: "Source", model: str | None = None, **settings: Any) -> Self:
        """A ladder tuned on past games, which it has already rated. `settings` are fixed and not learned."""
        import numpy as np

        from foosrank_pp.league.replay import replay
        from foosrank_pp.results.questions import as_log

        start = settings.pop("start", None)
        given = {name: value for name, value in settings.items() if value is not None}
        checked_scoring(model or "foosrank", given)
        log = as_log(games).expanded()
        scoring, _ = learn_scoring(log, model, given.get("prior_sd"), given.get("drift"))
        named = start and {str(player): rating for player, rating in start.items()}
        chosen: dict[str, Any] = asdict(scoring) | {"target": None} | given
        ladder = cls(start=named, **chosen)
        ladder.state.numbers_as_text = True
        replay(ladder, log, np.zeros(len(log), bool), (), log.players)
        return ladder


def learn_scoring(
    games: "Log", model: str | None, prior_sd: float | None, drift: float | None
) -> tuple[Scoring, list[str]]:
    """The settings that suit these games, and why that model was chosen."""
    from foosrank_pp.league.founding import counting, learned_scoring
    from foosrank_pp.model.model import Model
    from foosrank_pp.results.online import rate

    if model == "bradley-terry":
        model, drift = "glicko", drift or 0.0
    asked, notes = Model(model, prior_sd, drift, dynamics=(), elo_tags=False), list[str]()
    if model is None and len(games) < _GAMES_TO_COMPARE:
        by_kind = asked.plan(games)
        asked, notes = replace(asked, name=by_kind.specification.model), list(by_kind.notes)
    rated = rate(games, "joint", model=asked)
    given: dict[str, Any] = {"prior_sd": prior_sd, "drift": drift}
    scoring = replace(learned_scoring(rated), **{key: given[key] for key in given if given[key] is not None})
    return counting(scoring, None), [note for note in (*notes, *rated.notes) if note.startswith("Using the")]
