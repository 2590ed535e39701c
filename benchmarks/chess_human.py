"""The human likelihood on games that it never saw: the figures of docs/chess.md.

python benchmarks/chess_human.py FOLDER            # holds lichess_blitz_2018-06.pgn and tcec_cup12-13.pgn
python benchmarks/chess_human.py FOLDER --learn    # writes the bundled constants again
python benchmarks/chess_human.py FOLDER --correct PROGRAM    # adds a correction for another Stockfish
python benchmarks/chess_human.py FOLDER --versus PROGRAM     # its held-out figures beside the usual one's

The first 1,200 Lichess games are for learning, and the rest are held out. One side of each game is taken.
The sample has no names, so a "player" is a pool of games by people of similar rating. The first run gives
the engine about 25 CPU minutes of work, which is then cached.
"""

import argparse
import io
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import chess.engine
import chess.pgn
import numpy as np
import pandas as pd

from foosrank_pp import competence
from foosrank_pp.chess.engine.uci import find_engine
from foosrank_pp.chess.human.constants import UNIT, elo_at, level_at, load_constants
from foosrank_pp.chess.human.learning import learn_correction
from foosrank_pp.chess.moves import BOOK_MOVES, MoveLikelihood, Moves
from foosrank_pp.chess.reference.human import GameEvidence
from foosrank_pp.chess.screening.field import RATING_SD, field_p_values, holm
from foosrank_pp.chess.weighing import weigh
from foosrank_pp.support.arrays import Floats, Integers

LEARNING_GAMES, CORRECTING_GAMES, ENGINE_GAMES, ENGINE_DEPTH = 1200, 300, 28, 12
FIELDS, PLAYERS, ROUNDS = 500, 20, 7
BUNDLED = str(files("foosrank_pp.chess.human") / "lichess_blitz.json")
RNG = np.random.default_rng(1)


def analysed(
    games: list[str],
    name: str,
    players: tuple[str, ...] = (),
    uci: str | None = None,
    both_sides: bool = False,
) -> Moves:
    one_side = (
        competence.Grouping() if players or both_sides else competence.Grouping("elo-band", band_width=4000)
    )
    selection = competence.Selection(players, skip_opening=BOOK_MOVES, max_games=9999, grouping=one_side)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_text("".join(games))
        return competence.analyse(path, selection=selection, engine=competence.Engine(uci=uci))


def games_in(path: Path) -> list[str]:
    return re.split(r"(?m)^(?=\[Event )", path.read_text())[1:]


def assisted_games(openings: list[str]) -> Iterator[str]:
    """People's openings, played on by a deeper search than the judge's against a very shallow one."""
    with chess.engine.SimpleEngine.popen_uci(find_engine(None)) as engine:
        for number, text in enumerate(openings):
            board, helped = chess.Board(), number % 2 == 0
            source = chess.pgn.read_game(io.StringIO(text))
            assert source is not None
            for move in list(source.mainline_moves())[: 2 * BOOK_MOVES]:
                board.push(move)
            while not board.is_game_over() and board.fullmove_number <= 40:
                limit = chess.engine.Limit(depth=ENGINE_DEPTH if board.turn == helped else 1)
                board.push(engine.play(board, limit, game=object()).move or chess.Move.null())
            game = chess.pgn.Game.from_board(board)
            game.headers["White" if helped else "Black"] = "Assisted"
            yield f"{game}\n\n"


