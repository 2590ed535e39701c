"""What a league's page adds to a fit's: the ladder, its reasons and its seasons."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foosrank_pp.league import revisions
from foosrank_pp.league.reasons import change_span
from foosrank_pp.league.replay import NO_GAME
from foosrank_pp.league.roll import HIDDEN
from foosrank_pp.league.tables import ranked_first, ranks
from foosrank_pp.report.page import SCRIPTS, write_page
from foosrank_pp.report.page_data import Cast, numbers
from foosrank_pp.report.rating_page import Standing, shared_content
from foosrank_pp.report.rating_plots import paths_chart
from foosrank_pp.report.topics import Picture
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.errors import InputError

if TYPE_CHECKING:
    from foosrank_pp.league.league import League


def write_league_page(league: "League", fit: Fit) -> list[Check]:
    roll, published, seasons, shift = league.roll, league.board(), league.seasons(), league.shift(fit)
    assert roll.log is not None
    if not league.entries["game"].ge(0).any():
        raise InputError(f"Everyone who has played is hidden or a guest. Take a name out of {league.path}.")
    hindsight = fit.leaderboard().set_index("player")[["rating", "low", "high"]] + shift
    board = published.rename(columns={"rating": "published"}).join(hindsight, on="player")
    states = np.array(
        [league.replayed[0].strength({name: 1.0}, league.last_date) for name in board["player"]]
    )
    board = board.assign(expected=states[:, 0], doubt=np.sqrt(states[:, 1]))
    board["provisional"] = ranked_first(published)["provisional"]
    unlisted = roll.visitors | dict.fromkeys(roll.pseudonyms.values(), HIDDEN)
    cast = Cast(roll.public(roll.log), board["player"].tolist(), unlisted)

    def standing(hide_idle: bool, hide_few: bool) -> Standing:
        """Provisional players follow the others, with a rank of 0."""
        shown = board[~(board["idle"] & hide_idle) & ~(board["few_games"] & hide_few)]
        ranked, others = shown[~shown["provisional"]], shown[shown["provisional"]]
        places = zip(ranked.index, ranks(ranked[["published"]]), strict=True)
        return [*([row, rank] for row, rank in places), *([row, 0] for row in others.index)]

    content = shared_content(fit, board, cast, standing, shift)
    since = change_span(published.attrs["since"])
    content["data"]["ladder"] = _ladder_data(league, cast, board)
    content["data"]["board"] |= {
        "published": numbers(board["published"]),
        "change": numbers(board["change"]),
        "since": since,
        "titles": [
            (cast.row_of[name], season.name)
            for season in seasons
            for name in season.champions
            if name in cast.names
        ],
    }
    content["data"]["games"]["forfeits"] = np.flatnonzero(roll.forfeits).tolist()
    content["data"]["stamp"] = revisions.stamp(league.page, league.entries)
    if cast.dated:
        front = league.entries["player"].isin(board["player"][content["data"]["board"]["leaders"]])
        content["still_history"] = Picture.of(paths_chart(league.entries[front]), "The leaders' ratings.")
    content |= {"since": since, "season": published.attrs["season"], "seasons": seasons}
    content |= {"scoring": league.settings.scoring, "revised": league.revised()}
    content["remarks"] = roll.public_remarks(roll.log.notes)
    warnings = [*roll.public_remarks(roll.log.warnings), *fit.warnings]
    return write_page("league.html", content, warnings, league.page, league.title, SCRIPTS)


def _ladder_data(league: "League", cast: Cast, board: pd.DataFrame) -> dict[str, Any]:
    """An entry for each member of each game, and apart from those the changes that came from no game."""
    codes, texts = pd.factorize(league.entries["reason"])
    entries = league.entries.assign(reason=codes)
    played, pulls = entries[entries["game"] != NO_GAME], entries[entries["game"] == NO_GAME]
    by_member = played.set_axis(np.flatnonzero(cast.members >= 0)).reindex(range(len(cast.members)))
    days = pulls["date"].to_numpy().astype("datetime64[D]").astype(np.int64)
    adjustments = (
        pulls["player"].map(cast.row_of).tolist(),
        (np.searchsorted(cast.log.days, days) - 0.5).tolist(),
        days.tolist(),
        *(numbers(pulls[column], 1) for column in ("change", "rating", "reason")),
    )
    return {
        **{f"{column}s": numbers(by_member[column], 1) for column in ("change", "rating", "reason")},
        "texts": texts.tolist(),
        "starts": [round(league.roll.start_of(name).rating, 1) for name in board["player"]],
        "adjustments": list(zip(*adjustments, strict=True)),
    }
