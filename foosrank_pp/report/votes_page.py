"""What the page of a fit of votes says. It holds no single votes, so millions make it no larger."""

from dataclasses import replace
from typing import Any

from foosrank_pp.games.wording import worded
from foosrank_pp.model.terms.judges import Judges
from foosrank_pp.report.page_data import Cast
from foosrank_pp.report.rating_page import fit_content
from foosrank_pp.report.terms import shown_terms
from foosrank_pp.report.topics import rating_topics
from foosrank_pp.results import votes
from foosrank_pp.results.checks.predictive import predictive
from foosrank_pp.results.fit import Fit

_IN_THE_MATRIX, _JUDGES_SHOWN = 16, 50


def votes_page(fit: Fit) -> dict[str, Any]:
    """The variables of the template `votes.html`."""
    log, board, content = fit.games, fit.leaderboard(), fit_content(fit)
    specification, categories = fit.specification, votes.category_boards(fit)
    judged, in_points = specification.terms_of(Judges), content["fit"]
    leaders = list(board["player"].head(_IN_THE_MATRIX))
    told = {column for column, _ in categories} | {term.column for term in judged}
    elsewhere = {term.name.replace("_", " ") for term in specification.terms if term.column in told}
    terms = shown_terms(fit, Cast(log, list(board["player"]), {}))
    topics = [
        replace(topic, question=worded(topic.question, log), explanation=worded(topic.explanation, log))
        for topic in rating_topics(in_points, predictive(in_points))
    ]
    return content | {
        "board": board,
        "cluster": specification.cluster and specification.cluster.column,
        "win_rates": votes.win_rates(in_points, leaders),
        "better": fit.better_matrix(leaders),
        "categories": categories,
        "judges": votes.judges(fit) if judged else None,
        "limits": {"leaning": votes.LEANING, "careless": votes.CARELESS, "judges": _JUDGES_SHOWN},
        "terms": [term for term in terms if term.name not in elsewhere],
        "topics": topics,
        "origin": content["origin"].replace("Newcomers start at", "The average is about"),
    }
