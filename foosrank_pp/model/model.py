"""A model as the user asks for it."""

from dataclasses import dataclass
from typing import Any

from foosrank_pp.games.logs import Log
from foosrank_pp.model.planning import Plan, plan
from foosrank_pp.model.settings import Settings, takes_settings
from foosrank_pp.support.errors import InputError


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
