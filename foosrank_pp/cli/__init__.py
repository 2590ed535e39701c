"""The `foosrank` command: arguments, printing and exit codes."""

__all__ = ["main"]


def main() -> None:
    # Every worker process imports this module again, and needs none of the commands.
    from foosrank_pp.cli.app import run

    run()
