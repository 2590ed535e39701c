"""A specification as JSON. These keys are a stored format: they stay, whatever the classes come to be
called."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from foosrank_pp.records.rules import Rules
from foosrank_pp.specs.priors import Prior
from foosrank_pp.specs.registry import TERMS
from foosrank_pp.specs.specification import Specification
from foosrank_pp.specs.terms import Effect, Latent, Measurement, OwnTerm, Parameter, Sharpness, Term

_TYPES: dict[str, type[Term]] = {
    "effect": Effect,
    "latent": Latent,
    "sharpness": Sharpness,
    "measurement": Measurement,
}
# Version 1 stored no terms. Each of its parameters stood for the built-in term of that name, with these.
_VERSION_1_CONSTANTS = {"form": {"days": 42.0}, "plateau": {"games": 30.0}, "rust": {"days": 30.0}}


def _write_prior(prior: float | Prior) -> Any:
    if not isinstance(prior, Prior):
        return float(prior)
    summary = {"centre": float(prior.centre), "width": float(prior.width), "positive": prior.positive}
    return summary | ({"family": prior.family, "arguments": list(prior.arguments)} if prior.family else {})


def _read_prior(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return saved
    other = saved.get("family"), tuple(saved.get("arguments", ()))
    return Prior(saved["centre"], saved["width"], saved["positive"], *other)


def _write_term(term: Term) -> dict[str, Any]:
    parameters = [
        {
            "name": p.name,
            "prior": _write_prior(p.prior),
            "meaning": p.meaning,
            "role": p.role,
            "points": p.points,
        }
        for p in term.parameters
    ]
    saved = {
        "type": next(name for name, kind in _TYPES.items() if isinstance(term, kind)),
        "name": term.name,
        "kind": term.kind,
        "formula": term.formula,
        "predictor": term.predictor,
        "column": term.column,
        "constants": dict(term.constants),
        "parameters": parameters,
    }
    if isinstance(term, Latent):
        saved["chain"] = {
            "keys": term.keys,
            "variable": term.variable,
            "current": term.current,
            "period": term.period,
        }
    return saved


def _read_term(saved: Mapping[str, Any]) -> Term:
    chain = saved.get("chain")
    return _TYPES[saved["type"]](
        name=saved["name"],
        kind=saved["kind"],
        formula=saved["formula"],
        predictor=saved["predictor"],
        column=saved["column"],
        constants=saved["constants"],
        parameters=tuple(
            Parameter(p["name"], _read_prior(p["prior"]), p["meaning"], p["role"], p["points"])
            for p in saved["parameters"]
        ),
        **({key: chain[key] for key in ("keys", "variable", "current", "period")} if chain else {}),
    )


def to_json(specification: Specification) -> dict[str, Any]:
    rules = specification.rules
    return {
        "model": specification.model,
        "outcome": specification.outcome,
        "parameters": {name: _write_prior(setting) for name, setting in specification.parameters.items()},
        "period": specification.period,
        "rules": rules and {"targets": list(rules.targets), "win_by_two": rules.win_by_two, "cap": rules.cap},
        "optional": list(specification.optional),
        "span": list(specification.span),
        "terms": [_write_term(term) for term in specification.terms],
        "headers": {name: list(headers) for name, headers in specification.headers.items()},
        "weight": specification.weight,
        "head_start": specification.head_start,
        "season": specification.season,
        "score_step": specification.score_step,
        "own_terms": [{"name": term.name, "columns": list(term.columns)} for term in specification.own_terms],
        "extended": specification.extended,
        "side_known": specification.side_known,
        "anchor": specification.anchor,
        "anchor_rating": specification.anchor_rating,
        "scale": specification.scale,
    }


def from_json(saved: Mapping[str, Any]) -> Specification:
    rules = saved["rules"]
    if "terms" in saved:
        terms = tuple(map(_read_term, saved["terms"]))
    else:
        terms = tuple(
            replace(term, constants=_VERSION_1_CONSTANTS.get(term.name, term.constants))
            for term in TERMS
            if term.parameters[0].name in saved["parameters"]
        )
    return Specification(
        model=saved["model"],
        outcome=saved["outcome"],
        parameters={name: _read_prior(setting) for name, setting in saved["parameters"].items()},
        period=saved["period"],
        rules=rules and Rules(tuple(rules["targets"]), rules["win_by_two"], rules["cap"]),
        optional=tuple(saved["optional"]),
        span=(saved["span"][0], saved["span"][1]),
        terms=terms,
        headers={name: tuple(headers) for name, headers in saved.get("headers", {}).items()},
        weight=saved.get("weight"),
        head_start=saved.get("head_start"),
        season=saved.get("season"),
        score_step=saved.get("score_step", 1.0),
        own_terms=tuple(
            OwnTerm(term["name"], None, tuple(term["columns"])) for term in saved.get("own_terms", ())
        ),
        extended=saved.get("extended", False),
        side_known=saved.get("side_known", True),
        anchor=saved.get("anchor"),
        anchor_rating=saved.get("anchor_rating", Specification.anchor_rating),
        scale=saved.get("scale", "points"),
    )
