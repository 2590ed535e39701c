"""The CPU time of a default fit to 100,000 positions: the bundled engine games, repeated under new names.

python benchmarks/chess_fit.py [LIKELIHOOD]
"""

import sys
import time
from dataclasses import replace

import foosrank_pp as fr

POSITIONS = 100_000

if __name__ == "__main__":
    example = fr.competence.example()
    copies = [
        replace(example, positions=example.positions.assign(game=example.positions["game"] + str(copy)))
        for copy in range(POSITIONS // len(example) + 1)
    ]
    moves = fr.competence.analyse(*copies)
    start = time.process_time()
    fit = fr.competence.fit(moves, "player", *sys.argv[1:2], seed=1)
    print(f"{len(moves):,} positions: {time.process_time() - start:.0f} CPU seconds")
    print(fit.diagnostics)
