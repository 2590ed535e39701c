"""What a league's page adds to a fit's: the ladder, its reasons and its seasons."""

from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.league.arguments import day_number
from foosrank_pp.league.published import Published
from foosrank_pp.league.reasons import change_span
from foosrank_pp.league.replay import NO_GAME
from foosrank_pp.league.tables import ranked_first, ranks
from foosrank_pp.report.page import SCRIPTS, write_page
from foosrank_pp.report.page_data import Cast, numbers
from foosrank_pp.report.rating_page import Standing, shared_content
from foosrank_pp.report.rating_plots import paths_chart
from foosrank_pp.report.topics import Picture
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike


def write_league_page(ladder: Published, fit: Fit, path: PathLike) -> list[Check]:
    published, seasons = ladder.board(), ladder.seasons()
    if not ladder.entries["game"].ge(0).any():
        raise InputError(f"Everyone who has played is hidden or a guest. Take a name out of {ladder.path}.")
    hindsight = ladder.hindsight(fit).set_index("player")[["rating", "low", "high"]]
    board = published.rename(columns={"rating": "published"}).join(hindsight, on="player")
    today, day = (
        ladder.ladder_on(ladder.last_date),
        day_number(ladder.last_date) if ladder.last_date else None,
    )
    states = np.array([today.strength({name: 1.0}, day) for name in board["player"]])
    board = board.assign(expected=states[:, 0], doubt=np.sqrt(states[:, 1]))
    board["provisional"] = ranked_first(published)["provisional"]
    cast = Cast(ladder.fixtures, board["player"].tolist(), ladder.unlisted)

    def standing(hide_idle: bool, hide_few: bool) -> Standing:
        """Provisional players follow the others, with a rank of 0."""
        shown = board[~(board["idle"] & hide_idle) & ~(board["few_games"] & hide_few)]
        ranked, others = shown[~shown["provisional"]], shown[shown["provisional"]]
        places = zip(ranked.index, ranks(ranked[["published"]]), strict=True)
        return [*([row, rank] for row, rank in places), *([row, 0] for row in others.index)]

    content = shared_content(fit, board, cast, standing, ladder.shift(fit))
    since = change_span(published.attrs["since"])
    content["data"]["ladder"] = _ladder_data(ladder, cast, board)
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
    content["data"]["games"]["forfeits"] = np.flatnonzero(ladder.forfeits).tolist()
    content["data"]["stamp"] = ladder.stamp
    if cast.dated:
        front = ladder.entries["player"].isin(board["player"][content["data"]["board"]["leaders"]])
        content["still_history"] = Picture.of(paths_chart(ladder.entries[front]), "The leaders' ratings.")
    content |= {"since": since, "season": published.attrs["season"], "seasons": seasons}
    content |= {"scoring": ladder.settings.scoring, "revised": ladder.revised()}
    content["remarks"] = ladder.public_remarks(ladder.notes_on_log)
    warnings = [*ladder.public_remarks(ladder.warnings_on_log), *fit.warnings]
    return write_page("league.html", content, warnings, path, ladder.title, SCRIPTS)


def _ladder_data(ladder: Published, cast: Cast, board: pd.DataFrame) -> dict[str, Any]:
    """An entry for each member of each game, and apart from those the changes that came from no game."""
    codes, texts = pd.factorize(ladder.entries["reason"])
    entries = ladder.entries.assign(reason=codes)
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
        "starts": [round(ladder.start_of(name).rating, 1) for name in board["player"]],
        "adjustments": list(zip(*adjustments, strict=True)),
    }
