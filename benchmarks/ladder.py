"""A bot's loop, a forecast and then the game, beside trueskill and openskill on their default settings.

Run: uv run --group peers python benchmarks/ladder.py DATA
"""

from timing import arguments, show_ratio, timed  # isort: skip

import math
import resource
import subprocess
import sys
from collections import defaultdict

import numpy as np

import foosrank_pp as fr


def ours(games, model):
    ladder, chances = fr.Ladder(model), []
    for a, b, score_a, score_b, date in games:
        chances.append(ladder.predict(a, b, date=date).p_a)
        ladder.add(a, b, score_a, score_b, date=date)
    return chances


def with_trueskill(games):
    import trueskill

    rules, chances = trueskill.TrueSkill(), []
    ratings = defaultdict(rules.create_rating)
    for a, b, score_a, score_b, _ in games:
        sides = [{player: ratings[player] for player in side} for side in (a, b)]
        lead = sum(r.mu for r in sides[0].values()) - sum(r.mu for r in sides[1].values())
        variance = sum(r.sigma**2 + rules.beta**2 for side in sides for r in side.values())
        chances.append(rules.cdf(lead / math.sqrt(variance)))
        for side in rules.rate(sides, [-score_a, -score_b]):
            ratings.update(side)
    return chances


def with_openskill(games):
    from openskill.models import PlackettLuce

    rules, chances = PlackettLuce(), []
    ratings = defaultdict(rules.rating)
    for a, b, score_a, score_b, _ in games:
        sides = [[ratings[player] for player in side] for side in (a, b)]
        chances.append(rules.predict_win(sides)[0])
        rated = rules.rate(sides, ranks=[1 + (score_a < score_b), 1 + (score_a > score_b)])
        ratings.update(zip(a + b, rated[0] + rated[1], strict=True))
    return chances


def loop(data) -> None:
    log = fr.read(data / "foosey.csv")
    sides = [list(log.side_names(side)) for side in range(2 * len(log))]
    scores, dates = (log.score_a.tolist(), log.score_b.tolist()), map(str, log.times)
    games = list(zip(sides[::2], sides[1::2], *scores, dates, strict=True))
    runs = {"trueskill": lambda: with_trueskill(games), "openskill": lambda: with_openskill(games)}
    runs |= {model: lambda model=model: ours(games, model) for model in ("foosrank", "glicko")}
    speed = {}
    for name, run in runs.items():
        speed[name], chances = len(games) / timed(run, 5)[0], np.array(run())
        loss = -np.log(np.where(log.result > 0, chances, 1 - chances))[log.result != 0].mean()
        print(f"{name}: log loss {loss:.4f}")
    for model in ("foosrank", "glicko"):
        for peer in ("trueskill", "openskill"):
            show_ratio(f"Ladder({model!r})", speed[model], peer, speed[peer], "games/s", more=True)


def size(_data) -> None:
    def speed(players):
        ladder, rng = fr.Ladder(start=dict.fromkeys(range(players), 1500)), np.random.default_rng(0)
        games = [rng.choice(10, 2, replace=False).tolist() for _ in range(5000)]
        return len(games) / timed(lambda: [ladder.add(a, b, 1, 0) for a, b in games], 3)[0]

    show_ratio("100,000 players", speed(100_000), "10 players", speed(10), "games/s", more=True)


def start(_data) -> None:
    for call in ("add('Ann', 'Bo', 1, 0)", "add_event(['Ann', 'Bo', 'Cy'])"):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([sys.executable, "-c", f"import foosrank_pp as fr; fr.Ladder().{call}"], check=True)
        spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"A new process, {call}: {spent:.2f} CPU s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (loop, size, start)}
    given = arguments(__doc__, list(parts))
    for name in given.only:
        parts[name](given.data)
