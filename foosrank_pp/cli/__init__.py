"""The `foosrank` command: arguments, printing and exit codes."""

import atexit
import gc
import os
import sys

from foosrank_pp.support.interrupts import exit_on_interrupt

__all__ = ["main"]


def main() -> None:
    # Installing compiles no bytecode, since most of it would never be used. Without any, every command
    # would spend seconds compiling the libraries again, so it is kept even where scripts' is not.
    sys.dont_write_bytecode = False
    # Importing and compiling make millions of objects that last, which the collector would sweep again and
    # again, and once more on leaving.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # The threads of BLAS would spin for a tenth of a second each as it loads, waiting for work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    # People set this to debug their own loops. Ours cannot run uncompiled.
    os.environ.pop("NUMBA_DISABLE_JIT", None)
    with exit_on_interrupt():
        # Every worker process imports this module again, and needs none of the commands.
        from foosrank_pp.cli.app import run

        run()
