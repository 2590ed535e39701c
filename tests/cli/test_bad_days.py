"""Full disks, size limits, Ctrl-C and kills: one clear ending, and any earlier file whole."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import foosrank_pp as fr
from foosrank_pp.support.files import replacing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full, limits and signals")

DATA = Path(__file__).parents[1] / "data"
FIT = DATA / "formats/ratings_v1_mcmc.nc"
LOG = DATA / "layouts/clean.csv"
# A test runner may have been started with Ctrl-C ignored, which children inherit.
PREAMBLE = "import os, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
COMMAND = "\nfrom foosrank_pp.cli import main; main()"


def child(script, *words, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = [sys.executable, "-c", PREAMBLE + script, *map(str, words)]
    return subprocess.Popen(command, text=True, start_new_session=True, env=buffered, **streams)


def ending(process):
    try:
        errors = process.communicate(timeout=120)[1]
    finally:
        process.kill()
    return process.returncode, errors


@pytest.mark.parametrize("words", [["inspect", LOG], ["inspect", LOG, "--format", "json"], ["--help"]])
def test_output_to_a_full_disk(words):
    with Path("/dev/full").open("w") as full:
        code, errors = ending(child(COMMAND, *words, stdout=full))
    assert code == 2
    assert errors.splitlines()[-1].startswith("Error: Cannot write the output: No space left")
    assert "Traceback" not in errors


def test_a_save_beyond_the_size_limit(tmp_path):
    (out := tmp_path / "fit.nc").write_bytes(earlier := FIT.read_bytes())
    script = """
import resource, foosrank_pp as fr
fit = fr.load(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
try:
    fit.save(sys.argv[2])
except fr.InputError as error:
    sys.exit(str(error))
"""
    message = f"Cannot write {out}: File too large. Any earlier file there is unchanged.\n"
    assert ending(child(script, FIT, out)) == (1, message)
    assert (out.read_bytes(), list(tmp_path.iterdir())) == (earlier, [out])


@pytest.mark.parametrize(
    ("module", "reaction"),
    [
        ("typer", "press()"),
        ("pandas", "press()"),
        (
            "pandas",
            "\n            try: press()\n            except BaseException: raise ImportError('wrapped')",
        ),
        ("pandas", "type('Swallows', (), {'__del__': lambda _: press()})()"),
    ],
    ids=["early", "late", "wrapped", "swallowed"],
)
def test_ctrl_c_during_an_import(module, reaction):
    script = f"""
def press(): signal.raise_signal(signal.SIGINT)
class Finder:
    def find_spec(name, *_):
        if name == {module!r}: {reaction}
sys.meta_path.insert(0, Finder)
"""
    code, errors = ending(child(script + COMMAND, "inspect", LOG))
    assert (code, errors.strip()) == (130, "")


def test_ctrl_c_ends_a_load_that_never_returns_to_python():
    script = """
import itertools, h5py
def spin(*_, **__):
    print("spinning", flush=True)
    sum(itertools.repeat(0))
h5py.File = spin
"""
    process = child(script + COMMAND, "standings", FIT)
    assert process.stdout.readline() == "spinning\n"
    process.send_signal(signal.SIGINT)
    assert ending(process) == (-signal.SIGINT, "")


def test_a_fit_on_which_hdf5_would_spin_is_refused(tmp_path):
    data = bytearray(FIT.read_bytes())
    first_entry = data.index(b"GCOL") + 16
    data[first_entry : first_entry + 16] = bytes(16)
    (tmp_path / "damaged.nc").write_bytes(data)
    code, errors = ending(child(COMMAND, "standings", tmp_path / "damaged.nc"))
    assert (code, "truncated or damaged" in errors) == (2, True)


def test_the_next_save_clears_a_killed_one_but_not_one_in_progress(tmp_path):
    shutil.copy(FIT, out := tmp_path / "fit[1].nc")
    script = """
from foosrank_pp.support.files import replacing
with replacing(sys.argv[1]) as scratch:
    scratch.write_text("half")
    print(scratch, flush=True)
    sys.stdin.read()
"""
    process = child(script, out, stdin=subprocess.PIPE)
    try:
        part = Path(process.stdout.readline().strip())
        with replacing(out) as scratch:
            shutil.copyfile(FIT, scratch)
        assert part.read_text() == "half"
    finally:
        process.kill()
    ending(process)
    assert part.exists()
    fr.load(out).save(out)
    assert list(tmp_path.iterdir()) == [out]
