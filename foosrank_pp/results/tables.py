"""A fit's parameters and terms, as tables."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.scale import LOGITS_PER_POINT
from foosrank_pp.games.wording import worded
from foosrank_pp.model.design import Chain, Design
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Latent, Term
from foosrank_pp.results.leaderboard import IDLE_DAYS, TAILS
from foosrank_pp.support.arrays import Floats


def _unit(specification: Specification) -> float:
    return LOGITS_PER_POINT if specification.scale == "logit" else 1.0


def _in_unit(meaning: str, specification: Specification) -> str:
    return meaning.replace("points", "logits") if specification.scale == "logit" else meaning


def _summary(draws: Floats, **labels: Any) -> pd.DataFrame:
    """A row for each column of draws."""
    mean, sd = draws.mean(axis=0, dtype=float), draws.std(axis=0, dtype=float)
    low, high = np.quantile(draws, TAILS, axis=0)
    return pd.DataFrame(labels | {"mean": mean, "sd": sd, "low": low, "high": high})


def parameters(design: Design, values: Values) -> pd.DataFrame:
    specification = design.specification
    own = {name: Parameter(name, Prior(0, 1), "a variable of your own", points=0) for name in values}
    about, unit = own | specification.about, _unit(specification)
    rows = [
        _summary(np.reshape(value, (-1, 1)) * unit ** about[name].points, parameter=[name])
        for name, value in values.items()
    ]
    table = pd.concat(rows).set_index("parameter")
    meanings = [worded(_in_unit(about[name].meaning, specification), design.log) for name in values]
    return table.assign(learned=~table.index.isin(specification.fixed), meaning=meanings)


def terms(design: Design, values: Values, draws_of: Callable[[str], Floats]) -> dict[str, pd.DataFrame]:
    specification, found = design.specification, {}
    unit, count = _unit(specification), len(draws_of("rating"))

    def add(name: str, table: pd.DataFrame, meaning: str, neutral: float = 0.0) -> None:
        found[name] = table
        table.attrs = {"meaning": _in_unit(meaning, specification), "neutral": neutral}

    for term in specification.terms_of(Term):
        if term.column and not isinstance(term, Latent):
            columns = [np.broadcast_to(value, count) for value in term.coefficients(values)]
            if levels := term.table(draws_of(term.name) if term.vectors else np.column_stack(columns)):
                power = term.parameters[0].points if term.parameters else 0
                table = _summary(levels.draws * unit**power, level=levels.labels)
                add(term.name, table, levels.meaning, levels.neutral)
    for chain in design.chains:
        latent, labels = chain.term, chain.timeline.labels
        if latent.predictor == "skill" or latent.transient:
            continue
        draws, players = draws_of(latent.current), [label[0] for label in labels]
        if latent.keys == "player and level":
            table = _summary(draws * unit, player=players, level=[label[1] for label in labels])
            add(latent.name, table, latent.meaning)
        elif latent.keys == "player" and latent.predictor == "total":
            styles = specification.outcome.styles(draws_of("rating").astype(float), draws)
            for name, (meaning, style) in styles.items():
                table = _summary(style, player=players, level=players)
                add(name, table, latent.meaning if name == latent.name else meaning)
        else:
            table = _summary(_from_the_active(design, chain, draws) * unit, level=chain.key_names)
            table = table.sort_values("mean", ascending=False, kind="stable", ignore_index=True)
            add(latent.name, table, latent.meaning)
    return found


def _from_the_active(design: Design, chain: Chain, draws: Floats) -> Floats:
    """Where every side has a value, results fix only their differences. So they are measured from the mean of
    those still in use, whose worth is best known."""
    log = design.log
    if chain.term.column not in log.side_columns or len(chain.game) < len(log.side_sizes):
        return draws
    active = np.unique(chain.uses.key[log.days[chain.game] >= log.days[-1] - IDLE_DAYS])
    return np.asarray(draws - draws[:, active].mean(axis=1, keepdims=True))
