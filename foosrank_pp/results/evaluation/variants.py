"""Models named in a list, such as foosrank, glicko:static or goals:form+growth."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from foosrank_pp.games.logs import Log
from foosrank_pp.games.rules import kind_of
from foosrank_pp.model.model import Model
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.outcomes.built_in import models_for
from foosrank_pp.model.settings import SCORING
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.errors import InputError

type Candidates[Item] = str | Iterable[str | Item] | Mapping[str, str | Item]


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
    dynamics = tuple(part for part in parts if part not in SCORING)
    return replace(model, dynamics=dynamics, scoring=scoring or model.scoring)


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


def _candidate(item: Any, settings: Model) -> Any:
    if isinstance(item, str):
        return variant(item, settings)
    if isinstance(item, Outcome):
        return replace(settings, outcome=item)
    if not isinstance(item, Model | Fit):
        raise InputError(f"`models` takes names, Models and fits, not {type(item).__name__}.")
    return item


def by_label(models: Candidates[Any], settings: Model, plain: Collection[str] = ()) -> dict[str, Any]:
    """`Model`s and fits. `settings` apply to those given by name; a `plain` name stands for itself."""
    if isinstance(models, Mapping):
        return {label: _candidate(item, settings) for label, item in models.items()}
    found: dict[str, Any] = {}
    for item in models.split(",") if isinstance(models, str) else models:
        if not isinstance(item, str):
            item = _candidate(item, settings)
            name = (
                item.model if isinstance(item, Fit) else item.name or getattr(item.outcome, "name", "default")
            )
            found[f"{name} ({len(found) + 1})" if name in found else name] = item
        elif name := item.strip():
            found[name] = name if name in plain else variant(name, settings)
    return found
