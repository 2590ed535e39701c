"""Whether the chains can be trusted, in plain words. nutpie checks nothing itself."""

from foosrank_pp.inference.mcmc import diagnostics
from foosrank_pp.results.checks.verdict import Check, at_least, at_most

_LONGER = "Fit again with more --draws."


def convergence_checks(figures: diagnostics.Diagnostics) -> list[Check]:
    return [
        at_most(
            "rhat", figures.max_rhat, diagnostics.MAX_RHAT,
            "The independent chains agree with each other.",
            f"The chains do not yet agree (R-hat {figures.max_rhat:.3f}), so a rerun could give other "
            f"figures. {_LONGER}",
        ),
        at_least(
            "ess_bulk", figures.min_ess_bulk, diagnostics.MIN_ESS,
            "There are enough effective draws for every estimate.",
            f"The {figures.slowest} rests on only {figures.min_ess_bulk:.0f} effective draws, so its "
            f"estimate is noisy. {_LONGER}",
        ),
        at_least(
            "ess_tail", figures.min_ess_tail, diagnostics.MIN_ESS,
            "There are enough effective draws for the ends of every interval.",
            f"Some intervals rest on only {figures.min_ess_tail:.0f} effective draws, so their ends are "
            f"noisy. {_LONGER}",
        ),
        at_most(
            "divergences", figures.divergences, 0,
            "The sampler never lost its way.",
            f"The sampler lost its way on {figures.divergences:,} draws and may have missed part of the "
            "posterior. Fit again with --target-accept 0.99.",
        ),
        at_most(
            "tree_depth", figures.share_at_max_depth, diagnostics.MAX_SHARE_AT_MAX_DEPTH,
            "The sampler's paths were not cut short.",
            f"{figures.share_at_max_depth:.0%} of the sampler's paths were cut short, so it explores slowly. "
            "Fit again with more --tune.",
        ),
        at_least(
            "energy", figures.min_bfmi, diagnostics.MIN_BFMI,
            "The sampler moves freely between the centre and the tails.",
            "The sampler moves slowly between the centre and the tails. Fit again with more --tune and "
            "--draws, or fix a learned setting.",
        ),
    ]  # fmt: skip
