import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import foosrank_pp as fr
from foosrank_pp.games.timeline import Timeline, period_start

EPOCH = datetime.date(1970, 1, 1)


@given(st.dates(datetime.date(1800, 1, 1), datetime.date(2200, 1, 1)))
def test_periods_follow_the_calendar(date):
    starts = {"day": date, "week": date - datetime.timedelta(date.weekday()), "month": date.replace(day=1)}
    for period, start in starts.items():
        assert period_start(np.array([(date - EPOCH).days]), period)[0] == (start - EPOCH).days


@pytest.mark.parametrize("period", ["day", "week", "month", None])
def test_each_player_has_a_chain_of_the_periods_they_played_in(period):
    log = fr.example()
    line, days = Timeline.of(log, period), period_start(log.days, period)[log.game_of_member]
    assert (line.key[line.node_of_use] == log.members).all()
    assert (line.day[line.node_of_use] == days).all()
    for player, node in enumerate(line.current):
        played = days[log.members == player]
        for day in sorted({*played, days[-1]}, reverse=True):
            assert (line.key[node], line.day[node]) == (player, day)
            assert line.games_before[node] == np.count_nonzero(played < day)
            assert line.is_first[node] == (day == played[0])
            node = line.previous[node]
    firsts = np.unique(np.column_stack([log.members, days]), axis=0, return_index=True)[1]
    assert set(np.flatnonzero(line.opens_node)) == set(firsts)
