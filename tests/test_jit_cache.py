import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from foosrank_pp.model.outcomes import race
from foosrank_pp.support import jit_cache
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.examples import example_path
from foosrank_pp.support.jit import jit


def test_compiled_code_is_not_reused_after_a_change_to_anything_in_it(monkeypatch):
    def named():
        return jit_cache.code_fingerprint(race.Race.evidence_source)

    names = [named(), named()]
    monkeypatch.setattr(race, "integrate", race.doubling_constant)
    names.append(named())
    monkeypatch.setattr(race, "ELO_POINTS", 401.0)
    names.append(named())
    monkeypatch.setattr(jit_cache, "_TOOLS", "newer libraries")
    names.append(named())
    assert names[0] == names[1]
    assert len(set(names)) == 4


def test_with_numba_switched_off_a_command_works_and_the_library_says_why_not(monkeypatch):
    off = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    log = str(example_path("simulated_office_league.csv"))
    command = [Path(sys.executable).with_name("foosrank"), "rate", log, "--method=elo"]
    assert subprocess.run(command, env=off, capture_output=True).returncode == 0
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(InputError, match="NUMBA_DISABLE_JIT"):
        jit(lambda: 1)()
