"""One self-contained HTML page for a fit."""

import base64
import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined, pass_context
from jinja2.bccache import Bucket
from markupsafe import Markup

from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.games.wording import day_text, is_votes, worded
from foosrank_pp.report.rating_page import rating_page
from foosrank_pp.report.rating_plots import percent, shade
from foosrank_pp.report.votes_page import votes_page
from foosrank_pp.report.words import bound, for_players
from foosrank_pp.results.checks.verdict import Check, passed
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.errors import counted
from foosrank_pp.support.files import PathLike, replacing, without_folders

SCRIPTS = (
    "common", "tables", "search", "games", "odds", "chart",
    "board", "conditions", "player", "compare", "forecast", "history", "routes",
)  # fmt: skip
"""They are joined into one module, so each may use those before it."""


def write_ratings(fit: Fit, path: PathLike, title: str | None) -> list[Check]:
    if is_votes(fit.games):
        return write_page("votes.html", votes_page(fit), fit.warnings, path, title)
    return write_page("ratings.html", rating_page(fit), fit.warnings, path, title, SCRIPTS)


def write_page(
    template: str,
    content: Mapping[str, Any],
    warnings: Sequence[str],
    path: PathLike,
    title: str | None,
    scripts: Sequence[str] = (),
) -> list[Check]:
    """Fill a template that extends `base.html`, and return the checks of the content's `topics`."""
    script = _assets(*(f"scripts/{name}.js" for name in scripts))
    log = fit.games if isinstance(fit := content.get("fit"), Fit) else None
    logs = () if log is None else log.files
    checks = [check for topic in content["topics"] for check in topic.checks]
    # A fit repeats its failed checks among its warnings.
    cautions = [text for text in warnings if text not in {check.message for check in checks}]
    page = (
        _environment(logs, lambda text: text if log is None else worded(text, log))
        .get_template(template)
        .render(
            content,
            title=title or content["title"],
            checks=checks,
            warnings=list(filter(None, (for_players(without_folders(text, logs)) for text in cautions))),
            passed=passed(checks),
            style=_assets("page.css"),
            script=script,
            start=_assets("scripts/start.js"),
        )
    )
    with replacing(path, ".html") as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")
    return checks


def _assets(*names: str) -> Markup:
    folder = files("foosrank_pp.report") / "templates"
    return Markup("\n".join((folder / name).read_text(encoding="utf-8") for name in names))


class _CompiledTemplates(FileSystemBytecodeCache):
    """This only saves time: a damaged entry is compiled again, and a failed save is passed over."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _environment(logs: Sequence[str], word: Callable[[str], str]) -> Environment:
    environment = Environment(
        loader=PackageLoader("foosrank_pp.report"),
        bytecode_cache=_CompiledTemplates(str(Path(__file__).with_name("__pycache__"))),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals |= {"interval": f"{INTERVAL:.0%}", "version": version("foosrank-pp")}
    environment.filters |= {
        "bound": bound,
        "counted": counted,
        "day": day_text,
        "digest": lambda text: "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode(),
        # These depend on the log. Taking the context keeps Jinja from compiling their results in.
        "for_players": pass_context(lambda _, text: word(for_players(without_folders(text, logs)))),
        "worded": pass_context(lambda _, text: word(text)),
        "figure": _figure,
        "percent": percent,
        "shade": shade,
    }
    return environment


def _figure(value: float, digits: int = 3) -> str:
    """Rounded to so many significant digits, but never coarser than a whole number."""
    if not math.isfinite(value):
        return "–"
    decimals = min(4, max(0, digits - 1 - math.floor(math.log10(abs(value) or 1))))
    return f"{round(value, decimals) + 0:,.10g}".replace("-", "−")
