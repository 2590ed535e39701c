"""Choose the repair of the Gaussian likelihood, and K of the power likelihood, by held-out score.

The choice is made on the last 60 games of a PGN file. Reported scores use the first 40 games of each Elo
band, and any game among both is left out here. Each candidate's c is fitted by maximum likelihood for each
400-point band on four fifths of the games, and scored on the rest.

    python benchmarks/chess_repair.py LICHESS.pgn
"""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np

import foosrank_pp as fr

FOLDS = 5
SIGMAS = np.geomspace(0.05, 5, 80)
EXPONENTS = np.linspace(0.2, 6, 80)


def bell(loss, sigma):
    return np.exp(-0.5 * (loss / sigma) ** 2)


def candidates():
    """Name, parameter grid, weight of a loss, and the share of moves that are random."""
    for cap in (1, 2, 3):
        yield f"loss capped at {cap}", SIGMAS, lambda d, s, cap=cap: bell(np.minimum(d, cap), s), 0
    for share in (0.1, 0.2, 0.3):
        yield f"{share:.0%} of moves random", SIGMAS, bell, share
    for floor in (0.01, 0.02, 0.03, 0.05):
        yield f"bell with peak 1, plus {floor}", SIGMAS, lambda d, s, floor=floor: bell(d, s) + floor, 0
    for flat in (0.005, 0.01, 0.02, 0.03):
        yield f"density plus {flat}", SIGMAS, lambda d, s, f=flat: bell(d, s) / s / np.sqrt(2 * np.pi) + f, 0
    for offset in (0.1, 0.2, 0.3, 0.5, 0.8):
        yield f"power, K = {offset}", EXPONENTS, lambda d, c, k=offset: (np.minimum(d, 10) + k) ** -c, 0


def choosing_games(pgn):
    chess = fr.competence
    reported = chess.analyse(
        pgn, selection=chess.Selection(max_games=40, grouping=chess.Grouping("elo-band"))
    )
    with tempfile.TemporaryDirectory() as folder:
        tail = Path(folder, "tail.pgn")
        tail.write_bytes(b"".join(re.split(rb"(?m)^(?=\[Event )", pgn.read_bytes())[-60:]))
        moves = chess.analyse(tail)
    return moves.where(~moves.positions["game"].isin(reported.positions["game"]))


def main(moves):
    firsts, sizes = moves.starts[:-1], np.diff(moves.starts)
    loss = np.repeat(np.maximum.reduceat(moves.values, firsts), sizes) - moves.values
    played = firsts + moves.positions["played"].to_numpy()
    band, game = (moves.positions["elo"] // 400).to_numpy(), moves.positions["game"].factorize()[0]
    print(f"{game.max() + 1} games, {len(moves):,} moves; random moves score {-np.log(sizes).mean():.3f}")
    for name, grid, weight, random_share in candidates():
        weights = weight(loss, grid[:, None])
        chances = weights[:, played] / np.add.reduceat(weights, firsts, axis=1)
        logs = np.log((1 - random_share) * chances + random_share / sizes + 1e-300)
        total = 0
        for own in (band == value for value in np.unique(band)):
            for held in (game % FOLDS == fold for fold in range(FOLDS)):
                total += logs[logs[:, own & ~held].sum(axis=1).argmax(), own & held].sum()
        print(f"{total / len(moves):.4f}  {name}")


if __name__ == "__main__":
    main(choosing_games(Path(sys.argv[1])))
