import bz2
import gzip
import random

import chess
import chess.pgn
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.games.replay import read_positions
from foosrank_pp.chess.games.seats import known_date
from foosrank_pp.chess.games.selection import Picker, Selection
from foosrank_pp.chess.judge import Judge
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.progress import silent

MOVES = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 1-0"
UCI = {"white": ["e2e4", "g1f3", "f1c4", "e1g1"], "black": ["e7e5", "b8c6", "f8c5", "g8f6"]}


def game(moves=MOVES, **tags):
    tags = {"Event": "Club", "White": "Zoë", "Black": "Bob"} | tags
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves}\n\n"


def played(positions, side):
    own = positions[positions["side"] == side]
    return [legal.split()[index] for legal, index in zip(own["legal"], own["played"], strict=True)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pgn")

    def of(content, name="games.pgn", **selection):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        picker = Picker(Selection(**selection))
        positions = read_positions(folder / name, picker, Judge("none"), silent).positions
        return positions, " ".join(picker.finish())

    return of


@pytest.mark.parametrize(
    "moves",
    [
        "1.e4 e5 2.Nf3 Nc6 3.Bc4 Bc5 4.0-0 Nf6 ½-½",
        "1. e4 {[%clk 0:03:00]} 1... e5 $1 2. Nf3!? +- Nc6 (2... d6 (2... f6?)) 3. Bc4 Bc5 4. O-O Nf6 *",
        "1. e4 e5\n\n2. Nf3 {he had won 1-0\n\nbefore; (twice} Nc6 ; a {remark\n3. Bc4 Bc5\n4. O-O Nf6\n1-0",
        "1. e4 e5 2. ♘f3 ♞c6 3. ♗c4 3… ♝c5 4. O–O ♞f6 1–0 {White wins}",
        "1 e2-e4 e7-e5 2 Ng1-f3 Nb8-c6 3 Bf1-c4 Bf8-c5 4 o-o Ng8-f6 1/2-1/2",
        "1. e4 e5 {a long remark\n% with odd\n; line starts} 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 1-0",
        "1.e4 e5 2.Nf3 Nc6 3.Bc4 Bc5 4.O-O Nf6*",
        '1. e4 e5 {as in\n[Event "Paris"]\n[Round "1"]\n1. e4 1-0\n} 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 *',
        "1. e4 e5\n% an escaped } line\n; and { another }}\n2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 1-0",
        "1. e4 e5 {a remark\n% an escaped } line\nends here} 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 1-0",
        "1. e4 e5 {a remark of 100\n% } 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 1-0",
    ],
)
def test_notation_and_annotation_change_nothing(read, moves):
    positions, warnings = read(game(moves))
    assert {side: played(positions, side) for side in UCI} == UCI
    assert not warnings


@pytest.mark.parametrize("moves", ["e4 e5 Nf3 Nc6 Bc4 Bc5 O-O*", "1.e4 e5 2.Nf3 Nc6 3.Bc4 Bc5 4.O-O*"])
def test_moves_may_follow_a_tag_on_its_line(read, moves):
    positions, warnings = read(f'[White "Ann"] [Black "Bob"] {moves}\n')
    assert (played(positions, "white"), set(positions["player"]), warnings) == (
        UCI["white"],
        {"Ann", "Bob"},
        "",
    )


def test_an_unclosed_comment_does_not_swallow_a_game_that_has_comments(read):
    positions, warnings = read(game("1. e4 {unclosed e5 1-0") + game("{closed} " + MOVES))
    assert played(positions, "white") == UCI["white"]
    assert '"{" has no partner' in warnings


TWO = game() + game(White="Renée", Round="2")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pgn", TWO.encode("utf-8-sig")),
        ("a.pgn", TWO.encode("latin-1")),
        ("a.pgn", ("\ufeff" + TWO).encode("utf-16-be")),
        ("a.pgn", ("\ufeff" + TWO.replace("\n", "\r\n")).encode("utf-16-le")),
        ("a.pgn", game().encode("latin-1") + game(White="Renée").encode("utf-8-sig")),
        ("a.pgn", TWO.replace("\n", "\r\n") + "\x1a"),
        ("a.pgn", TWO.replace("\n", "\r")),
        ("a.pgn", TWO.replace("\n\n", "\n")),
        ("a.pgn", TWO.replace("\n", "\n\n\n")),
        ("a.pgn", TWO.replace("1-0\n\n", "1-0")),
        ("a.pgn", TWO.replace("\n", " ")),
        ("a.pgn.gz", gzip.compress(TWO.encode())),
        ("a.pgn.bz2", bz2.compress(TWO.encode())),
        ("a.pgn.zst", b"".join(pa.compress(p.encode(), "zstd", asbytes=True) for p in (TWO[:50], TWO[50:]))),
    ],
    ids=range(14),
)
def test_files_as_people_save_them(read, name, content):
    positions, warnings = read(content, name)
    assert list(positions["player"].unique()) == ["Zoë", "Bob", "Renée"]
    assert played(positions, "white") == 2 * UCI["white"]
    assert not warnings


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (game("1. e4 e5 2. Ke3 1-0"), '"Ke3" at move 2 is illegal'),
        (game("1. e4 e5 2. Sf3 1-0"), "English piece letters"),
        (game("1. e4 e5 2. hello Nf3 1-0"), '"hello" at move 2 is not a move'),
        (game("1. e4 -- 2. d4 1-0"), "null move"),
        (game("1. e4 {unclosed e5 1-0"), '"{" has no partner'),
        (game("1. e4 (1. d4 e5 1-0"), '"(" has no partner'),
        (game("1-0"), "1 game as empty"),
        (game(""), "1 game as empty"),
        (game(Variant="Atomic"), "of a variant"),
        (game(FEN="bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w KQkq - 0 1"), "of a variant"),
        (game(FEN="8/8/8/8/8/8/8/8 w - - 0 1"), "impossible position"),
        (game(FEN="nonsense"), "no position"),
        (game(), "as duplicated"),
        ("Downloaded from the club's site\n", '"Downloaded" at move 1 is not a move'),
    ],
)
def test_an_unusable_game_is_named_and_spares_its_neighbours(read, bad, cause):
    positions, warnings = read(game() + bad + game(White="Cy"))
    assert played(positions, "white") == 2 * UCI["white"]
    assert cause in warnings
    assert "games.pgn line 7" in warnings


