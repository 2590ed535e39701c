"""The rating scale. Every skill, spread and effect is in these points."""

import math
from statistics import NormalDist

NEWCOMER_RATING = 1500.0
NEWCOMER_SD = 350.0

DOUBLING_POINTS = 455.0
"""A lead of this many points doubles a side's scoring rate against its opponent's."""

ELO_POINTS = 400.0
"""A lead of this many points makes the odds of winning ten to one."""

THURSTONE_BETA = ELO_POINTS * math.pi / (math.log(10) * math.sqrt(3))
"""The sd of the noise on a skill difference whose variance matches Elo's logistic curve."""

MARGIN_BETA = ELO_POINTS / NormalDist().inv_cdf(10 / 11)
"""The lead that is worth one sd of a winning margin, so that 400 points win 10 games in 11."""

INTERVAL = 0.9
"""The probability inside every interval that tables and plots show."""

LOGITS_PER_POINT = math.log(10) / ELO_POINTS
