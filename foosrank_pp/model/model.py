"""A model as the user asks for it."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from foosrank_pp.games.logs import Log
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.planning import Plan, plan
from foosrank_pp.model.settings import Settings, takes_settings
from foosrank_pp.support.errors import InputError, near_matches


@takes_settings
@dataclass(frozen=True, repr=False)
class Model(Settings):
    """A named model, or an outcome and terms of your own. What is left as None is learned, or read from the
    log."""

    def __str__(self) -> str:
        from foosrank_pp.model.invented import outline

        return f"{self!r}\n\n{outline(self)}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def build(self, games: Log) -> Any:
        """A plain `pm.Model` of these games, to extend or sample as you like."""
        from foosrank_pp.model.building import declare

        if not isinstance(games, Log):
            raise InputError(f"build needs a log, not {type(games).__name__}. Pass it through read first.")
        found = self.plan(games)
        return declare(found.log, found.specification.without(found.specification.optional))

    def plan(self, log: Log) -> Plan:
        """What these settings come to on a log."""
        return plan(self, log)


def as_model(model: str | Model | Outcome | None, settings: Mapping[str, Any]) -> Model:
    """From the arguments of a public function."""
    known = Model.__dataclass_fields__
    if unknown := [name for name in settings if name not in known]:
        raise TypeError(f"There is no setting called {unknown[0]!r}.{near_matches(unknown[0], known)}")
    model = Model(outcome=model) if isinstance(model, Outcome) else model
    return replace(model if isinstance(model, Model) else Model(model), **settings)


def taken[Group](settings: dict[str, Any], group: type[Group]) -> Group:
    """A dataclass made from the settings that are its fields, which are removed."""
    names = settings.keys() & inspect.signature(group).parameters
    return group(**{name: settings.pop(name) for name in names})