def test_a_game_without_a_result_is_kept_with_a_warning(read):
    positions, warnings = read(game("1. e4 e5 2. Nf3"))
    assert len(positions) == 3
    assert "possibly cut short" in warnings


def test_games_without_tags_end_at_their_results(read):
    positions, _ = read(f"{MOVES}\n1. d4 d5 0-1\n")
    assert played(positions, "white") == [*UCI["white"], "d2d4"]


def test_a_start_position_is_used_and_forced_moves_are_dropped(read):
    positions, _ = read(game("30. Ra8+ Kh7 31. Kf2 *", FEN="7k/6p1/8/8/8/8/8/R5K1 w - - 0 30"))
    assert list(positions["move_number"]) == [30, 31]
    assert set(positions["phase"]) == {"endgame"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pgn", TWO.encode("utf-16-be"), "UTF-16"),
        ("a.pgn.gz", gzip.compress(TWO.encode())[:-12], "to its end"),
        ("a.pgn.zst", pa.compress(TWO.encode(), "zstd", asbytes=True)[:-5], "to its end"),
        ("a.pgn", "", "hold no games"),
    ],
    ids=["utf-16", "cut gz", "cut zst", "empty"],
)
def test_unreadable_files_name_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(), st.integers(1, 90), st.text("ab ;()1-0*\n%", max_size=12), st.integers(20, 90))
def test_what_python_chess_writes_is_read_back(read, seed, plies, comment, columns):
    rng, node = random.Random(seed), chess.pgn.Game()
    board, expected = chess.Board(), {"white": [], "black": []}
    while board.ply() < plies and (legal := list(board.legal_moves)):
        move = rng.choice(legal)
        if len(legal) > 1:
            expected[chess.COLOR_NAMES[board.turn]].append(move.uci())
        parent, node = node, node.add_variation(move, comment=comment, nags=[rng.randrange(1, 20)])
        parent.add_variation(rng.choice(legal))
        board.push(move)
    positions, _ = read(node.game().accept(chess.pgn.StringExporter(columns=columns)))
    assert {side: played(positions, side) for side in expected} == expected


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, len(MOVES)), st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=6))
def test_damage_never_shortens_a_game_silently(read, at, noise):
    positions, warnings = read(game(White="Cy") + game(MOVES[:at] + noise + MOVES[at:]))
    assert warnings or len(positions) == 16


CLUB = (
    game(White="Carlsen,M", WhiteElo="2800", Date="2010.05.01", TimeControl="180+2")
    + game(White="Carlsen,Magnus", WhiteElo="2850", Date="2012.??.??", TimeControl="40/7200:3600")
    + game(White="carlsen, m.", WhiteElo="", Date="????.??.??", Event="Rated Blitz game")
    + game(White="Carlsen,H", WhiteElo="2050", Date="2010.06.01", TimeControl="600")
)


@pytest.mark.parametrize(
    ("selection", "lines", "warning"),
    [
        ({"players": ("Carlsen,M",)}, [1, 19], '"Carlsen,Magnus" (1 game), "Carlsen,H" (1 game)'),
        ({"players": ("Carlsen,M|Carlsen,Magnus",)}, [1, 10, 19], '"Carlsen,H"'),
        ({"min_elo": 2100, "max_elo": 2800}, [1], "5 sides with no Elo"),
        ({"since": "2010-06", "until": "2012"}, [10, 27], "no date"),
        ({"since": "2010", "until": "2012-06"}, [1, 27], "4 sides with no date exact enough"),
        ({"time_control": "blitz"}, [1, 19], ""),
        ({"time_control": "600"}, [27], ""),
        ({"max_games": 1, "grouping": Grouping("elo-band")}, [1, 27], "no Elo"),
        ({"grouping": Grouping("player")}, [1, 10, 19, 27], 'and "Carlsen,Magnus"'),
    ],
)
def test_selection(read, selection, lines, warning):
    positions, warnings = read(CLUB, **selection)
    assert [int(title.split()[2]) for title in positions["title"].unique()] == lines
    assert warning in warnings


def test_an_unknown_player_gets_suggestions(read):
    with pytest.raises(InputError, match=r'Did you mean "Carlsen,M"'):
        read(CLUB, players=("Magnus Carlson",))


def test_the_opening_can_be_skipped(read):
    assert played(read(game(), skip_opening=3)[0], "white") == ["e1g1"]


@pytest.mark.parametrize(
    ("text", "date"),
    [("2012.3.4", "2012-03-04"), ("2012.10.??", "2012-10"), ("01/02/2012", "2012"), ("????.??.??", "")],
)
def test_dates_are_kept_as_far_as_they_are_certain(text, date):
    assert known_date(text) == date
