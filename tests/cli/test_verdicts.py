"""What the exit code and the JSON say of a result's checks."""

import json

import foosrank_pp as fr
from tests.test_regimes import CASES


def test_laplace_claims_no_check_and_a_failure_is_exit_3(run):
    command = ["fit", CASES / "large_counts.csv", "--engine", "laplace", "--format", "json"]
    good, bad = (
        run(*command),
        run(*command, "--prior-sd", "0.1", "--no-side-effect", "--out", "bad.nc", code=3),
    )
    assert [json.loads(streams.out)["diagnostics"]["ok"] for streams in (good, bad)] == [None, False]
    assert fr.load("bad.nc").failures
