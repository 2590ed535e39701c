import io

import openpyxl
import pandas as pd
import pytest

from foosrank_pp.cli.output import csv_text
from foosrank_pp.games.reading import name_key, read, split_team

LIKE_MISSING = ["NA", "None", "null", "NaN", "N/A", "007", "7", "7.0", "1e3", "1000", "TRUE", "2024-01-05"]


def test_names_are_text_in_csv_after_export_and_in_a_workbook(samples, tmp_path):
    log = read(samples / "cases/names_like_missing.csv")
    book = openpyxl.Workbook()
    for line in (samples / "cases/names_like_missing.csv").read_text().splitlines():
        book.active.append(line.split(","))
    book.save(tmp_path / "names.xlsx")
    for each in (log, read(io.StringIO(csv_text(log.to_frame()))), read(tmp_path / "names.xlsx")):
        assert each.players == tuple(sorted(LIKE_MISSING))
        assert set(each.games_played) == {2}


def test_names_that_look_like_formulas_survive_export():
    names = ["=1+1", "'=x", "@home", "-dash", "'tis", "+44"]
    frame = pd.DataFrame({"winner": names, "loser": names[1:] + names[:1]})
    assert read(io.StringIO(csv_text(frame)), team_separator="none").players == tuple(sorted(names))


def test_long_numeric_ids_stay_distinct(read_text):
    ids = ("9007199254740992", "9007199254740993")
    assert read_text(f'{{"winner": {ids[0]}, "loser": {ids[1]}}}').players == ids
    assert read(pd.DataFrame({"winner": [int(ids[0])], "loser": [int(ids[1])]})).players == ids


def test_spellings_merge_with_a_warning(samples):
    log = read(samples / "cases/names_case_spaces.csv")
    assert dict(zip(log.players, log.games_played, strict=True)) == {
        "Arlo Finch": 6,
        "Bina": 4,
        "Cato": 4,
        "René": 2,
    }
    assert "Arlo Finch" in log.warnings[0]
    assert "René" in log.warnings[0]


def test_name_key_ignores_case_spacing_and_form_but_not_accents():
    assert name_key(" RENE\u0301\u00a0 Roy\u200b") == name_key("rené roy") != name_key("rene roy")


def test_look_alikes_are_pointed_out_unless_they_met(read_text):
    log = read_text(
        "winner,loser ~ Marta,Bo ~ Marta,Bo ~ Matra,Bo ~ René,Bo ~ Rene,Bo ~ Gambia,Zambia ~ Gambia,Bo"
    )
    assert len(log.players) == 7
    assert '"Marta" and "Matra", "Rene" and "René". ' in log.warnings[0]
    assert "Gambia" not in log.warnings[0]


@pytest.mark.parametrize(
    "content",
    ["bob,Rob\nRob,Robert\n", "alias,name\nBob,Robert\nRob,Robert\n", "name,alias\nRobert,Bob,Rob\n"],
)
def test_aliases_merge_by_the_users_word(read_text, tmp_path, content):
    (tmp_path / "aliases.csv").write_text(content)
    log = read_text("winner,loser ~ Bob,Al ~ ROB,Al", aliases=tmp_path / "aliases.csv")
    assert log.players == ("Al", "Robert")


def test_aliases_may_not_go_round(refusal):
    assert "circle" in refusal("winner,loser ~ a,c", aliases={"a": "b", "b": "a"})


@pytest.mark.parametrize("joiner", [" & ", "&", " + ", "/", ", ", " and ", "; "])
def test_a_joiner_is_known_by_parts_that_recur(read_text, summary, joiner):
    log = read_text('winner,loser ~ "a*b","c*d" ~ "c*a","b*d" ~ "a,",d'.replace("*", joiner))
    assert summary(log) == ["a+b 1:0 c+d", "c+a 1:0 b+d", "a 1:0 d"]


@pytest.mark.parametrize("name", ["Trinidad and Tobago", "Brighton & Hove", "Lau, Adam", "AC/DC"])
def test_a_name_whose_parts_never_part_stays_whole(read_text, name):
    log = read_text(f'winner,loser ~ "{name}",x ~ y,"{name}"')
    assert name in log.players
    assert any(name in remark for remark in log.notes + log.warnings)


def test_the_user_has_the_last_word_on_teams(read_text):
    text = "winner,loser ~ Brighton & Hove,AT&T ~ AT&T & Hove,Brighton"
    assert read_text(text).players == ("AT&T", "Brighton", "Hove")
    assert "AT&T & Hove" in read_text(text, team_separator="none").players
    assert "Albion" in read_text(text, aliases={"Brighton & Hove": "Albion"}).players
    assert read_text("winner,loser ~ Sandra and Al,Bo", team_separator="and").players == (
        "Al",
        "Bo",
        "Sandra",
    )


def test_a_stand_in_for_no_partner_is_nobody_or_is_asked_about(read_text, refusal, summary):
    assert '"N/A" may mean nobody' in refusal("a1,a2,b1,b2,score ~ a,N/A,b,c,1-0")
    assert summary(read_text("a1,a2,b1,b2,score" + " ~ a,N/A,b,c,1-0" * 3)) == ["a 1:0 b+c"] * 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("arlo & Newcomer", ("Arlo", "Newcomer")),
        ("brighton & hove", ("Brighton & Hove",)),
        ("Arlo & Brighton & Hove", ("Arlo", "Brighton & Hove")),
        (" & ", ()),
    ],
)
def test_split_team_keeps_known_players_whole(text, expected):
    assert split_team(text, ["Arlo", "Brighton & Hove"]) == expected
