"""The rating scale. Every skill, spread and effect is in these points."""

import math

NEWCOMER_RATING = 1500.0
NEWCOMER_SD = 350.0

DOUBLING_POINTS = 455.0
"""A lead of this many points doubles a side's scoring rate against its opponent's."""

ELO_POINTS = 400.0
"""A lead of this many points makes the odds of winning ten to one."""

THURSTONE_BETA = ELO_POINTS * math.pi / (math.log(10) * math.sqrt(3))
"""The sd of the noise on a skill difference whose variance matches Elo's logistic curve."""

INTERVAL = 0.9
"""The probability inside every interval that tables and plots show."""

FORM_DAYS = 42.0
"""Short-lived form fades to 1/e of its size in this many days."""

PLATEAU_GAMES = 30.0
"""Growth with games played may level off from about this many."""

RUST_DAYS = 30.0
"""After t days away a player is rust × ln(1 + t / RUST_DAYS) points worse, for one period."""
