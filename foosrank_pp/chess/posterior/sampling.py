"""NUTS on the declared priors and the tabulated likelihood, in coordinates that decouple the games."""

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.replace import graph_replace

from foosrank_pp.chess.declaration import declare_priors
from foosrank_pp.chess.moves import Choices, Likelihood
from foosrank_pp.chess.posterior.coordinates import LEVELS, hierarchy_coordinates, human_coordinates
from foosrank_pp.chess.posterior.fit import CompetenceFit
from foosrank_pp.chess.posterior.table import tabulate
from foosrank_pp.inference.mcmc.compiling import double_precision
from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.inference.mcmc.sampler import sample
from foosrank_pp.inference.mcmc.target import Target, compile_posterior, named_variables
from foosrank_pp.support.progress import Progress, silent


def fit_competence(
    choices: Choices,
    likelihood: Likelihood,
    hierarchical: bool,
    sampling: Sampling,
    progress: Progress = silent,
) -> CompetenceFit:
    with double_precision():
        target = competence_target(choices, likelihood, hierarchical, progress)
    tree = sample(target, sampling, progress)
    return CompetenceFit(tree, choices, likelihood, sampling)


def competence_target(
    choices: Choices, likelihood: Likelihood, hierarchical: bool, progress: Progress = silent
) -> Target:
    owner = choices.performance_of_position if hierarchical else choices.group_of_position
    table = tabulate(choices, owner, likelihood, progress)
    progress("Compiling")
    model = declare_priors(choices, likelihood, hierarchical)
    position = pt.dvector("position")
    if hierarchical:
        coordinates = human_coordinates if likelihood == Likelihood.human else hierarchy_coordinates
        values, log_jacobian, centre = coordinates(position, table, choices)
        level = values["game_level"]
    else:
        level, log_jacobian = position, 0
        values = {"level": level}
        centre = LEVELS[np.argmax(table.at(LEVELS) - np.abs(LEVELS), axis=1)]
    variables = named_variables(model)
    replacements = {value: values[value.name] for value in model.value_vars}
    log_prior, *outputs = graph_replace([model.logp(), *variables.values()], replacements)
    make_target = compile_posterior(
        model,
        position,
        log_prior + table.log_likelihood(level) + log_jacobian,
        dict(zip(variables, outputs, strict=True)),
        lambda rng: centre + rng.uniform(-0.5, 0.5, len(centre)),
    )
    return make_target()
