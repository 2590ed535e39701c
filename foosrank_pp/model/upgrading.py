"""The reader of old files: a specification as versions 1 and 2 of the saved fit stored it."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from foosrank_pp.games.rules import Rules
from foosrank_pp.model.outcomes.built_in import OUTCOMES
from foosrank_pp.model.parameters import Parameter
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Term
from foosrank_pp.model.terms.built_in import TERMS
from foosrank_pp.model.terms.effects import Categories, Covariate, Curve
from foosrank_pp.model.terms.margins import SecondMargin
from foosrank_pp.model.terms.offsets import Offsets
from foosrank_pp.model.terms.own import OwnTerm
from foosrank_pp.model.terms.sharpness import Factors
from foosrank_pp.model.terms.start import Start

_BY_NAME: dict[str, type[Term]] = {term.name: type(term) for term in TERMS} | {"start": Start}
_BY_KIND: dict[str, type[Term]] = {
    "covariate": Covariate, "levels": Categories, "curve": Curve, "walk": Offsets, "sharpness": Factors,
    "measurement": SecondMargin,
}  # fmt: skip
# Version 1 stored no terms. Each of its parameters stood for the built-in term of that name, with these.
_VERSION_1_CONSTANTS = {"form": {"days": 42.0}, "plateau": {"games": 30.0}, "rust": {"days": 30.0}}


def _prior(saved: Any) -> Any:
    if not isinstance(saved, dict):
        return saved
    return Prior(
        saved["centre"],
        saved["width"],
        saved["positive"],
        saved.get("family"),
        tuple(saved.get("arguments", ())),
    )


def _term(saved: Mapping[str, Any], span: tuple[int, int]) -> Term:
    kind = (
        _BY_KIND[saved["kind"]]
        if saved.get("column") or saved["name"] == "pairs"
        else _BY_NAME[saved["name"]]
    )
    chain = saved.get("chain", {})
    known = {
        **saved,
        **{
            name: tuple(value) if isinstance(value, list) else value
            for name, value in saved["constants"].items()
        },
        "parameters": tuple(
            Parameter(p["name"], _prior(p["prior"]), p["meaning"], points=p["points"])
            for p in saved.get("parameters", ())
        ),
        "keys": chain.get("keys"),
        "static": chain.get("period", "") is None,
        "span": span,
    }
    return kind(**{field.name: known[field.name] for field in fields(kind) if field.name in known})


def upgraded(saved: Mapping[str, Any]) -> Specification:
    terms = saved.get("terms") or [
        {"name": term.name, "constants": _VERSION_1_CONSTANTS.get(term.name, {})}
        for term in TERMS
        if term.parameters[0].name in saved["parameters"]
    ]
    # Draws under Elo's curve were Davidson's.
    model, outcome = (
        ("davidson",) * 2 if "draw_weight" in saved["parameters"] else (saved["model"], saved["outcome"])
    )
    rules = saved["rules"] and Rules(
        tuple(saved["rules"]["targets"]), saved["rules"]["win_by_two"], saved["rules"]["cap"]
    )
    return Specification(
        model=model,
        outcome=OUTCOMES[outcome.replace("placings", "finishing_order")].changed(
            rules=rules, head_start=saved.get("head_start"), step=saved.get("score_step", 1.0)
        ),
        parameters={name: _prior(setting) for name, setting in saved["parameters"].items()},
        period=saved["period"],
        terms=tuple(_term(term, (saved["span"][0], saved["span"][1])) for term in terms),
        headers={name: tuple(headers) for name, headers in saved.get("headers", {}).items()},
        own_terms=tuple(
            OwnTerm(term["name"], None, tuple(term["columns"])) for term in saved.get("own_terms", ())
        ),
        **{
            name: saved[name] for name in ("weight", "season", "extended", "anchor", "scale") if name in saved
        },
    )