class Sample:
    def __init__(self, moves: Moves) -> None:
        choices = weigh(moves)
        self.evidence, self.ratings = GameEvidence.of(choices), moves.ratings
        firsts, owner = moves.starts[:-1], choices.performance_of_position
        losses = np.maximum.reduceat(moves.values, firsts) - moves.values[firsts + choices.played]
        self.loss, self.moves = np.bincount(owner, np.minimum(losses, 10)), np.bincount(owner)

    def pools(self, size: int, deals: int = 1) -> Integers:
        """Rows of games of similar rating. Within a deal no game comes twice."""
        blurred = self.ratings + RNG.normal(0, 30, (deals, len(self.ratings)))
        orders = (order[RNG.integers(size) :] for order in np.argsort(blurred))
        return np.vstack([order[: len(order) // size * size].reshape(-1, size) for order in orders])

    def bands(self) -> "pd.Series[float]":
        floors = self.ratings // 200 * 200
        means = {f"{f:.0f}": self.evidence.take(floors == f).posterior().mean for f in np.unique(floors)}
        return elo_at(pd.Series(means))

    def log_loss(self, pools: Integers) -> Floats:
        return np.asarray(np.log(self.loss[pools].sum(axis=1) / self.moves[pools].sum(axis=1) + 0.01))


def errors(learning: Sample, held_out: Sample) -> pd.DataFrame:
    """Root mean square errors. Centipawn loss gets a line of its own for each size of pool."""
    rows = []
    for size in (1, 5, 20):
        known, pools = learning.pools(size, size), held_out.pools(size, size)
        line = np.polyfit(learning.log_loss(known), learning.ratings[known].mean(axis=1), 1)
        truth = held_out.ratings[pools].mean(axis=1)
        posteriors = [held_out.evidence.take(pool).posterior() for pool in pools]
        means, sds = np.array([(each.mean, each.sd) for each in posteriors]).T
        human = np.sqrt(np.mean((elo_at(means) - truth) ** 2))
        loss = np.sqrt(np.mean((np.polyval(line, held_out.log_loss(pools)) - truth) ** 2))
        covered = np.mean(abs(means - level_at(truth)) < 1.645 * sds)
        rows.append((size, human, loss, 1 - human / loss, covered))
    return pd.DataFrame(rows, columns=["games", "human", "centipawn loss", "less by", "covered"])


def flags(honest: Sample, helped: Sample | None = None, stale: float = 0, shift: float = 0) -> float:
    """The share of fields with any flag or, given `helped`, with a flag on a player rated 1599.

    Ratings are off by a normal error of sd `stale`, and all lie `shift` points too low.
    """
    raised = 0
    for _ in range(FIELDS):
        pools = RNG.permutation(honest.pools(ROUNDS))[:PLAYERS]
        levels = [honest.evidence.take(pool).posterior(flat=True) for pool in pools]
        ratings = honest.ratings[pools].mean(axis=1) + RNG.normal(-shift, stale, PLAYERS)
        if helped:
            games = RNG.choice(len(helped.moves), ROUNDS, replace=False)
            levels[0], ratings[0] = helped.evidence.take(games).posterior(flat=True), 1599
        flagged = holm(field_p_values(levels, ratings, RATING_SD, load_constants())[1]) <= 0.01
        raised += flagged[0] if helped else flagged.any()
    return raised / FIELDS


def correct(games: list[str], uci: str, both: bool) -> None:
    usual, other = (analysed(games, "earlier.pgn", uci=program, both_sides=both) for program in (None, uci))
    constants = load_constants()
    found = learn_correction(constants, usual, other)
    replace(constants, corrections={**constants.corrections, other.judge.engine: found}).save(BUNDLED)
    print(other.judge, found)


def versus(games: list[str], uci: str) -> None:
    both = [analysed(games, "later.pgn", uci=program) for program in (None, uci)]
    samples = {moves.judge.engine: Sample(moves) for moves in both}
    samples["uncorrected"] = Sample(replace(both[1], judge=both[0].judge))
    bands = pd.DataFrame({name: sample.bands() for name, sample in samples.items()})
    print(bands.round().T.to_string(), bands.sub(bands.iloc[:, 0], axis=0).abs().mean().round(), sep="\n")
    for name, sample in samples.items():
        RNG.bit_generator.state = np.random.default_rng(1).bit_generator.state
        print(name, errors(sample, sample)[["games", "human", "covered"]].round(2), sep="\n")


def main(
    folder: Path, learn: bool, correct_for: str | None, against: str | None, count: int | None, one_side: bool
) -> None:
    games = games_in(folder / "lichess_blitz_2018-06.pgn")
    if correct_for:
        return correct(games[: min(count or CORRECTING_GAMES, LEARNING_GAMES)], correct_for, not one_side)
    if against:
        return versus(games[LEARNING_GAMES:][:count], against)
    earlier = analysed(games[:LEARNING_GAMES], "earlier.pgn")
    if learn:
        return competence.learn(earlier, "Lichess blitz, June 2018").save(BUNDLED)
    later = analysed(games[LEARNING_GAMES:], "later.pgn")
    print(f"{len(later):,} held-out moves")
    print(competence.compare_likelihoods(later, "elo-band", tuple(MoveLikelihood)).round(3))
    held_out = Sample(later)
    print(errors(Sample(earlier), held_out).round(2))
    engines = Sample(analysed(games_in(folder / "tcec_cup12-13.pgn")[:24], "tcec.pgn"))
    helped = Sample(analysed(list(assisted_games(games[-ENGINE_GAMES:])), "helped.pgn", ("Assisted",)))
    bands = held_out.ratings // 200 * 200
    groups = {f"{band:.0f}": held_out.evidence.take(bands == band) for band in np.unique(bands)}
    for name, evidence in (groups | {"TCEC": engines.evidence, "assisted": helped.evidence}).items():
        level = evidence.posterior()
        print(f"{name}: {elo_at(level.mean):.0f} ± {UNIT * level.sd:.0f}, {len(evidence.likelihoods)} games")
    print(f"Honest fields with a flag: {flags(held_out):.1%}")
    print(f"  with ratings off by an sd of 150: {flags(held_out, stale=150):.1%}")
    print(f"  with all ratings 500 too low: {flags(held_out, shift=500):.1%}")
    print(f"Flagged: depth {ENGINE_DEPTH} {flags(held_out, helped):.1%}, TCEC {flags(held_out, engines):.1%}")
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--learn", action="store_true")
    parser.add_argument("--correct", dest="correct_for")
    parser.add_argument("--versus", dest="against")
    parser.add_argument(
        "--games", dest="count", type=int, help="how many games to --correct from, or for --versus"
    )
    parser.add_argument("--one-side", action="store_true", help="--correct from one side of each game")
    main(**vars(parser.parse_args()))
