"""Writes simulated_votes.csv: votes on six made-up models, by twelve made-up judges, on 60 prompts.

Models lie 60 points apart, and vary by 80 from prompt to prompt. At code, fir gains 200. A longer answer
gains 20 points for each 100 tokens. Judge 1 guesses, and judge 2 gives the first slot 200 points.
"""

from pathlib import Path

import numpy as np
import pandas as pd

MODELS, VOTES, PROMPTS = np.array(["alder", "birch", "cedar", "elm", "fir", "hazel"]), 2400, 60

rng = np.random.default_rng(1)
category = np.resize(["code", "maths", "writing"], PROMPTS)
skill = (
    -60 * np.arange(6) + rng.normal(0, 80, (PROMPTS, 6)) + 200 * np.outer(category == "code", MODELS == "fir")
)
prompt, judge, a = rng.integers(PROMPTS, size=VOTES), rng.integers(1, 13, VOTES), rng.integers(6, size=VOTES)
b = (a + rng.integers(1, 6, VOTES)) % 6
tokens = rng.gamma(6, 60, (PROMPTS, 6)).astype(int)
lead = skill[prompt, a] - skill[prompt, b] + 0.2 * (tokens[prompt, a] - tokens[prompt, b])
share = 1 / (1 + 10 ** (-(lead * (judge != 1) + 200 * (judge == 2)) / 400))
margin = share - rng.random(VOTES)
columns = {
    "prompt": prompt + 1,
    "category": category[prompt],
    "judge": [f"judge {number}" for number in judge],
    "model_a": MODELS[a],
    "model_b": MODELS[b],
    "tokens_a": tokens[prompt, a],
    "tokens_b": tokens[prompt, b],
    "winner": np.where(
        np.abs(margin) < 0.4 * share * (1 - share), "tie", np.where(margin > 0, "model_a", "model_b")
    ),
}
pd.DataFrame(columns).to_csv(Path(__file__).with_suffix(".csv"), index=False, lineterminator="\n")
