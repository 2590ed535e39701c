"""Logs of votes on models, in the forms in which they are published."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import foosrank_pp as fr
from foosrank_pp.games.reading import delimited, limits, structured

SCORE = {"model_a": 1, "model_b": 0, "tie": 0.5, "tie (bothbad)": 0.5}
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.fixture(scope="module")
def arena(samples):
    return pd.read_csv(samples / "cases/votes/arena.csv")


@pytest.mark.parametrize("form", [*WRITERS, "frame"])
def test_an_arena_log_in_every_form_and_in_many_batches(arena, form, tmp_path, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes", 1000)
    monkeypatch.setattr(delimited, "BYTES_IN_A_BATCH", 40_000)
    monkeypatch.setattr(structured, "ROWS_IN_A_BATCH", 150)
    monkeypatch.setattr(structured, "_RECORDS_IN_A_BATCH", 150)
    topic = np.arange(len(arena)) % 7
    source = arena.assign(
        prompt=["Count, if you will,\na, b, c, d, e, f, g, h, i, j, k, l\n" * 5 + str(k) for k in topic],
        response_a=[f"{row} " * 100 for row in range(len(arena))],
        metadata=[{"tokens": row} for row in range(len(arena))],
    )
    if form != "frame":
        WRITERS[form](source, source := tmp_path / f"votes.{form}")
    log = fr.read(source)
    assert (log.votes, log.warnings) == (True, ())
    assert_array_equal(log.score_a, arena["winner"].map(SCORE))
    assert_array_equal(np.array(log.players)[log.members[::2]], arena["model_a"])
    assert list(log.game_columns) == ["question_id", "judge", "turn", "anony", "language", "prompt"]
    assert_array_equal(pd.factorize(log.game_columns["prompt"])[0], topic)
    assert log.lines[-1] == {"csv": 2 + 399 * 11, "jsonl": 400}.get(form, 401)


def test_a_nested_field_is_read_on_request():
    votes = [{"model_a": "x", "model_b": "y", "winner": "tie", "style": {"tokens_a": n}} for n in (5, 8)]
    log = fr.read(io.StringIO("\n".join(map(json.dumps, votes))), keep_fields=["style"])
    assert log.game_columns["style.tokens_a"].tolist() == [5, 8]


def test_counts_for_each_pair_add_both_kinds_of_tie(read_text, summary):
    log = read_text("model_a,model_b,wins_a,wins_b,ties,both_bad,n ~ x,y,5,3,2,4,14 ~ x,x,1,1,1,0,3")
    assert dict(zip(summary(log), log.counts, strict=True)) == {"x 1:0 y": 5, "x 0:1 y": 3, "x 0.5:0.5 y": 6}
    assert "passed over 3 votes on a model against itself: line 3" in "".join(log.notes)


def test_counts_as_spreadsheets_write_them_below_a_title(read_text):
    log = read_text('Our arena ~ model_a,model_b,wins_a,wins_b ~ x,y,3.07E+02,"1,200"')
    assert log.counts.tolist() == [307, 1200]


def test_names_of_models_stay_whole(read_text):
    log = read_text("left,right,winner,user ~ org/a,org/b+,left,1 ~ org/b+,lab/a,right,2")
    assert (log.players, log.result.tolist(), log.votes) == (("lab/a", "org/a", "org/b+"), [1, -1], True)


def test_the_ends_of_a_table_are_no_votes(read_text):
    assert not read_text("left,right,left score,right score ~ Ann,Bo,10,4").votes


def test_an_unknown_verdict_names_its_line(refusal):
    assert 'line 3, column winner: found "skip"' in refusal("model_a,model_b,winner ~ x,y,model_a ~ x,y,skip")


@pytest.mark.parametrize(
    "verdicts",
    [
        ["A>>B", "A>B", "A=B", "B>A", "B>>A"],
        ["[[A>>B]]", "[[A>B]]", "[[A=B]]", "[[A<B]]", "[[A<<B]]"],
        ["A much better", "A slightly better", "About the same", "B slightly better", "B much better"],
        ["Model A is much better", "A is better", "tie", "B is better than A", "strongly prefer B"],
    ],
)
def test_graded_verdicts(read_text, verdicts):
    log = read_text(" ~ ".join(["model_a,model_b,verdict", *(f"x,y,{verdict}" for verdict in verdicts)]))
    assert log.game_columns["grade"].tolist() == [2, 1, 0, -1, -2]
    assert log.score_a.tolist() == [1, 1, 0.5, 0, 0]


def test_signed_numbers_are_grades_once_their_direction_is_known(read_text, refusal, proposals):
    text = "model_a,model_b,preference ~ x,y,-2 ~ x,y,1 ~ x,y,0"
    grades = [read_text(text, columns=own).game_columns["grade"].tolist() for own in proposals(refusal(text))]
    assert grades == [[-2, 1, 0], [2, -1, 0]]
