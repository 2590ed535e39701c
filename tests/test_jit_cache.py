from foosrank_pp.model.outcomes import race
from foosrank_pp.support import jit_cache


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
