"""What an organiser meets over a season: newcomers, champions, privacy, forfeits and late games."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

import foosrank_pp as fr

DATA = Path(__file__).parents[1] / "data"
GAMES = (DATA / "league/games.csv").read_text()
SEASON = '[[seasons]]\nname = "Spring"\nstart = 2025-01-01\nend = 2025-05-06\n'
OLD = json.loads((DATA / "league/ratings_0.1.json").read_text())


@pytest.mark.parametrize("name", OLD)
def test_a_league_of_version_1_gives_the_numbers_that_it_gave(name):
    league, old = fr.League(DATA / f"formats/{name}.toml"), OLD[name]
    board = league.board().set_index("player")
    for column in ("rating", "sd"):
        assert board[column].to_dict() == pytest.approx(old[column], abs=1e-5)
    assert league.stakes("Arlo", "Bina")["Arlo"].to_dict() == pytest.approx(old["stakes"], abs=1e-5)
    if "chances" in old:
        priors = {"draw_weight": 0.55} if name == "league_v1_draws" else None
        forecast = league.fit(engine="laplace", prior_sd=200, drift=4, priors=priors).predict(
            *league.roll.line_up(["Arlo", "Bina"])
        )
        # Both are averages over 2,000 draws, and not the same ones.
        assert [forecast.p_a, forecast.p_draw, forecast.p_b] == pytest.approx(old["chances"], abs=5e-4)


def test_a_league_of_version_2_has_draws_on_elos_scale():
    league = fr.League(DATA / "formats/league_v2.toml")
    assert (league.settings.scoring.measure, league.listed[-1]) == ("glicko", "Zed")
    assert league.player("Cato").rating != pytest.approx(OLD["league_v1_draws"]["rating"]["Cato"], abs=1)


def test_one_game_is_provisional_and_wins_no_title(league_of):
    league = league_of(GAMES, rest=SEASON)
    board, lines = league.board(), league.chat().splitlines()
    assert (board["player"][0], board["provisional"][0], board["rank"][1]) == ("Juno", True, 1)
    assert (lines[2].split()[:2], lines[8], lines[9].split()[0]) == (["1", "Bina"], "Provisional:", "Juno")
    assert [(season.finished, season.champions) for season in league.seasons()] == [(True, ("Bina",))]
    assert not league.seasons(until="2025-05-05")[0].finished


def test_nobody_takes_a_hidden_champions_title(league_of):
    (season,) = league_of(GAMES, top='hidden = ["Bina"]', rest=SEASON).seasons()
    assert (season.champions, season.table["rank"][0]) == (("(hidden)",), 2)
    assert "Bina" not in season.table.to_csv()


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ({"top": 'hidden = ["Arlow"]'}, "Did you mean Arlo?"),
        ({"top": 'hidden = ["Zed"]'}, "take it out"),
        ({"rest": "[start]\nArlow = { rating = 1600, yet_to_play = true }"}, "Did you mean Arlo?"),
        ({"rest": "[start]\nZed = 1600"}, "yet_to_play = true"),
        ({"rest": "[start]\nAl = 1600\nArlo = 1700", "log": 'aliases = { Al = "Arlo" }'}, "two names"),
    ],
)
def test_a_name_that_matches_nobody_is_refused(league_of, lines, message):
    with pytest.raises(fr.InputError, match=re.escape(message)):
        league_of(GAMES, **lines)


def test_init_writes_nothing_for_a_misspelt_name(tmp_path):
    with pytest.raises(fr.InputError, match="Did you mean Arlo"):
        fr.League.init(DATA / "league/games.csv", tmp_path / "league.toml", hidden="Arlow")
    assert list(tmp_path.iterdir()) == []


def test_hidden_and_start_follow_aliases(league_of):
    lines = {"top": 'hidden = ["Arlo"]', "log": 'aliases = { "Arlo" = "Arlo K" }'}
    league = league_of(GAMES, rest="[start]\nArlo = 1900", **lines)
    assert league.player("Arlo K").start == 1900
    assert "Arlo" not in league.chat() + league.entries.to_csv()


def test_another_spelling_of_a_hidden_player_is_asked_about(league_of):
    games = GAMES + "2025-05-05,Arlo K.,Bina,10,5\n"
    with pytest.raises(fr.InputError, match=r"would publish Arlo K\."):
        league_of(games, top='hidden = ["Arlo"]')
    assert "Arlo K." in league_of(games, top='hidden = ["Arlo"]\nnot_hidden = ["Arlo K."]').listed


@pytest.mark.parametrize("name", ["Arl0", "Arlo2", "arlo1987"])
def test_digits_do_not_disguise_a_hidden_player(league_of, name):
    with pytest.raises(fr.InputError, match=f"would publish {name}"):
        league_of(GAMES + f"2025-05-05,{name},Bina,10,5\n", top='hidden = ["Arlo"]')


def test_a_league_whose_players_are_all_hidden_has_an_empty_board(league_of):
    league = league_of([("2025-01-06", "Arlo", "Bina", 10, 5)], top='hidden = ["Arlo", "Bina"]')
    assert league.board().empty
    assert "Arlo" not in league.chat()


def test_the_chat_board_fits_one_message(league_of):
    names = [f"{'🏓' * 60} {number}" for number in range(150)]
    games = [("2025-01-06", a, b, 10, 5) for a, b in zip(names[::2], names[1::2], strict=True)]
    chat = league_of(games, top=f'title = "{"x" * 3000}"').chat(top=150)
    assert 1800 < len(chat.encode("utf-16-le")) // 2 < 2000
    assert re.search(r"\nand \d+ more\n.*\n```$", chat)


def test_the_weeks_change_leaves_out_the_seasons_pull(league_of):
    league = league_of(GAMES, rest="[[seasons]]\nstart = 2025-05-02\npull = 0.5")
    week = league.player("Bina").entries.query("date > '2025-04-28'")
    row = league.board().set_index("player").loc["Bina"]
    assert row["change"] == pytest.approx(week.query("game >= 0")["change"].sum())
    assert row["pull"] == week.query("game < 0")["change"].item() < -20


@pytest.mark.parametrize(
    ("header", "mark", "other"), [("note", "Forfeit (ill)", "fun"), ("Forfeit?", "x", "no")]
)
def test_a_forfeit_counts_in_the_table_and_moves_no_rating(league_of, header, mark, other):
    games = pd.read_csv(DATA / "league/games.csv").assign(**{header: other})
    games.loc[len(games)] = ["2025-05-05", "Faye", "Bina", 10, 0, mark]
    league = league_of(games, rest=SEASON + "points = [3, 1, 0]")
    before, after = (each.board().set_index("player") for each in (league_of(GAMES), league))
    assert after["rating"].equals(before["rating"])
    assert (after["wins"] - before["wins"]).loc[lambda more: more > 0].to_dict() == {"Faye": 1}
    assert league.seasons()[0].table.set_index("player")["points"]["Faye"] == 3 * after["wins"]["Faye"]
    assert (len(league.games), league.player("Bina").entries["reason"].iloc[-1][:15]) == (
        241,
        "lost by forfeit",
    )


@pytest.mark.parametrize("cells", [",forfeit", "W/O,", "n/a,Walkover"])
def test_a_forfeit_with_a_winner_needs_no_score(league_of, cells):
    games = "date,winner,loser,score,note\n2025-01-06,Arlo,Bina,10-5,\n2025-01-07,Arlo,Bina,10-7,\n"
    record = league_of(f"{games}2025-01-08,Bina,Arlo,{cells}\n").player("Bina")
    assert (record.entries["result"].tolist(), record.rating) == (
        ["L", "L", "W"],
        league_of(games).player("Bina").rating,
    )


def test_a_late_game_says_whose_past_it_changed(league_of):
    games = [("2025-01-06", "Arlo", "Bina", 10, 5), ("2025-01-08", "Bina", "Cato", 10, 5)]
    games += [("2025-01-09", "Dara", "Emre", 10, 5), ("2025-01-20", "Dara", "Emre", 10, 5)]
    assert league_of(games).revised() == []
    league = league_of([*games, ("2025-01-07", "Bina", "Arlo", 10, 0)])
    assert "1 game entered late changed earlier ratings of Bina, Cato." in league.chat()


@pytest.mark.parametrize("count", [20, 35, 50, 80])
def test_a_few_games_get_the_model_of_their_kind_of_score(tmp_path, count):
    pd.read_csv(DATA / "league/games.csv").head(count).to_csv(tmp_path / "games.csv", index=False)
    league = fr.League.init(tmp_path / "games.csv", tmp_path / "league.toml")
    assert league.settings.scoring.model == "foosrank"
