"""What to say of rows that cannot be read. A few are slips; many of one kind are a misread column."""

from collections.abc import Sequence

import numpy as np

from foosrank_pp.games.reading.findings import Answer, Fault, Findings, Question, are_many, at_lines
from foosrank_pp.games.reading.layout import Layout, columns_found
from foosrank_pp.games.reading.options import Settings
from foosrank_pp.games.reading.table import Table
from foosrank_pp.support.arrays import Integers
from foosrank_pp.support.errors import InputError, counted

_LINES_NAMED = 100


def settle_bad_rows(parts: Sequence[tuple[Table, Layout, Findings]], settings: Settings) -> None:
    """Refuse the bad rows of all tables together, or count them as skipped."""
    faults = [(fault, *part) for part in parts for fault in part[2].faults]
    if not settings.on_trial:
        _count_left_out([findings for *_, findings in parts], settings.leave_out or ())
    if not faults:
        return
    worst, table, layout, _ = max(faults, key=lambda found: len(found[0].lines) / max(len(found[1]), 1))
    # A fault that names its own setting has a better remedy than other columns.
    many, remedied = are_many(len(worst.lines), len(table)), bool(worst.remedy) or "`" in worst.examples[0][1]
    where = f"column {worst.column}" if worst.column else "a column"
    suspicion = f"{len(worst.lines):,} rows fail in one way, so {where} may not hold what it was taken for."
    total = sum(len(_unexcused(findings)) for _, _, findings in parts)
    if settings.skip_bad_rows and not (settings.on_trial and (many or 3 * total > len(table))):
        for own, _, findings in parts:
            if count := len(_unexcused(findings)):
                first = min(fault.examples[0] for fault in findings.faults)[1]
                more = f" {suspicion}" * (many and not remedied and own is table)
                lines = at_lines(_unexcused(findings))
                findings.warn(f"skipped {counted(count, 'bad row')} ({lines}). The first is {first}{more}")
        return
    head = f"{counted(total, 'row')} cannot be read."
    listed = "\n".join(line for _, _, findings in parts for line in _described(findings))
    if many and not remedied:
        of_scores = worst.column in [table.header(column) for column in layout.measures]
        if layout.side_roles and any(table.columns[c].matches(r"-\d+").any() for c in layout.measures):
            suspicion += " If these are scores against par, give `lowest_wins=True`." * (
                not settings.lowest_wins
            )
        raise Question(
            f"{head} {suspicion} Name the right columns with `columns`, or correct the rows.",
            [Answer("To go by the winner alone:", [layout.without_columns(layout.measures).spelled(table)])]
            * of_scores,
            after=f"{listed}\n{columns_found(table)}",
        )
    harmless = (not many or bool(worst.remedy)) and not any(fault.selective for fault, *_ in faults)
    them = "it" if total == 1 else "them"
    or_skip = f", or leave {them} out with `skip_bad_rows=True`" * harmless
    if settings.leave_out is not None:
        rows = [(findings.name, line) for *_, findings in parts for line in findings.bad_lines.tolist()]
        lines_of = [f"{name} line {line}" if len(parts) > 1 else line for name, line in rows]
        or_skip = f", or write `leave_out={lines_of!r}`" * (len(rows) <= _LINES_NAMED)
    raise InputError(f"{head} Correct {them}{or_skip}:\n{listed}")


def _unexcused(findings: Findings) -> Integers:
    return np.setdiff1d(findings.bad_lines, findings.excused)


def _count_left_out(sheets: Sequence[Findings], leave_out: Sequence[int | str]) -> None:
    """Only a bad row can be left out, so a list that rows have moved under cannot drop a good game."""
    bad = {f"{findings.name} line {line}" for findings in sheets for line in findings.bad_lines.tolist()}
    for item in leave_out:
        if isinstance(item, int) and len(sheets) > 1:
            raise InputError(
                f'Say in `leave_out` which sheet is meant, as in "{sheets[0].name} line {item}".'
            )
        if (place := f"{sheets[0].name} line {item}" if isinstance(item, int) else item) not in bad:
            raise InputError(
                f"{place} is not a bad row: it was corrected, or rows have moved. Take it out of `leave_out`."
            )
    for findings in sheets:
        if len(lines := np.unique(findings.excused)):
            findings.warn(f"left out {counted(len(lines), 'bad row')}, as listed: {at_lines(lines)}.")


def _described(findings: Findings) -> list[str]:
    """A few examples of each fault in the order of the file, then the lines that are like them."""

    def likewise(fault: Fault) -> str:
        rest = np.setdiff1d(fault.lines, [line for line, _ in fault.examples])
        return f"  Like line {fault.lines[0]}: {at_lines(rest, _LINES_NAMED)}." if len(rest) else ""

    examples = sorted({example for fault in findings.faults for example in fault.examples})
    rests = dict.fromkeys(filter(None, map(likewise, findings.faults)))
    remedies = [f"  {fault.remedy}" for fault in findings.faults if fault.remedy]
    return [*(f"  {findings.name} {text}" for _, text in examples), *rests, *remedies]
