import io
import re

import numpy as np
import pytest
from bs4 import BeautifulSoup

import foosrank_pp as fr
from foosrank_pp.report.charts import Chart, Mark, as_svg
from foosrank_pp.report.drawing import inline_svg


def labels(figure):
    return {text.get_text() for text in BeautifulSoup(inline_svg(figure, "test"), "html.parser")("text")}


def test_hostile_names_are_drawn_as_written(hostile_fit, hostile_names):
    for figure in (
        fr.plots.plot_leaderboard(hostile_fit),
        fr.plots.plot_history(hostile_fit, hostile_names),
        fr.plots.plot_better_matrix(hostile_fit),
    ):
        assert set(hostile_names) <= labels(figure)


def test_the_leaderboard_plot_shows_the_boards_own_figures(crowd_fit):
    board = crowd_fit.leaderboard(hide_idle=True).head(5)
    figure = fr.plots.plot_leaderboard(crowd_fit, 5, hide_idle=True)
    bars, dots = figure.axes[0].collections
    assert [list(bar[:, 0]) for bar in bars.get_segments()] == board[["low", "high"]].to_numpy().tolist()
    assert list(dots.get_offsets()[:, 0]) == list(board["rating"])
    figure.savefig(png := io.BytesIO(), format="png")
    assert png.getvalue().startswith(b"\x89PNG")


def test_the_matrix_leaves_out_the_idle(crowd_fit):
    shown = labels(fr.plots.plot_better_matrix(crowd_fit)) & set(crowd_fit.games.players)
    assert shown == set(crowd_fit.leaderboard(hide_idle=True)["player"][:12])


@pytest.mark.parametrize(
    ("plot", "label"),
    [("plot_agreement", "Fit's rating, from the mean"), ("plot_forecast_bands", "observed")],
)
def test_check_plots_work_from_a_fit_alone(crowd_fit, plot, label):
    assert label in labels(getattr(fr.plots, plot)(crowd_fit))


@pytest.mark.parametrize(
    ("plot", "reason"),
    [("plot_chains", "no chains"), ("plot_losers_scores", "not scores"), ("plot_parameters", "was fixed")],
)
def test_a_plot_that_does_not_apply_says_why(crowd_fit, plot, reason):
    with pytest.raises(fr.InputError, match=reason):
        getattr(fr.plots, plot)(crowd_fit)


@pytest.mark.parametrize(
    ("scale", "x", "ticks"),
    [
        ("numbers", [-400, 0, 600], ["−400", "0", "600"]),
        ("shares", [0.5, 0.7, 1], ["50%", "70%", "100%"]),
        ("dates", np.array(["2020", "2021", "2025"], "datetime64[D]"), ["2020", "2021", "2025"]),
    ],
)
def test_a_charts_dots_stand_at_their_figures_on_the_axes(scale, x, ticks, hostile_names):
    y, heights = ([0.1, 0.2, 0.4], ["10%", "20%", "40%"]) if scale == "shares" else ([1, 2, 4], "124")
    marks = [Mark("dots", x, y, "red", label=hostile_names[0])]
    svg = BeautifulSoup(as_svg(Chart([(hostile_names[0], marks)], scale=scale)), "html.parser")
    texts = {text.get_text(): text for text in svg("text")}
    dots = np.array(re.findall(r"M([\d.]+),([\d.]+)", svg.find(stroke="red")["d"]), float)
    assert dots[:, 0] == pytest.approx([float(texts[tick]["x"]) for tick in ticks], abs=0.2)
    # A figure's baseline is 3 points below its tick.
    assert dots[:, 1] == pytest.approx([float(texts[tick]["y"]) - 3 for tick in heights], abs=0.2)
    assert (svg.bdi.get_text(), hostile_names[0] in texts, svg.script) == (hostile_names[0], True, None)
