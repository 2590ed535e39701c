"""A specification as JSON. A built-in term or outcome is stored as its kind and its fields."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NoReturn

from foosrank_pp.games.rules import Rules
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.outcomes.built_in import OUTCOMES
from foosrank_pp.model.parameters import Parameter
from foosrank_pp.model.parts import Part, snake_case
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Effect, Latent, Measurement, Sharpness, Term
from foosrank_pp.model.terms.built_in import KINDS
from foosrank_pp.model.terms.own import OwnTerm
from foosrank_pp.support.errors import InputError, near_matches

_KINDS: dict[str, type[Any]] = {
    snake_case(kind): kind
    for kind in (*KINDS, *map(type, OUTCOMES.values()), Parameter, Prior, Rules, OwnTerm, Specification)
}
_BASES: dict[str, type[Part]] = {
    snake_case(base): base for base in (Effect, Latent, Sharpness, Measurement, Outcome)
}
# What a fit needs to know of a user's own part, to show its ratings without the code.
_DESCRIBED = (
    "name", "formula", "parameters", "predictor", "column", "keys", "slow", "variable", "current", "observes",
    "has_total", "draw_parameter", "with_draws", "in_forecasts",
)  # fmt: skip


def to_json(value: Any) -> Any:
    if isinstance(value, Part) and value.is_own:
        kind, base = next((name, base) for name, base in _BASES.items() if isinstance(value, base))
        described = {name: getattr(value, name) for name in _DESCRIBED if hasattr(value, name)}
        return {"own": kind, "described": to_json(described), "fields": _fields(value, base)}
    if snake_case(type(value)) in _KINDS:
        return {"kind": snake_case(type(value)), "fields": _fields(value, type(value))}
    if isinstance(value, Mapping):
        return {"items": {key: to_json(item) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [*map(to_json, value)]
    return None if callable(value) else value.item() if hasattr(value, "item") else value


def _fields(value: Any, kind: type[Any]) -> dict[str, Any]:
    return {field.name: to_json(getattr(value, field.name)) for field in fields(kind) if field.compare}


def from_json(saved: Any) -> Any:
    if isinstance(saved, list):
        return tuple(map(from_json, saved))
    if not isinstance(saved, dict):
        return saved
    if "items" in saved:
        return {key: from_json(item) for key, item in saved["items"].items()}
    given = {name: from_json(item) for name, item in saved["fields"].items()}
    if "kind" in saved:
        return _KINDS[saved["kind"]](**given)

    def refuse(part: Part, *_: Any) -> NoReturn:
        example = "outcome=..." if isinstance(part, Outcome) else "terms=[...]"
        raise InputError(
            f"This needs your own {part.name!r}, and code is never saved. Give it again, as in load(path, "
            f"{example})."
        )

    absent = dict.fromkeys(("declare", "logp", "draw"), refuse) | {"is_absent": True}
    return type("Absent", (_BASES[saved["own"]],), from_json(saved["described"]) | absent)(**given)


def with_code(saved: Specification, parts: Sequence[Any], extend: Any, path: object) -> Specification:
    """A loaded specification, with the user's own code put back."""
    stored: list[Any] = [
        *saved.own_terms,
        *(part for part in (*saved.terms, saved.outcome) if part.is_absent),
    ]
    given = {part.name: part for part in parts}
    if unknown := given.keys() - {part.name for part in stored}:
        hint = near_matches(min(unknown), [part.name for part in stored])
        raise InputError(f"{path} was fitted with nothing of your own called {min(unknown)!r}.{hint}")

    def restored(part: Any) -> Any:
        if (own := given.get(part.name)) is None:
            return part
        if isinstance(part, OwnTerm) and isinstance(own, OwnTerm):
            return replace(part, declare=own.declare)
        if type(part).__base__ not in type(own).__mro__ or [p.name for p in own.parameters] != [
            p.name for p in part.parameters
        ]:
            raise InputError(
                f"{part.name!r} is not of the kind, or has not the parameters, that {path} was fitted with."
            )
        settled = {field.name: getattr(part, field.name) for field in fields(part)}
        return own.changed(**settled, **({"column": part.column} if isinstance(part, Term) else {}))

    return replace(
        saved,
        terms=tuple(map(restored, saved.terms)),
        outcome=restored(saved.outcome),
        own_terms=tuple(map(restored, saved.own_terms)),
        extend=extend,
    )
