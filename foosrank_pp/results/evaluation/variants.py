"""Models named in a list, such as foosrank, glicko:static or goals:form+growth."""

from collections.abc import Iterable
from dataclasses import replace

from foosrank_pp.games.logs import Log
from foosrank_pp.games.rules import kind_of
from foosrank_pp.model.model import Model
from foosrank_pp.model.outcomes.built_in import models_for
from foosrank_pp.model.settings import SCORING
from foosrank_pp.support.errors import InputError


def variant(label: str, settings: Model) -> Model:
    """After the colon: `static`, `walk` for the random walk alone, or optional terms joined by +."""
    name, _, skill = label.partition(":")
    own = settings.outcome is not None and settings.outcome.name == name
    model = settings if own else replace(settings, name=name, outcome=None)
    if skill == "static" or name == "bradley-terry":
        return replace(model, drift=0, dynamics=None)
    if not skill:
        return model
    parts = () if skill == "walk" else skill.split("+")
    scoring = tuple(part for part in parts if part in SCORING)
    return replace(
        model, dynamics=tuple(part for part in parts if part not in SCORING), scoring=scoring or model.scoring
    )


def suitable(settings: Model, log: Log) -> list[str]:
    """The labels of all that suit the log and can take these settings; at least two, where there can be."""
    found = []
    for name in models_for(kind_of(log)[0]):
        try:
            variant(name, settings).plan(log)
        except InputError as error:
            refusal = error
        else:
            found.append(name)
    if not found:
        raise refusal
    return found if len(found) > 1 else [*found, f"{found[0]}:static"]


def labels(models: str | Iterable[str]) -> list[str]:
    listed = models.split(",") if isinstance(models, str) else models
    return list(dict.fromkeys(label.strip() for label in listed if label.strip()))
