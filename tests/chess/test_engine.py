import subprocess
import sys
import time
from dataclasses import replace

import chess
import chess.engine
import pytest

from foosrank_pp.chess.engine import uci as engines
from foosrank_pp.chess.games.selection import Selection
from foosrank_pp.chess.judge import Engine
from foosrank_pp.chess.sources import analyse, save_analysis
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.examples import example_path

GAMES = example_path("chess_engine_games.pgn")
ONE_GAME = Selection(max_games=1)


@pytest.fixture
def short(tmp_path):
    path = tmp_path / "short.pgn"
    path.write_text("1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0\n")
    return path


@pytest.fixture
def engine(stub, tmp_path):
    return Engine(depth=2, uci=str(stub), cache=tmp_path / "cache", timeout=3)


def searches(stub):
    return (stub.parent / "log").read_text().splitlines()


def stub_values(moves):
    return [
        chess.parse_square(move[2:4]) / 100 for legal in moves.positions["legal"] for move in legal.split()
    ]


def test_stockfish_values_match_a_direct_search(stockfish, short, tmp_path):
    moves = analyse(short, engine=Engine(depth=4, cache=tmp_path))
    board = chess.Board(moves.positions["fen"].iloc[-1])
    with chess.engine.SimpleEngine.popen_uci(stockfish) as direct:
        lines = direct.analyse(board, chess.engine.Limit(depth=4), multipv=200)
    expected = {line["pv"][0].uci(): line["score"].relative.score(mate_score=10_000) / 100 for line in lines}
    legal = moves.positions["legal"].iloc[-1].split()
    assert dict(zip(legal, moves.values[moves.starts[-2] :], strict=True)) == expected
    assert str(moves.judge).startswith("Stockfish")
    # Black's third move allows mate: a loss, from the mover's side.
    before = moves.positions.iloc[-1]
    assert before["side"] == "black"
    assert moves.values[moves.starts[-2] + before["played"]] < -99


def test_stockfish_gives_one_file_however_the_work_is_shared(stockfish, tmp_path):
    from distributed import LocalCluster

    def saved(name, **workers):
        engine = Engine(depth=1, cache=tmp_path / name, **workers)
        save_analysis(analyse(GAMES, selection=ONE_GAME, engine=engine), tmp_path / f"{name}.parquet")
        return (tmp_path / f"{name}.parquet").read_bytes()

    with LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
    ) as cluster:
        on_cluster = saved("dask", scheduler=cluster.scheduler_address)
    assert saved("one", jobs=1) == saved("two", jobs=2) == on_cluster


def test_nothing_is_analysed_twice_at_one_depth(stub, engine, short):
    first = analyse(short, engine=engine)
    assert list(first.values) == list(analyse(short, engine=engine).values) == stub_values(first)
    assert len(searches(stub)) == 7
    analyse(short, engine=replace(engine, depth=3))
    assert len(searches(stub)) == 14


@pytest.mark.parametrize("fault", ["die", "hang", "omit"])
def test_a_failing_engine_is_restarted(stub, engine, short, fault):
    (stub.parent / fault).write_text("once")
    moves = analyse(short, engine=replace(engine, timeout=1))
    assert not (stub.parent / fault).exists()
    assert list(moves.values) == stub_values(moves)


def test_an_engine_that_keeps_failing_is_reported(stub, engine, short):
    (stub.parent / "omit").write_text("always")
    with pytest.raises(InputError, match="valued 19 of 20 legal moves"):
        analyse(short, engine=engine)


def test_a_killed_run_resumes_to_the_same_file(stub, engine, tmp_path):
    whole, resumed = tmp_path / "whole.parquet", tmp_path / "resumed.parquet"
    program = "from foosrank_pp.cli.chess import chess_app; chess_app()"
    options = ["--max-games=1", "--depth=2", "--jobs=1", f"--uci={stub}", f"--out={resumed}"]
    (stub.parent / "stall").touch()
    with subprocess.Popen([sys.executable, "-c", program, "analyse", GAMES, *options]) as run:
        while run.poll() is None and not (stub.parent / "stalled").exists():
            time.sleep(0.05)
        run.kill()
    assert not resumed.exists()
    (stub.parent / "stall").unlink()
    first, *_ = before = searches(stub)
    save_analysis(analyse(GAMES, selection=ONE_GAME, engine=engine), resumed)
    assert first not in searches(stub)[len(before) :]
    save_analysis(analyse(GAMES, selection=ONE_GAME, engine=replace(engine, cache=tmp_path / "new")), whole)
    assert resumed.read_bytes() == whole.read_bytes()


def test_analyses_with_different_settings_are_never_mixed(engine, short):
    shallow = analyse(short, engine=engine)
    with pytest.raises(InputError, match="different judges"):
        analyse(shallow, short, engine=replace(engine, depth=3))
    with pytest.raises(InputError, match="Leave out `depth`"):
        analyse(shallow, engine=Engine(depth=3))


def test_a_missing_engine_gets_install_commands(monkeypatch):
    monkeypatch.setattr(engines.shutil, "which", lambda *_, **__: None)
    with pytest.raises(InputError, match=r"(?s)apt install stockfish.*brew install.*winget install"):
        engines.find_engine(None)


def test_a_program_that_is_no_engine_is_refused(stub, engine, short):
    stub.write_text("#!/bin/sh\necho hello\n")
    with pytest.raises(InputError, match="does not answer as a UCI engine"):
        analyse(short, engine=engine)


def test_a_damaged_cache_is_reported(engine, short):
    analyse(short, engine=engine)
    next(engine.cache.iterdir()).write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="Delete it"):
        analyse(short, engine=engine)
