"""`foosrank chess`: skill on an absolute scale, from games and an engine."""

import typer

from foosrank_pp.cli.chess.coaching import coach
from foosrank_pp.cli.chess.commands import analyse, compare, fit, joint, learn
from foosrank_pp.cli.chess.screening import screen
from foosrank_pp.cli.options import with_option_groups

chess_app = typer.Typer(
    no_args_is_help=True,
    help="Chess skill on an absolute scale, from how moves compare with an engine's.",
    epilog="Example: foosrank chess fit games.pgn --by elo-band --max-games 40",
)
for command in (analyse, fit, compare, coach, screen, joint, learn):
    chess_app.command()(with_option_groups(command))
