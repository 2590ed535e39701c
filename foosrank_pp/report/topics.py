"""The section "Can I trust this?": a fit's checks by topic, with their plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from foosrank_pp.report import check_plots
from foosrank_pp.report.charts import Chart, as_svg
from foosrank_pp.report.drawing import inline_svg
from foosrank_pp.results.checks.adequacy import adequacy
from foosrank_pp.results.checks.agreement import against_results, agreement
from foosrank_pp.results.checks.convergence import convergence_checks
from foosrank_pp.results.checks.predictive import Predictive
from foosrank_pp.results.checks.sensitivity import prior_sensitivity
from foosrank_pp.results.checks.verdict import Check, passed
from foosrank_pp.results.fit import Fit

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure

_CHAINS = "Each colour is an independent run of the sampler. They should overlap, with no trend."
_CONVERGENCE = "Did the calculation settle?"
AGREEMENT = "Does an independent method agree?"


@dataclass(frozen=True)
class Picture:
    svg: Markup
    caption: str

    @classmethod
    def of(cls, plot: "Chart | Figure", caption: str) -> "Picture":
        return cls(as_svg(plot) if isinstance(plot, Chart) else inline_svg(plot, caption), caption)


@dataclass(frozen=True)
class Topic:
    key: str
    question: str
    explanation: str
    checks: Sequence[Check] = ()
    pictures: Sequence[Picture] = ()
    plain: bool = False
    """Whether a player would understand its checks' messages."""

    @property
    def answer(self) -> str:
        if not passed(self.checks):
            return "no"
        return "yes" if all(check.ok for check in self.checks) else "partly"


def rating_topics(fit: Fit, replays: Predictive) -> list[Topic]:
    return [_convergence(fit), _agreement(fit), _realism(replays), _settings(fit)]


def sampled_topic(idata: "xr.DataTree", checks: list[Check], chains: "Chart | Figure") -> Topic:
    sizes = idata["posterior"].sizes
    how = f"The figures come from MCMC: {sizes['chain']} × {sizes['draw']:,} random draws from the posterior."
    return Topic("convergence", _CONVERGENCE, how, checks, [Picture.of(chains, _CHAINS)])


def _convergence(fit: Fit) -> Topic:
    if fit.diagnostics:
        chains = check_plots.chains_chart(fit.idata, "rating", list(fit.specification.learned))
        return sampled_topic(fit.idata, convergence_checks(fit.diagnostics), chains)
    return Topic(
        "convergence",
        _CONVERGENCE,
        "This fit uses Laplace's method, which approximates the posterior with a bell curve. "
        "There are no chains to check. MCMC gives the exact answer, more slowly.",
    )


def _agreement(fit: Fit) -> Topic:
    found = agreement(fit)
    caption = "One dot for each player. The two methods agree on the line."
    return Topic(
        "agreement",
        AGREEMENT,
        "The ratings were worked out again by a reference that takes the games one at a time, and "
        "were held to the results in the log.",
        found.checks + adequacy(fit) + against_results(fit),
        [] if found.table.empty else [Picture.of(check_plots.agreement_chart(found), caption)],
    )


def _realism(replays: Predictive) -> Topic:
    plots = (
        (replays.bands, check_plots.bands_chart, "Favourites, grouped by their chance beforehand."),
        (replays.losers, check_plots.losers_chart, "Losers' scores, in the log and in the replays."),
    )
    return Topic(
        "realism",
        "Does the model play like this league?",
        "The model replayed the same fixtures many times. No model is exactly right, so these are advice. "
        "The small figures are p-values.",
        replays.checks,
        [
            Picture.of(plot(table), f"{caption} Most dots should lie on their bars.")
            for table, plot, caption in plots
            if not table.empty
        ],
        plain=True,
    )


def _settings(fit: Fit) -> Topic:
    question = "Do the games decide the figures, more than the assumptions?"
    if not fit.specification.learned:
        return Topic("settings", question, "Nothing but the ratings: every setting was fixed beforehand.")
    caption = "Belief before the games (prior) and after (posterior). If alike, the games said little."
    return Topic(
        "settings",
        question,
        "These settings were estimated with the ratings, whose intervals include the doubt about them.",
        prior_sensitivity(fit),
        [Picture.of(check_plots.parameters_chart(fit), caption)],
    )
