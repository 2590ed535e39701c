import errno
import json
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import foosrank_pp as fr
from foosrank_pp.fits import load_ratings

FORMATS = Path(__file__).parents[1] / "data" / "formats"


@pytest.mark.parametrize(
    ("name", "model", "games"),
    [("ratings_v1_mcmc.nc", "foosrank", 30), ("ratings_v1_laplace.nc", "placings", 8)],
)
def test_version_1_still_opens_whole(name, model, games):
    fit = fr.load(FORMATS / name)
    with xr.open_datatree(FORMATS / name) as raw:
        stored = raw["posterior"]["rating"].mean(("chain", "draw")).to_series()
    board = fit.leaderboard().set_index("player")
    assert (fit.model, len(fit.games), fit.seed) == (model, games, 1)
    assert board["rating"].to_dict() == pytest.approx(stored.to_dict())
    assert fit.predict(board.index[0], board.index[-1]).p_a > 0.5
    assert set(fit.history()["player"]) == set(board.index)


def test_version_2_still_opens_whole():
    fit = fr.load(FORMATS / "ratings_v2_terms.nc")
    tree = xr.load_datatree(FORMATS / "ratings_v2_terms.nc")
    draws = tree["posterior"].dataset.squeeze("chain")
    board = fit.leaderboard().set_index("player")
    assert board["rating"].to_dict() == pytest.approx(draws["rating"].mean("draw").to_series().to_dict())
    assert (len(fit.games), set(fit.conditions)) == (30, {"rest", "court", "club", "length"})

    def strength(player, club):
        court = draws["current_court_offset"].sel(court_key=f"{player}: first")
        return draws["rating"].sel(player=player) + court + draws["current_club_offset"].sel(club_key=club)

    lead = (strength("Arlo", "north") - strength("Bina", "south") + draws["rest"]) * draws["length[short]"]
    given = {"rest": (1, 0), "court": "first", "club": ("north", "south"), "length": "short"}
    expected = float((1 / (1 + 10 ** (-lead / 400))).mean())
    assert fit.predict("Arlo", "Bina", given=given).p_a == pytest.approx(expected, abs=1e-6)

    path = tree["paths"]["skill"].mean("path")[tree["constant_data"]["node_player"] == 0]
    assert np.diff(fit.history("Arlo")["rating"]) == pytest.approx(np.diff(path), abs=0.01)


def test_arviz_opens_the_file(league_file, league_fit):
    import arviz as az

    summary = az.summary(az.from_netcdf(league_file), var_names=["rating"], kind="stats")
    assert list(summary.index) == [f"rating[{name}]" for name in league_fit.games.players]


@pytest.mark.parametrize("trouble", [OSError(errno.ENOSPC, "full"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file(league_fit, tmp_path, monkeypatch, trouble):
    path = tmp_path / "fit.nc"
    league_fit.save(path)
    earlier = path.read_bytes()

    def half_written(self, data):
        self.write_text("half")
        raise trouble

    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises((fr.InputError, KeyboardInterrupt)):
        league_fit.save(path)
    assert path.read_bytes() == earlier
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: b"date,side_a\n",
        lambda data: data[:400_000] + bytes(999) + data[400_999:],
    ],
    ids=["truncated", "empty", "text", "overwritten"],
)
def test_a_damaged_file_is_refused(league_file, tmp_path, spoil):
    (tmp_path / "bad.nc").write_bytes(spoil(league_file.read_bytes()))
    with pytest.raises(fr.InputError, match="truncated or damaged"):
        fr.load(tmp_path / "bad.nc")


@pytest.mark.parametrize(
    ("attributes", "message"),
    [({}, "did not save it"), ({"foosrank_pp": json.dumps({"format_version": 99})}, "newer")],
)
def test_foreign_and_newer_files_are_refused(tmp_path, attributes, message):
    xr.Dataset({"x": 1}, attrs=attributes).to_netcdf(tmp_path / "other.nc", engine="h5netcdf")
    with pytest.raises(fr.InputError, match=message):
        fr.load(tmp_path / "other.nc")


def test_version_2_with_draws_gives_the_numbers_that_it_gave():
    """As release a1d2956 printed them, for a simulated league."""
    fit = fr.load(FORMATS / "ratings_v2_draws.nc")
    board, forecast = fit.leaderboard().set_index("player")["rating"], fit.predict("Arlo", "Bina")
    assert fit.model == "davidson"
    assert [board["Emre"], board["Cato"]] == pytest.approx([1764.629, 1085.045], abs=0.002)
    assert [forecast.p_a, forecast.p_draw] == pytest.approx([0.31542439, 0.30241666], abs=1e-7)


def test_version_3_still_opens_whole():
    fit, tree = fr.load(FORMATS / "ratings_v3_draws.nc"), xr.load_datatree(FORMATS / "ratings_v3_draws.nc")
    rating, forecast = tree["posterior"]["rating"], fit.predict("Arlo", "Bina")
    score = 1 / (1 + 10 ** ((rating.sel(player="Bina") - rating.sel(player="Arlo")) / 400))
    assert (fit.model, len(fit.games)) == ("glicko", 120)
    assert forecast.p_a + forecast.p_draw / 2 == pytest.approx(float(score.mean()), abs=1e-6)


def test_the_last_period_alone_gives_the_same_answers(league_fit, league_file):
    light = load_ratings(league_file, history=False)
    assert "skill" not in light.stored["posterior"].variables
    assert light.leaderboard().equals(league_fit.leaderboard())
    assert light.predict("Arlo", "Bina").p_a == league_fit.predict("Arlo", "Bina").p_a


def test_a_group_that_its_user_adds_is_kept(league_file, tmp_path):
    fit = fr.load(league_file)
    skill = fit.idata["posterior"]["skill"]
    fit.idata["mine"] = (skill[:, :5] > 1500).to_dataset(name="above").assign_attrs(by="me")
    fit.save(tmp_path / "more.nc")
    assert fr.load(tmp_path / "more.nc").idata["mine"].to_dataset().identical(fit.idata["mine"].to_dataset())
