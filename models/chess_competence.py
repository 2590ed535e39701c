"""Chess competence in Pedrosa (2024): the model, and its three uses on games of a weakened Stockfish.

No person played these games, and no engine is needed to run this.

    python models/chess_competence.py [--out FOLDER]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pymc as pm
from scipy.stats import ks_2samp

import foosrank_pp as fr


def paper_model(moves: fr.competence.Moves) -> pm.Model:
    """A c for each player, as in `fr.competence.build` with "gaussian-paper" and `hierarchical=False`.

    The library samples the logit of c. By default it also gives each game a c of its own, and centres the
    bell on the best move: docs/chess.md says why.
    """
    player, players = moves.positions["player"].factorize(sort=True)
    played, options = moves.positions["played"].to_numpy(), np.diff(moves.starts)
    is_legal = np.arange(options.max()) < options[:, None]
    value = np.full(is_legal.shape, moves.values.min())
    value[is_legal] = moves.values
    best = value.max(axis=1, keepdims=True)

    with pm.Model(coords={"player": players}) as model:
        c = pm.Uniform("c", 0.5, 1, dims="player")[player, None]
        bell = pm.Normal.dist(c * best, 1 / (c - 0.5) - 2)
        logits = pm.math.where(is_legal, pm.logp(bell, value), -np.inf)
        # This is `pm.Categorical(logit_p=logits)` kept in logarithms: the chance of a missed mate underflows.
        pm.Potential("move", pm.math.log_softmax(logits, axis=1)[np.arange(len(moves)), played])
    return model


SEED = 1
WEAK, MIDDLING = "Stockfish skill 0", "Stockfish skill 6"
BOOK_MOVES = 8
SPLITS = 200
SUSPECT_GAMES = 4


def show(title, table):
    print(f"\n{title}\n{table.to_string(index=False, float_format='{:.4f}'.format)}")


def rate(moves, folder):
    """The absolute scale: who plays how well, in which phase, and under which likelihood."""
    for by in ("player", "phase"):
        fit = fr.competence.fit(moves, by, "gaussian", seed=SEED)
        show(f"Competence by {by}", fit.groups())
        fr.plots.plot_competence(fit).savefig(folder / f"chess_by_{by}.png")
    single = fr.competence.fit(moves, likelihood="gaussian", hierarchical=False, seed=SEED)
    show("The level of a single c, by MCMC and by the paper's grid", fr.competence.against_grid(single))
    scores = fr.competence.compare_likelihoods(moves, "player")
    show("Held-out log probability per move", scores)
    fr.plots.plot_likelihoods(scores).savefig(folder / "chess_likelihoods.png")


def compare(moves, folder):
    """Two players who need never have met."""
    selection = fr.competence.Selection((MIDDLING, WEAK), skip_opening=BOOK_MOVES)
    fit = fr.competence.fit(
        fr.competence.analyse(moves, selection=selection), likelihood="gaussian", seed=SEED
    )
    gap = fit.difference(MIDDLING, WEAK)
    print(f"\n{MIDDLING} less {WEAK}: {gap.mean:+.4f}, from {gap.lower:+.4f} to {gap.upper:+.4f}")
    fr.plots.plot_difference(fit, MIDDLING, WEAK).savefig(folder / "chess_difference.png")


def screen(moves, folder, rng):
    """Some games of one player, with the judge's choice put in for half of the moves."""
    game = moves.positions["game"].factorize()[0]
    best = [values.argmax() for values in np.split(moves.values, moves.starts[1:-1])]
    suspect = game < SUSPECT_GAMES
    played = np.where(suspect & (rng.random(len(game)) < 0.5), best, moves.positions["played"])
    helped = replace(moves, positions=moves.positions.assign(played=played))
    found = fr.competence.screen(helped.where(~suspect), helped.where(suspect), seed=SEED)
    show("Screening games with engine help", found.fit.groups())
    print(found.conclusion)
    fr.plots.plot_games(found.fit).savefig(folder / "chess_screening.png")


def false_alarms(moves, rng):
    """The paper tests draws from two posteriors. Any two posteriors differ, given enough draws."""
    game = moves.positions["game"].factorize()[0]
    splits = [rng.permutation(game.max() + 1) < SUSPECT_GAMES for _ in range(SPLITS)]
    grids = [[fr.competence.grid_posterior(moves.where(part[game])) for part in (s, ~s)] for s in splits]

    def draws(c, masses, count):
        return np.interp(rng.random(count), np.cumsum(masses) - masses / 2, c)

    print(f"\nFalse alarms in {SPLITS} random splits of one honest player's games")
    for count in (100, 1000, 10_000):
        p_values = np.array([ks_2samp(*(draws(*grid, count) for grid in pair)).pvalue for pair in grids])
        print(f"{np.mean(p_values <= fr.competence.FIVE_SIGMA):6.1%}  KS test at 5σ, {count:,} draws")
    p_values = np.array([test.p_value for test in fr.competence.permutation_tests(moves, splits)])
    print(f"{np.mean(p_values <= 0.01):6.1%}  the permutation test at α = 0.01")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("studies-output"), help="folder for the plots")
    folder = parser.parse_args().out
    folder.mkdir(parents=True, exist_ok=True)
    moves, rng = fr.competence.example(), np.random.default_rng(SEED)
    print(f"{len(moves):,} engine-played moves, judged by {moves.judge}")
    rate(moves, folder)
    compare(moves, folder)
    one_player = fr.competence.analyse(
        moves, selection=fr.competence.Selection((WEAK,), skip_opening=BOOK_MOVES)
    )
    screen(one_player, folder, rng)
    false_alarms(one_player, rng)
    print(f"\nThe plots are in {folder}")


if __name__ == "__main__":
    main()
