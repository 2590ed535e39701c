"""Whether the chains can be trusted, in plain words. nutpie checks nothing itself."""

from foosrank_pp.inference.mcmc.diagnostics import (
    MAX_RHAT,
    MAX_SHARE_AT_MAX_DEPTH,
    MIN_BFMI,
    MIN_ESS,
    Diagnostics,
)
from foosrank_pp.results.checks.verdict import Check

_LONGER = "Fit again with more --draws."


def convergence_checks(figures: Diagnostics) -> list[Check]:
    def check(name: str, figure: float, limit: float, ok: bool, good: str, bad: str) -> Check:
        return Check(name, bool(ok), figure, limit, good if ok else bad)

    return [
        check(
            "rhat", figures.max_rhat, MAX_RHAT, figures.max_rhat <= MAX_RHAT,
            "The independent chains agree with each other.",
            f"The chains do not yet agree (R-hat {figures.max_rhat:.3f}), so a rerun could give other "
            f"figures. {_LONGER}",
        ),
        check(
            "ess_bulk", figures.min_ess_bulk, MIN_ESS, figures.min_ess_bulk >= MIN_ESS,
            "There are enough effective draws for every estimate.",
            f"The {figures.slowest} rests on only {figures.min_ess_bulk:.0f} effective draws, so its "
            f"estimate is noisy. {_LONGER}",
        ),
        check(
            "ess_tail", figures.min_ess_tail, MIN_ESS, figures.min_ess_tail >= MIN_ESS,
            "There are enough effective draws for the ends of every interval.",
            f"Some intervals rest on only {figures.min_ess_tail:.0f} effective draws, so their ends are "
            f"noisy. {_LONGER}",
        ),
        check(
            "divergences", figures.divergences, 0, figures.divergences == 0,
            "The sampler never lost its way.",
            f"The sampler lost its way on {figures.divergences:,} draws and may have missed part of the "
            "posterior. Fit again with --target-accept 0.99.",
        ),
        check(
            "tree_depth", figures.share_at_max_depth, MAX_SHARE_AT_MAX_DEPTH,
            figures.share_at_max_depth <= MAX_SHARE_AT_MAX_DEPTH,
            "The sampler's paths were not cut short.",
            f"{figures.share_at_max_depth:.0%} of the sampler's paths were cut short, so it explores slowly. "
            "Fit again with more --tune.",
        ),
        check(
            "energy", figures.min_bfmi, MIN_BFMI, figures.min_bfmi >= MIN_BFMI,
            "The sampler moves freely between the centre and the tails.",
            "The sampler moves slowly between the centre and the tails. Fit again with more --tune and "
            "--draws, or fix a learned setting.",
        ),
    ]  # fmt: skip
