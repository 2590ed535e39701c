"""Record what a checkout of foosrank-pp does, for the tests beside this file to hold later code to.

    git worktree add ../released 74dc6f6
    python -m tests.released.record ../released [fits] [answers]

Record only from a released commit: a record of the code under test proves nothing. Saved fits that
already exist are kept.
"""

import json
import sys
from pathlib import Path

RECORDS = Path(__file__).parents[1] / "data" / "formats"


def read_record(name):
    return json.loads((RECORDS / f"released_{name}.json").read_text(encoding="utf-8"))


def write_record(name, sections):
    """One entry to a line, so that a difference is readable."""

    def block(entries):
        lines = (f"  {json.dumps(key)}: {json.dumps(v, separators=(',', ':'))}" for key, v in entries.items())
        return "{\n" + ",\n".join(lines) + "\n }"

    text = ",\n".join(f" {json.dumps(section)}: {block(entries)}" for section, entries in sections.items())
    (RECORDS / f"released_{name}.json").write_text("{\n" + text + "\n}\n", encoding="utf-8")


def main(checkout, *parts):
    sys.path.insert(0, str(Path(checkout).resolve()))
    import foosrank_pp

    if Path(foosrank_pp.__file__).parents[1] != Path(checkout).resolve():
        sys.exit(f"{checkout} is not a checkout of foosrank-pp.")
    if not parts or "fits" in parts:
        from tests.released import fits

        fits.write_missing()
    if not parts or "answers" in parts:
        from tests.released import answers

        write_record("answers", answers.record())


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
