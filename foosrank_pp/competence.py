"""Chess competence: skill on an absolute scale, from how a player's moves compare with an engine's.

moves = fr.competence.analyse("games.pgn")
fit = fr.competence.fit(moves, by="player", seed=1)
fit.groups()
"""

from foosrank_pp.chess.checks import against_grid
from foosrank_pp.chess.coaching.coach import coach
from foosrank_pp.chess.fitting import build, compare_likelihoods, fit, grid_posterior
from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.games.selection import Selection
from foosrank_pp.chess.human.learning import learn
from foosrank_pp.chess.joint import joint
from foosrank_pp.chess.judge import Engine
from foosrank_pp.chess.moves import FIVE_SIGMA, Moves
from foosrank_pp.chess.screening.field import screen_field
from foosrank_pp.chess.screening.suspect import permutation_tests, screen
from foosrank_pp.chess.sources import analyse, example

__all__ = [
    "FIVE_SIGMA", "Engine", "Grouping", "Moves", "Selection", "against_grid", "analyse", "build", "coach",
    "compare_likelihoods", "example", "fit", "grid_posterior", "joint", "learn", "permutation_tests",
    "screen", "screen_field",
]  # fmt: skip
