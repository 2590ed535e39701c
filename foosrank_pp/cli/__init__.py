"""The `foosrank` command: arguments, printing and exit codes."""

from foosrank_pp.cli.app import main

__all__ = ["main"]
